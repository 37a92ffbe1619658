"""The final stage: scoring the assembled assistant beside its baselines."""

from collections.abc import Mapping

from rich.console import Console
from rich.table import Table

from ...dialogue import parts
from ...dialogue.parts import Parts, PolicyName
from ...envs.evaluation import count_failures, play, summarise
from ..run import Run
from .assembly import DATA_SUMMARY, read_arena
from .settings import DialogueSettings

REPORT = "report.json"
_BASELINES: tuple[PolicyName, ...] = ("rule", "imitation", "random")
_SAMPLE_DIALOGUES = 5
_PERCENTAGES = ("success", "complete", "book")
_HEADINGS = {
    "success": "success %",
    "complete": "complete %",
    "book": "book %",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "turns_all": "turns",
    "turns_success": "if won",
    "repeated_slots": "repeats",
}


def score_run(run: Run, settings: DialogueSettings) -> None:
    assistant = Parts.read(run)
    scenario = read_arena(run, assistant, settings).for_scoring()
    dialogues, seed = settings.evaluation.dialogues, settings.seed
    joint = play(
        scenario, assistant.policy("dcda"), dialogues, seed, settings.evaluation.transcripts
    )
    names = list(assistant.world.domain_numbers)
    has_central = (
        run.exists(parts.CENTRAL) and run.read_tensors(parts.CENTRAL)[1]["domains"] == names
    )
    baselines = {
        name: summarise(play(scenario, assistant.policy(name, seed), dialogues, seed).outcomes)
        for name in (("central", *_BASELINES) if has_central else _BASELINES)
    }
    report = {
        "data": run.read_json(DATA_SUMMARY),
        "seed": seed,
        "joint": summarise(joint.outcomes),
        "failures": count_failures(joint.outcomes),
        "baselines": baselines,
        "agents": {name: run.read_tensors(parts.agent_file(name))[1] for name in names},
    }
    run.write_json(REPORT, report)
    board = run.board()
    board.scalars({f"joint/{name}": value for name, value in report["joint"].items()})
    board.text("joint/dialogues", "\n\n".join(map(str, joint.transcripts[:_SAMPLE_DIALOGUES])))
    print_table(
        {"dcda": report["joint"], **baselines},
        f"{dialogues:,} dialogues on {report['data']['name']}",
    )


def print_table(rows: Mapping[str, Mapping[str, float]], title: str) -> None:
    table = Table("policy", title=title, box=None, title_justify="left", pad_edge=False)
    for heading in _HEADINGS.values():
        table.add_column(heading, justify="right")
    for name, figures in rows.items():
        cells = (
            f"{100 * figures[key]:.2f}"
            if key in _PERCENTAGES
            else f"{figures[key]:.2f}"
            if key.startswith("turns")
            else f"{figures[key]:.3f}"
            for key in _HEADINGS
        )
        table.add_row(name, *cells)
    Console(width=120, markup=False, highlight=False).print(table)
