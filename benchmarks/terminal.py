"""The terminal's speed against SimPy, and its error on Washington National.

python benchmarks/terminal.py speed
python benchmarks/terminal.py airport FOLDER_WITH_FIT_AND_CHECK_FILES
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import simpy
from simpy.events import ProcessGenerator

from dcda.envs.terminal.counts import read_counts
from dcda.envs.terminal.generated import GeneratedTerminal
from dcda.envs.terminal.layout import SERVICE_KINDS, Kind, Layout
from dcda.envs.terminal.measures import error
from dcda.envs.terminal.reward import Reward
from dcda.envs.terminal.schedule import read_schedule
from dcda.envs.terminal.simulation import Trajectories
from dcda.envs.terminal.traffic import Traffic
from dcda.launch.job import start
from dcda.launch.terminal.forecast import forecast
from dcda.launch.terminal.job import JOB
from dcda.launch.terminal.model import Model
from dcda.launch.terminal.report import aligned
from dcda.trainers.terminal.learning import Learning, new_agents, train_round

ROUNDS = 20


def rounds_of(scale: int) -> Callable[[], Trajectories]:
    """Each call draws the passengers, simulates them, compares the counts and learns."""
    terminal = GeneratedTerminal(scale=scale)
    traffic = Traffic(terminal.floor, terminal.schedule(0), terminal.demand)
    counts, learning, numbers = terminal.counts(0), Learning(), count()
    agents = new_agents("maxq", traffic, counts, learning, np.random.default_rng(0))
    return lambda: train_round(agents, traffic, counts, learning, Reward(), 0, next(numbers))


def simpy_model(layout: Layout, trajectories: Trajectories) -> Callable[[], float]:
    """The same queues and walks. It is handed each choice and stay, and learns nothing."""
    passengers, visits = trajectories
    plans: list[list[tuple[int, float, float]]] = [[] for _ in passengers]
    for number, place, walk, stay in visits[["passenger", "place", "walk", "stay"]].tolist():
        plans[number].append((place, walk, stay))
    times = (passengers["enters"] - passengers["enters"][0]).tolist()
    departures = (passengers["departs"] - passengers["enters"][0]).tolist()
    places = [(facility.code, 60 * facility.minutes) for facility in layout.facilities]

    def run() -> float:
        env, waits = simpy.Environment(), []
        queues = [simpy.Resource(env, facility.servers) for facility in layout.facilities]

        def passenger(plan: list[tuple[int, float, float]], departs: float) -> ProcessGenerator:
            for place, walk, stay in plan:
                kind, mean = places[place]
                yield env.timeout(walk)
                arrived = env.now
                with queues[place].request() as turn:
                    if kind < SERVICE_KINDS and not turn.triggered:
                        yield turn | env.timeout(60 * layout.patience_minutes)
                    else:
                        yield turn
                    waits.append(env.now - arrived)
                    if turn.triggered:
                        yield env.timeout(mean if kind == Kind.GATE else stay)
                if kind == Kind.GATE:
                    yield env.timeout(max(0, departs - env.now))

        def door() -> ProcessGenerator:
            for enters, plan, departs in zip(times, plans, departures, strict=True):
                yield env.timeout(max(0, enters - env.now))
                env.process(passenger(plan, departs))

        env.process(door())
        env.run()
        return sum(waits) / 3600

    return run


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def speed(_: argparse.Namespace) -> None:
    rounds_of(1)()
    usual, tenfold, layout = rounds_of(1), rounds_of(10), GeneratedTerminal().floor.layout
    seconds: dict[str, list[float]] = {"usual": [], "tenfold": [], "simpy": []}
    # Taken in turns, so that a busy machine slows all three alike.
    for number in range(1, ROUNDS + 1):
        seconds["tenfold"].append(timed(tenfold)[0])
        took, trajectories = timed(usual)
        seconds["usual"].append(took)
        if number % 5 == 0:
            took, hours = timed(simpy_model(layout, trajectories))
            seconds["simpy"].append(took)
            ours = trajectories.visits["wait"].sum() / 3600
            print(f"Round {number}: {ours:,.0f} hours of queuing, and {hours:,.0f} in SimPy")
    one, ten, peer = map(median, seconds.values())
    print(
        f"25,051 passengers, with learning  {one:.3f} CPU-s (at most {max(seconds['usual']):.3f})"
    )
    print(f"SimPy, the queues alone           {peer:.3f} CPU-s, {peer / one:.1f} times as long")
    print(f"250,510 passengers                {ten:.3f} CPU-s, {ten / one:.1f} times as long")


def airport(arguments: argparse.Namespace) -> None:
    """Every hour of the check days is scored, and one without a row counts as nobody."""
    inputs = {name: arguments.folder / f"fit_{name}.csv" for name in ("departures", "counts")}
    schedule = read_schedule(arguments.folder / "check_departures.csv")
    observed = read_counts(arguments.folder / "check_counts.csv")
    truth = np.nan_to_num(observed.values)
    rows = [["", "total", *observed.names]]

    def score(label: str, predicted: np.ndarray) -> None:
        each = [error(predicted[..., n], truth[..., n]) for n in range(len(observed.names))]
        errors = [error(predicted.sum(axis=2), truth.sum(axis=2)), *each]
        rows.append([label, *(f"{value:.3f}" for value in errors)])

    seen = read_counts(inputs["counts"])
    seen = replace(seen, values=np.nan_to_num(seen.values)).select(seen.days, observed.names)
    score("The weekday and hour's mean", seen.usual(observed.days))
    for demand, fits in (("Assumed", "false"), ("Fitted", "true")):
        with tempfile.TemporaryDirectory() as folder:
            overrides = [f"demand.enabled={fits}"]
            model = Model.load(start(JOB, inputs=inputs, overrides=overrides, out=f"{folder}/run"))
        for label, agents in (("not learnt", model.agents.unlearnt()), ("learnt", model.agents)):
            found = forecast(replace(model, agents=agents), model.floor, schedule, 0, 3)
            days = np.searchsorted(found.days, observed.days)
            columns = [model.floor.names.index(name) for name in observed.names]
            score(f"{demand} demand, {label}", found.hours.served[days][:, :, columns].round())
    print(aligned(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("speed").set_defaults(run=speed)
    real = commands.add_parser("airport")
    real.add_argument("folder", type=Path)
    real.set_defaults(run=airport)
    given = parser.parse_args()
    given.run(given)
