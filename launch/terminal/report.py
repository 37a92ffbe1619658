"""A terminal run's figures: as JSON, as a table, and as learning curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...envs.terminal.measures import band_edges, total_error
from ...trainers.terminal.learning import Method
from ...trainers.terminal.settings import TerminalSettings
from ...trainers.terminal.training import Period, judge
from ..report.page import render
from .material import Material, span_of

Scores = dict[str, float]

LABELS = {
    "maxq": "Multi-agent MAXQ",
    "flat": "Flat Q-learning",
    "shared": "One shared table",
    "unlearnt": "Not learnt",
    "true": "The true behaviour",
}
_COLOURS = {"maxq": "#1261a0", "flat": "#d9730d", "shared": "#8a8f98"}
_COLUMNS = {
    "coincidence": ("coincidence", ".3f"),
    "error": ("error", ".3f"),
    "total_error": ("error of total", ".3f"),
    "queuing_hours": ("queuing hours", ",.0f"),
    "missed_flights": ("missed flights", ",.0f"),
}


def build_report(
    material: Material,
    settings: TerminalSettings,
    fitted: Period,
    judged: Period,
    curves: Mapping[tuple[Method, int], list[Scores]],
) -> dict[str, Any]:
    methods = {}
    for method in material.methods:
        by_seed = [curves[method, seed] for seed in material.seeds]
        by_round = [_spread(scores) for scores in zip(*by_seed, strict=True)]
        curve = {name: [scores["mean"][name] for scores in by_round] for name in _COLUMNS}
        methods[method] = by_round[-1] | {"seeds": [each[-1] for each in by_seed], "curve": curve}
    report = {
        "data": "generated" if material.generated else "counts",
        "fitted": span_of(material.fitted_days),
        "judged": span_of(material.judged_days),
        "held_out": bool(material.is_held_out),
        "rounds": settings.rounds,
        "seeds": list(material.seeds),
        "methods": methods,
    }
    # With one table for all, those who have not learnt would all crowd into one place.
    varied = min(material.methods, key=lambda method: method == "shared")
    report["unlearnt"] = _spread([curves[varied, seed][0] for seed in material.seeds])
    if terminal := material.generated:
        runs = (terminal.live(1, draw) for draw in range(1, settings.repeats + 1))
        report["true"] = _spread([judge(runs, judged.counts, band_edges(fitted.counts))])
    elif material.is_held_out:
        seen = material.counts.select(material.fitted_days, material.floor.names)
        usual = np.nan_to_num(seen.usual(material.judged_days))
        report["weekday_and_hour_mean"] = {"total_error": total_error(usual, judged.counts.values)}
    return report


def _spread(scores: Sequence[Scores]) -> dict[str, Scores]:
    values = {name: [each[name] for each in scores] for name in _COLUMNS}
    spread = {"mean": {name: float(np.mean(each)) for name, each in values.items()}}
    if len(scores) > 1:
        spread["sd"] = {name: float(np.std(each, ddof=1)) for name, each in values.items()}
    return spread


def report_text(report: Mapping[str, Any]) -> str:
    rows = [["", *(title for title, _ in _COLUMNS.values())]]
    entries = report["methods"] | {key: report[key] for key in LABELS if key in report}
    for key, entry in entries.items():
        cells = [
            f"{entry['mean'][name]:{form}}"
            + (f" ± {entry['sd'][name]:{form}}" if "sd" in entry else "")
            for name, (_, form) in _COLUMNS.items()
        ]
        rows.append([LABELS[key], *cells])
    seen = "not trained on" if report["held_out"] else "trained on (see --set held_out_days=7)"
    seeds = len(report["seeds"])
    lines = [
        f"{report['judged']}, {seen}; {report['rounds']} rounds, {seeds} seed{'s' * (seeds > 1)}"
    ]
    lines.append(aligned(rows))
    if usual := report.get("weekday_and_hour_mean"):
        lines.append(
            f"The mean of each weekday and hour has {usual['total_error']:.3f} on the total."
        )
    if report["data"] == "generated":
        lines.append("This is a generated terminal: its counts come from a hidden behaviour.")
    return "\n".join(lines)


def some_of(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(name or "(none)" for name in names[:most])
    return shown + f" and {len(names) - most} others" * (len(names) > most)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def curves_picture(report: Mapping[str, Any]) -> str:
    curves = {method: entry["curve"] for method, entry in report["methods"].items()}
    queuing = {name: np.log10(np.maximum(c["queuing_hours"], 1)) for name, c in curves.items()}
    low = int(min(map(min, queuing.values())))
    high = int(max(map(max, queuing.values()))) + 1
    panels = [
        {
            "title": "Coincidence rate",
            "ticks": [f"{tick / 5:.1f}" for tick in range(6)],
            "heights": {name: curve["coincidence"] for name, curve in curves.items()},
        },
        {
            "title": "Total queuing time, hours",
            "ticks": [f"{10**power:,}" for power in range(low, high + 1)],
            "heights": {name: (logs - low) / (high - low) for name, logs in queuing.items()},
        },
    ]
    rounds = max(report["rounds"], 1)
    return render(
        "terminal/curves.html", panels=panels, rounds=rounds, labels=LABELS, colours=_COLOURS
    )
