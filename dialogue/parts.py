"""The parts of an assembled assistant, and where a run folder keeps them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import msgspec
import numpy as np

from ..configs.errors import InputError
from ..configs.storage import StoredRun
from .kernel import Array
from .policies import AgentsPolicy, CentralPolicy, Policy, RandomPolicy, RulePolicy, section
from .serialise import domain_from_json
from .sharing import Link, SharedPair, link_domains
from .world import World

PolicyName = Literal["dcda", "central", "imitation", "rule", "random"]

INDEX = "assistant/index.json"
CENTRAL = "assistant/central.safetensors"


class Index(msgspec.Struct):
    """Written last, so that it names only files that are whole."""

    domains: list[str]
    pairs: list[SharedPair]


def domain_file(name: str) -> str:
    return f"assistant/domains/{name}.json"


def agent_file(name: str) -> str:
    """Holds the tensors `best/...` and `imitation/...`."""
    return f"assistant/agents/{name}.safetensors"


@dataclass(frozen=True)
class Parts:
    run: StoredRun
    world: World
    pairs: list[SharedPair]

    @classmethod
    def read(cls, run: StoredRun) -> "Parts":
        index = read_index(run)
        files = map(domain_file, index.domains)
        domains = [domain_from_json(run.read_bytes(f), f"{run.location}: {f}") for f in files]
        return cls(run, World(domains), index.pairs)

    @cached_property
    def links(self) -> Array[Link]:
        return link_domains(self.world, self.pairs)

    def weights(self, domain: str, which: str = "best") -> dict[str, np.ndarray]:
        return section(self.run.read_tensors(agent_file(domain))[0], which)

    def policy(self, name: PolicyName, seed: int = 0) -> Policy:
        world, run = self.world, self.run
        if name not in get_args(PolicyName):
            raise InputError(f"no policy {name!r}, only {', '.join(get_args(PolicyName))}")
        if name == "rule":
            return RulePolicy(world)
        if name == "random":
            return RandomPolicy(world, seed)
        if name != "central":
            which = "best" if name == "dcda" else name
            return AgentsPolicy(world, {d.name: self.weights(d.name, which) for d in world.domains})
        if not run.exists(CENTRAL):
            raise InputError(
                f"{run.location} has no central agent; train one with: "
                f"dcda resume {run.location} --set central.enabled=true"
            )
        tensors, facts = run.read_tensors(CENTRAL)
        if facts["domains"] != list(world.domain_numbers):
            raise InputError(f"{run.location}: the central agent does not know the added domains")
        return CentralPolicy(world, section(tensors, "best"))


def read_index(run: StoredRun) -> Index:
    if not run.exists(INDEX):
        raise InputError(
            f"{run.location} has not finished; carry on with: dcda resume {run.location}"
        )
    try:
        return msgspec.json.decode(run.read_bytes(INDEX), type=Index)
    except msgspec.DecodeError as error:
        raise InputError(f"{run.location}: {INDEX} is damaged: {error}") from None
