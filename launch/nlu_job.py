"""The job of `dcda nlu train`: a teacher, its labels, the students and the report."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ..dialogue.language.parser import MODEL_FILE
from ..trainers.nlu.corpus import Corpus
from ..trainers.nlu.distillation import Lesson
from ..trainers.nlu.pretrained import fetch
from ..trainers.nlu.settings import NluSettings
from ..trainers.nlu.tagged_files import find_splits, read_tagged
from ..trainers.task import Snapshot
from .job import Job
from .run import Run


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    pretrained: Snapshot | None


def load(settings: NluSettings, inputs: Mapping[str, str]) -> tuple[Material, dict[str, str]]:
    corpus, fingerprints = read_tagged(Path(inputs["data"]))
    name = settings.teacher.pretrained
    return Material(corpus, fetch(name) if name else None), fingerprints


def execute(run: Run, settings: NluSettings, material: Material) -> None:
    lesson = Lesson(material.corpus, settings)
    swaps = str(settings.swapped_copies)
    teacher = run.train(
        "teacher",
        [lesson.teacher_task(material.pretrained)],
        fingerprint=swaps if settings.teacher.learns_swaps else "",
    )["teacher"]
    labels = run.train("labels", [lesson.labelling_task(teacher)], fingerprint=swaps)["labels"]

    student = settings.student
    kinds = {"student": (student, labels), "student_alone": (student, None)}
    if settings.ablation:
        level = "sentence" if student.model.intent_level == "token" else "token"
        model = student.model.model_copy(update={"intent_level": level})
        kinds[f"student_{level}_level"] = (student.model_copy(update={"model": model}), labels)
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
    trained = {kind: [results[f"{kind}-{seed}"] for seed in seeds] for kind in kinds}
    kept = max(trained["student"], key=lambda s: s.facts["dev"].get("sentence_accuracy", 0))
    run.write_snapshot(MODEL_FILE, kept)
    print(json.dumps({k: _summary(v) for k, v in trained.items()}))


def _summary(snapshots: Sequence[Snapshot]) -> dict[str, Any]:
    return {}


JOB = Job(
    kind="nlu",
    settings=NluSettings,
    load=load,
    execute=execute,
    # The teacher is kept, and whatever depends on a changed key is trained afresh.
    changeable=("student", "distillation", "student_seeds", "ablation", "swapped_copies"),
    worker_imports=("dcda.trainers.nlu.distillation",),
    stages=("teacher", "labels", "students"),
)
