"""What a terminal run has learnt, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from ...configs.errors import InputError
from ...configs.settings import validate
from ...configs.storage import StoredRun
from ...configs.yaml_reader import read_yaml
from ...envs.terminal.counts import Counts
from ...envs.terminal.demand import Demand
from ...envs.terminal.floor import Floor
from ...envs.terminal.layout import Layout, name_key, unknown
from ...trainers.task import Snapshot
from ...trainers.terminal.agents import Agents
from ...trainers.terminal.learning import stored_agents
from ..run import Run

_MODEL_FILE = "model.safetensors"


@dataclass(frozen=True)
class Model:
    floor: Floor
    demand: Demand
    agents: Agents
    # Every count that the run was given, over the floor's facilities.
    counts: Counts
    # The facilities that a plain layout had to make up. Nothing is reported of them.
    stand_ins: tuple[str, ...]
    is_generated: bool

    def save(self, run: Run) -> None:
        agents, counts = self.agents.snapshot(), self.counts
        tensors = {"days": counts.days, "counts": counts.values, "occupancy": counts.is_occupancy}
        facts = {
            "layout": self.floor.layout.model_dump(mode="json"),
            "demand": self.demand.model_dump(mode="json"),
            "stand_ins": self.stand_ins,
            "is_generated": self.is_generated,
        }
        run.write_snapshot(_MODEL_FILE, Snapshot(agents.tensors | tensors, agents.facts | facts))
        run.write_json("demand.json", facts["demand"])
        run.write_text("layout.yaml", layout_text(self.floor.layout))

    @classmethod
    def load(cls, run: StoredRun) -> Self:
        tensors, facts = run.read_tensors(_MODEL_FILE)
        source = f"{run.location}: {_MODEL_FILE}"
        floor = Floor(validate(Layout, facts["layout"], source), source)
        names = tuple(floor.names)
        observed = (tensors["days"], names, tensors["counts"], tensors["occupancy"])
        return cls(
            floor=floor,
            demand=validate(Demand, facts["demand"], source),
            agents=stored_agents(Snapshot(tensors, facts)),
            counts=Counts(*observed, kinds=(None,) * len(names)),
            stand_ins=tuple(facts["stand_ins"]),
            is_generated=facts["is_generated"],
        )


def read_floor(path: str | Path) -> Floor:
    return Floor(validate(Layout, read_yaml(path), str(path)), str(path))


def with_servers(floor: Floor, servers: Mapping[str, int]) -> Floor:
    values = floor.layout.model_dump()
    facilities = {name_key(facility["name"]): facility for facility in values["facilities"]}
    for name, number in servers.items():
        if name_key(name) not in facilities:
            raise InputError(f"--servers: {unknown('facility', name, floor.names)}")
        facilities[name_key(name)]["servers"] = number
    return Floor(validate(Layout, values, "--servers"), "--servers")


def layout_text(layout: Layout) -> str:
    """One line for each facility, as a planner would write it."""
    values = layout.model_dump(mode="json", exclude_none=True)
    values["facilities"] = [
        {"name": place.name, "kind": place.kind}
        | place.model_dump(mode="json", exclude_defaults=True)
        for place in layout.facilities
    ]
    lines = ["# A copy of this run's layout. Edit it, and give it to predict or train as --layout."]
    for key, value in values.items():
        if isinstance(value, list) and value:
            lines += [f"{key}:", *(f"  - {_inline(entry)}" for entry in value)]
        else:
            lines.append(_inline({key: value})[1:-1])
    return "\n".join(lines) + "\n"


class _Dumper(yaml.SafeDumper):
    """Quotes a name such as 1e3, which PyYAML takes for text and the reader for a number."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        is_odd = tag.endswith(":str") and not value[:1].isalpha()
        return super().represent_scalar(tag, value, "'" if is_odd else style)


def _inline(value: object) -> str:
    style: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "allow_unicode": True}
    return yaml.dump(value, Dumper=_Dumper, width=10**6, **style).strip()
