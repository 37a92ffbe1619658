"""Timing, memory and the printing of figures, for the speed benchmarks."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

DCDA = [sys.executable, "-m", "dcda.launch.cli"]


def show(what: str, figure: str) -> None:
    print(f"{what:68} {figure}", flush=True)


def show_ratio(what: str, ours: float, theirs: float, unit: str) -> None:
    show(what, f"{ours:,.0f} against {theirs:,.0f} {unit}: {ours / theirs:,.1f}x")


def per_cpu_second(work: Callable[[], float], seconds: float = 3.0) -> float:
    """`work` returns how much it did. Its first call is a warm-up."""
    work()
    began, done = time.process_time(), 0.0
    while (spent := time.process_time() - began) < seconds:
        done += work()
    return done / spent


@dataclass(frozen=True)
class Cost:
    seconds: float
    # Of the command and all its children together, with shared pages counted once.
    megabytes: float
    output: str

    def __str__(self) -> str:
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.2f} s{memory}"


def run_dcda(*words: object, env: Mapping[str, str] | None = None, typed: str = "") -> Cost:
    began, peak = time.perf_counter(), 0.0
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with tempfile.TemporaryFile("w+") as stdin:
        stdin.write(typed)
        stdin.seek(0)
        process = subprocess.Popen([*DCDA, *map(str, words)], env=env, stdin=stdin, **streams)
    while True:
        try:
            output, errors = process.communicate(timeout=0.5)
            break
        except subprocess.TimeoutExpired:
            peak = max(peak, _megabytes(process.pid))
    if process.returncode:
        sys.exit(errors)
    return Cost(time.perf_counter() - began, peak, output)


def _megabytes(pid: int) -> float:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 1e6
