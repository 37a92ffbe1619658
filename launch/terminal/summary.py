"""A prediction's summary as tables, for the console and for its page."""

from collections.abc import Mapping
from typing import Any

from ..report.tables import Table
from .report import GENERATED

ROWS_SHOWN = 8
_ASSUMED = "The plain layout's positions and servers are assumed, so waits are only indicative."
_CHANGES = {
    "servers": "servers",
    "passengers": "passengers",
    "mean_wait_minutes": "mean wait, min",
    "queuing_hours": "queuing hours",
}


def print_summary(summary: Mapping[str, Any]) -> None:
    print(
        f"{summary['dates']}: {summary['flights']:,} flights, {summary['passengers']:,} people, "
        f"{summary['queuing_hours']:,.0f} hours of queuing, {summary['missed_flights']:,} missed"
    )
    tables = {"hot_spots": _hot_spot_table, "changes": change_table, "accuracy": _error_table}
    for key, table in tables.items():
        if summary.get(key):
            print()
            table(summary).print()
    for caution in cautions(summary):
        print(f"\n{caution}")


def cautions(summary: Mapping[str, Any]) -> list[str]:
    return [_ASSUMED] * summary["assumed_layout"] + [GENERATED] * summary["generated"]


def _hot_spot_table(summary: Mapping[str, Any]) -> Table:
    rows = [
        [spot["facility"], spot["start"], spot["end"][-5:], f"{spot['passengers']:,}"]
        + [f"{spot[key]:.1f} min" for key in ("mean_wait_minutes", "longest_wait_minutes")]
        for spot in summary["hot_spots"]
    ]
    return Table("Hot spots", ["", "from", "to", "passengers", "mean wait", "longest"], rows)


def change_table(summary: Mapping[str, Any]) -> Table:
    def move(*values: float | str) -> str:
        return " -> ".join(value if isinstance(value, str) else f"{value:,}" for value in values)

    rows = [
        [row["facility"], *(move(row[f"{key}_before"], row[f"{key}_after"]) for key in _CHANGES)]
        for row in summary["changes"]
    ]
    totals = (move(summary["unchanged"][key], summary[key]) for key in list(_CHANGES)[1:])
    rows.append(["Whole terminal", "", *totals])
    note = "Changed facilities first, then the queues that move most. Small differences are noise."
    return Table("Effect of the changed layout", ["", *_CHANGES.values()], rows, note)


def _error_table(summary: Mapping[str, Any]) -> Table:
    scores = summary["accuracy"]
    errors = [("Hourly total", scores["total_error"]), ("All facilities", scores["error"])]
    if len(scores["facilities"]) <= ROWS_SHOWN:
        errors += scores["facilities"].items()
    return Table("Against the counts", ["", "error"], [[name, f"{e:.3f}"] for name, e in errors])
