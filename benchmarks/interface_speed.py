"""The commands and the assistant as users meet them, in wall time and peak memory."""

import csv
import json
import os
import random
import shutil
import subprocess
import time
from itertools import product
from pathlib import Path

from measuring import DCDA, Cost, run_dcda, show

from dcda.dialogue import Assistant

_SPEC = """name: {name}
table: {name}.csv
entity: name
search: [name, district, style, budget, rating]
request: [phone, address, district, rating]
book:
  book day: [monday, tuesday, wednesday, thursday, friday]
  book people: {{from: 1, to: 8}}
"""


def job(data: Path, folder: Path, seed: int) -> None:
    def train(name: str, *options: object, **extra: object) -> Cost:
        words = "--data", data, "--seed", seed, "--out", folder / name
        return run_dcda("train", *words, *options, **extra)

    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    first, two = train("first", env=env), train("run", "--cpus", 2, env=env)
    show("the whole default job, two CPUs", str(two))
    show("  the first time, compiling", f"{first}: {first.seconds - two.seconds:+.1f} s")
    # The driver too must make do with the one core.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    one = train("one", env=env)
    os.sched_setaffinity(0, cores)
    show("the whole default job, one CPU", str(one))
    stages = {name: _stages(folder / name) for name in ("one", "run")}
    for what, seconds in (
        ("from the first agent's start to the last one's end", _training_seconds),
        ("with Ray's start and the workers' imports", lambda stage: stage["wall_seconds"]),
    ):
        alone, paired = (seconds(stages[name]["agents"]) for name in ("one", "run"))
        show(
            f"two CPUs against one, {what}", f"{paired:.1f} s, {alone:.1f} s: {alone / paired:.2f}x"
        )
    for name, stage in stages["run"].items():
        show(f"  stage {name}", f"{stage['wall_seconds']:.1f} s")
    for name, task in stages["run"]["agents"]["tasks"].items():
        show(f"  agent {name}", f"{task['wall_seconds']:.1f} s")


def _training_seconds(stage: dict) -> float:
    tasks = stage["tasks"].values()
    return max(task["reported"] for task in tasks) - min(task["started"] for task in tasks)


def _stages(run: Path) -> dict[str, dict]:
    return json.loads(run_dcda("status", run, "--json").output)["stages"]


def _trained_run(data: Path, folder: Path, seed: int) -> Path:
    run = folder / "run"
    if not run.exists():
        run_dcda("train", "--data", data, "--seed", seed, "--out", run)
    return run


def commands(data: Path, folder: Path, seed: int) -> None:
    run = _trained_run(data, folder, seed)
    run_dcda("evaluate", run, "--dialogues", 1)
    show("dcda --help", str(min((run_dcda("--help") for _ in range(3)), key=_seconds)))
    show("dcda status", str(min((run_dcda("status", run) for _ in range(3)), key=_seconds)))
    for count in (2000, 200_000):
        show(
            f"dcda evaluate, {count:,} dialogues",
            str(run_dcda("evaluate", run, "--dialogues", count)),
        )
    _assistant(run)
    _resuming(shutil.copytree(run, folder / "resumed"))


def _seconds(cost: Cost) -> float:
    return cost.seconds


def _assistant(run: Path) -> None:
    turns = [
        [("inform", "hotel", "area", "north"), ("inform", "hotel", "stars", "4")],
        [("request", "hotel", "phone", "")],
        [("inform", "restaurant", "area", "same area as the hotel")],
        [("inform", "taxi", "departure", "the hotel"), ("inform", "taxi", "leave at", "5pm")],
    ]
    Assistant.load(run).respond(turns[0])
    began = time.perf_counter()
    assistant = Assistant.load(run)
    show("Assistant.load, after its imports", f"{1e3 * (time.perf_counter() - began):.0f} ms")
    began, count = time.perf_counter(), 1000
    for name in range(count):
        for turn in turns:
            assistant.respond(turn, name)
    show("one reply by acts", f"{1e3 * (time.perf_counter() - began) / count / len(turns):.2f} ms")


def _resuming(run: Path) -> None:
    done = json.loads((run / "report.json").read_text())["agents"]["hotel"]["iteration"]
    words = [*DCDA, "resume", str(run), "--set", f"ppo.iterations={done + 5}"]
    began = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if f"/{done + 5}".encode() in line)
        show("dcda resume, until it trains again", f"{time.perf_counter() - began:.1f} s")
        process.communicate()


def chat(data: Path, folder: Path, seed: int) -> None:
    run = _trained_run(data, folder, seed)
    turns = ["a cheap hotel in the north", "what's the phone number?", "thai food, same area"]
    show("dcda chat, training its language model", str(run_dcda("chat", run, typed=turns[0])))
    show("dcda chat, to its first reply", str(run_dcda("chat", run, typed=turns[0])))
    assistant = Assistant.load(run)
    assistant.respond(turns[0], "warm-up")
    began, count = time.perf_counter(), 200
    for name, turn in product(range(count), turns):
        assistant.respond(turn, name)
    show("one reply by text", f"{1e3 * (time.perf_counter() - began) / count / len(turns):.2f} ms")
    show("dcda evaluate --text, 2,000 dialogues", str(run_dcda("evaluate", run, "--text")))


def scale(folder: Path, seed: int) -> None:
    for domains, rows in ((1, 10_000), (1, 100_000), (7, 200), (70, 200)):
        data = folder / f"{domains} x {rows}"
        data.mkdir()
        for number in range(domains):
            _write_domain(data, f"venue{number}", rows, random.Random(seed + number))
        cost = run_dcda("train", "--data", data, "--seed", seed, "--out", data / "run")
        success = json.loads((data / "run" / "report.json").read_text())["joint"]["success"]
        page = (data / "run" / "report.html").stat().st_size / 1e6
        joint = _stages(data / "run")["joint"]["wall_seconds"]
        figures = f"{cost}, success {success:.2%}; scoring and a {page:.1f} MB page {joint:.1f} s"
        show(f"dcda train, {domains} domains of {rows:,} rows", figures)


def _write_domain(folder: Path, name: str, rows: int, generator: random.Random) -> None:
    (folder / f"{name}.yaml").write_text(_SPEC.format(name=name))
    kinds = {"district": 12, "style": 30, "budget": 3, "rating": 5}
    with (folder / f"{name}.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "phone", "address", *kinds])
        for row in range(rows):
            values = [f"{kind} {generator.randrange(count)}" for kind, count in kinds.items()]
            writer.writerow([f"{name} {row}", f"0{10**9 + row}", f"{row} long road", *values])
