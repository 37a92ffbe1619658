"""The job of `dcda nlu train`: a teacher, its labels, the students and the report."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from ..configs.errors import InputError
from ..configs.loading import load_settings, override
from ..configs.storage import MANIFEST, StoredRun, open_run
from ..dialogue.corpus import Dataset, load_dataset
from ..dialogue.language.stored import MODEL_FILE, covers, load_model
from ..dialogue.parts import Parts
from ..dialogue.serialise import domain_to_json
from ..trainers.nlu.corpus import Corpus
from ..trainers.nlu.dialogue_turns import dialogue_corpus
from ..trainers.nlu.distillation import Lesson, evaluate
from ..trainers.nlu.pretrained import fetch
from ..trainers.nlu.settings import NluSettings
from ..trainers.nlu.tagged_files import find_splits, read_tagged
from ..trainers.task import Snapshot
from .job import Job, load_again
from .progress import say
from .run import Run

_WORKER_MODULE = "dcda.trainers.nlu.distillation"
# With more of people's turns than this, a quick model would not be quick.
_MOST_QUICK_TURNS = 16_000
_COLUMNS = ("slot_f1", "intent_accuracy", "sentence_accuracy", "act_f1")


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    pretrained: Snapshot | None = None


def read_corpus(settings: NluSettings, source: str | None) -> tuple[Corpus, dict[str, str]]:
    """Tagged utterances, a dialogue run's data or what `load_dataset` reads; with its hashes."""
    if source is not None and find_splits(Path(source)):
        return read_tagged(Path(source))
    try:
        is_run = source is not None and (Path(source) / MANIFEST).is_file()
        dataset = run_dataset(open_run(str(source), "dialogue")) if is_run else load_dataset(source)
    except InputError as error:
        error.add_note("Tagged utterances need a folder with train.txt, or with train/seq.in.")
        raise
    return dialogue_corpus(dataset, settings.generated_turns, settings.seed), dataset.fingerprints


def run_dataset(run: StoredRun) -> Dataset:
    """What a dialogue run was trained on, with the domains that it has now."""
    dataset = load_dataset(run.inputs.get("data"))
    domains = tuple(Parts.read(run).world.domains)
    hashes = {d.name: hashlib.sha256(domain_to_json(d)).hexdigest() for d in domains}
    return replace(dataset, domains=domains, fingerprints=dataset.fingerprints | hashes)


def _load(settings: NluSettings, inputs: Mapping[str, str]) -> tuple[Material, dict[str, str]]:
    corpus, fingerprints = read_corpus(settings, inputs.get("data"))
    name = settings.teacher.pretrained
    return Material(corpus, fetch(name) if name else None), fingerprints


def _execute(run: Run, settings: NluSettings, material: Material) -> None:
    corpus, swaps = material.corpus, str(settings.swapped_copies)
    lesson = Lesson(corpus, settings)
    teacher = run.train(
        "teacher",
        [lesson.teacher_task(material.pretrained)],
        fingerprint=swaps if settings.teacher.learns_swaps else "",
    )["teacher"]
    labels = run.train("labels", [lesson.labelling_task(teacher)], fingerprint=swaps)["labels"]
    students = _train_students(run, lesson, labels)

    taught = students["student"]
    kept = max(taught, key=lambda seed: taught[seed].facts["dev"].get("sentence_accuracy", 0))
    run.write_snapshot(MODEL_FILE, taught[kept])
    models = {"teacher": {settings.seed: teacher}, **students}
    report: dict[str, Any] = {kind: _summary(trained) for kind, trained in models.items()}
    sizes = {"train": len(corpus.train), "dev": len(corpus.dev), "test": len(corpus.test)}
    report |= {"kept_seed": kept, "data": sizes | corpus.facts}
    run.write_json("report.json", report)
    print_scores({kind: report[kind] for kind in models})


def _train_students(run: Run, lesson: Lesson, labels: Snapshot) -> dict[str, dict[int, Snapshot]]:
    settings, student = lesson.settings, lesson.settings.student
    kinds = {"student": (student, labels), "student_alone": (student, None)}
    if settings.ablation:
        level = "sentence" if student.model.intent_level == "token" else "token"
        other = override(type(student), student, [f"model.intent_level={level}"])
        kinds[f"student_{level}_level"] = (other, labels)
    seeds = range(settings.seed, settings.seed + settings.student_seeds)
    results = run.train(
        "students",
        [
            lesson.student_task(f"{kind}-{seed}", learner, seed, guidance)
            for seed in seeds
            for kind, (learner, guidance) in kinds.items()
        ],
        fingerprint=settings.model_dump_json(include={"student", "distillation", "swapped_copies"}),
    )
    return {kind: {seed: results[f"{kind}-{seed}"] for seed in seeds} for kind in kinds}


def _summary(trained: Mapping[int, Snapshot]) -> dict[str, Any]:
    """The seeds' mean scores on the test split, and the details beside them."""
    facts = [snapshot.facts for snapshot in trained.values()]

    def means(split: str) -> dict[str, float]:
        return {name: fmean(each[split][name] for each in facts) for name in facts[0][split]}

    seeds = [{"seed": seed, **snapshot.facts["test"]} for seed, snapshot in trained.items()]
    details = {"parameters": facts[0]["parameters"], "dev": means("dev"), "seeds": seeds}
    return means("test") | details


def print_scores(rows: Mapping[str, Mapping[str, Any]]) -> None:
    columns = [name for name in _COLUMNS if all(name in scores for scores in rows.values())]
    print(f"{'test split':24}" + "".join(f"{name:>19}" for name in columns) + "   parameters")
    for kind, scores in rows.items():
        figures = "".join(f"{scores[name]:19.4f}" for name in columns)
        print(f"{kind:24}{figures}{scores['parameters']:13,}")


JOB = Job(
    kind="nlu",
    settings=NluSettings,
    load=_load,
    execute=_execute,
    # The teacher is kept, and whatever depends on a changed key is trained afresh.
    changeable=("student", "distillation", "student_seeds", "ablation", "swapped_copies"),
    worker_imports=(_WORKER_MODULE,),
    stages=("teacher", "labels", "students"),
)


def evaluate_run(run: StoredRun, data: str | None = None) -> dict[str, Any]:
    """The kept student's scores on the test split of `data`, or of what it was trained on."""
    network, domains = load_model(run)
    settings = override(NluSettings, run.settings, ["teacher.pretrained=null"])
    corpus = read_corpus(settings, data)[0] if data else load_again(JOB, run, settings).corpus
    if bool(domains) != bool(corpus.domains) or not covers(domains, corpus.domains):
        raise InputError(f"{data}: the model in {run.location} was trained on another kind of data")
    parameters = sum(parameter.numel() for parameter in network.parameters())
    scores = evaluate(network, corpus, "test")
    return scores | {"utterances": len(corpus.test), "parameters": parameters}


def train_quick_language(run: Run, dataset: Dataset, seed: int = 0) -> None:
    """Gives a dialogue run a model for `Reader.load`, in about a minute on one core.

    `dataset.domains` must be all of the run's, added ones too, as `run_dataset` gives them.
    """
    say("Training a quick language model; `dcda nlu train` makes a better one.")
    run.start_workers(_WORKER_MODULE)
    settings = load_settings(NluSettings, "nlu", "quick", [f"seed={seed}"])
    corpus = dialogue_corpus(
        dataset, settings.generated_turns, seed, most_turns=_MOST_QUICK_TURNS, judged=False
    )
    basis = b"".join([settings.model_dump_json().encode(), *map(domain_to_json, dataset.domains)])
    task = Lesson(corpus, settings).student_task("student", settings.student, seed, None)
    trained = run.train("language", [task], fingerprint=hashlib.sha256(basis).hexdigest())
    run.write_snapshot(MODEL_FILE, trained["student"])
