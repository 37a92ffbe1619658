"""Ends `dcda train` at random moments, resumes it, and compares it with an unbroken run (Linux).

python benchmarks/kills.py [--kills 20] [-- OPTIONS OF dcda train]
"""

import argparse
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

DCDA = [sys.executable, "-m", "dcda.launch.cli"]
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT)
SECONDS_FOR_CHILDREN_TO_END = 3


def dcda(folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*DCDA, *words], cwd=folder, capture_output=True, text=True, check=True)


def results(run: Path) -> dict[Path, bytes]:
    files = [run / "report.json", *run.rglob("*.safetensors")]
    return {f.relative_to(run): f.read_bytes() for f in files if "checkpoint" not in f.name}


def logged(run: Path) -> Counter[tuple[Path, str, int]]:
    return Counter(
        (file.parent.relative_to(run), value.tag, event.step)
        for file in run.rglob("*tfevents*")
        for event in LegacyEventFileLoader(str(file)).Load()
        for value in event.summary.value
    )


def survivors(folder: Path) -> int:
    """Every process of a job inherits its working folder."""
    count = 0
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            count += link.readlink() == folder
    return count


def kill_and_resume(
    folder: Path, train: list[str], number: signal.Signals, seconds: float
) -> tuple[str, int, int]:
    """The stage that was hit, the processes left over, and the most steps that an agent repeats."""
    folder.mkdir()
    quiet = subprocess.DEVNULL
    driver = subprocess.Popen(
        [*DCDA, *train], cwd=folder, stdout=quiet, stderr=quiet, start_new_session=True
    )
    time.sleep(seconds)
    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)
    driver.wait()
    deadline = time.monotonic() + SECONDS_FOR_CHILDREN_TO_END
    while (left := survivors(folder)) and time.monotonic() < deadline:
        time.sleep(0.05)
    if not (folder / "run" / "run.json").exists():
        dcda(folder, *train)
        return "loading", left, 0
    stages = json.loads(dcda(folder, "status", "run", "--json").stdout)["stages"]
    hit = next((name for name, stage in stages.items() if stage["state"] != "finished"), "end")
    log = dcda(folder, "resume", "run").stderr
    resumed = dict(re.findall(r"\] (.+) carries on from step ([\d,]+)", log))
    repeats = [
        task["step"] - int(resumed.get(name, "0").replace(",", ""))
        for stage in stages.values()
        for name, task in stage["tasks"].items()
        if task["state"] != "finished"
    ]
    return hit, left, max([0, *repeats])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the moments")
    parser.add_argument("options", nargs="*", help="for dcda train; paths must be absolute")
    arguments = parser.parse_args()
    train = ["train", "--out", "run", *arguments.options]
    moments = random.Random(arguments.seed)
    # A shell starts background jobs with Ctrl-C ignored, and their children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    passed = 0
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        # The first run also fills the compiler's cache, so the second is the one to time.
        dcda(root, *train, "--out", "first")
        began = time.monotonic()
        dcda(root, *train)
        duration = time.monotonic() - began
        expected, steps = results(root / "run"), Counter(set(logged(root / "run")))
        print(f"An unbroken run takes {duration:.1f} s, and has {len(expected)} files to compare.")
        print("signal   at (s)  stage     same bytes  one value a step  processes left  repeated")
        for trial in range(arguments.kills):
            number, seconds = SIGNALS[trial % len(SIGNALS)], moments.uniform(0, duration)
            folder = root / str(trial)
            stage, left, repeated = kill_and_resume(folder, train, number, seconds)
            same, once = results(folder / "run") == expected, logged(folder / "run") == steps
            passed += same and once and not left
            print(
                f"{number.name:8} {seconds:6.1f}  {stage:9} {same!s:11} {once!s:17} "
                f"{left:<15} {repeated}",
                flush=True,
            )
    print(f"{passed} of {arguments.kills} resumed runs equal the unbroken one.")
    return passed != arguments.kills


if __name__ == "__main__":
    sys.exit(main())
