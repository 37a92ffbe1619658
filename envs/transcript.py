"""A dialogue written out: for people to read, and for the scorer to judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..dialogue.acts import GENERAL, Act
from ..dialogue.codec import Codec
from ..dialogue.codes import Utterance
from ..dialogue.corpus.records import DomainGoal, Goal
from ..dialogue.database import Schema
from ..dialogue.kernel import Array, kernel
from ..dialogue.world import World
from .bank import decode_goal, encode_wish
from .goals import CodedGoal
from .scorer import CAUSES, Ledger, Outcome, judge, note_system, note_user, open_ledger
from .session import Session


@dataclass
class Transcript:
    goal: Goal
    # The user speaks first, and the speakers alternate.
    turns: list[list[Act]] = field(default_factory=list)
    # None while it goes on; "" for a success.
    failure: str | None = None

    @classmethod
    def begin(cls, codec: Codec, session: Session) -> "Transcript":
        return cls(decode_goal(codec, session.goal), [codec.read(session.said)])

    def follow(self, codec: Codec, session: Session) -> None:
        """Add what the session's last step said."""
        if session.floor.answered and not session.is_over:
            return
        self.turns.append(codec.read(session.reply))
        if session.said.count:
            self.turns.append(codec.read(session.said))
        if session.is_over:
            self.failure = CAUSES[session.outcome.cause]
            if session.said.count:
                self.turns.append([Act("bye", GENERAL)])

    def __str__(self) -> str:
        lines = [f"goal    {describe_wish(wish)}" for wish in self.goal]
        for index, acts in enumerate(self.turns):
            lines.append(f"{'system' if index % 2 else 'user':8}{describe_acts(acts)}")
        if self.failure is not None:
            lines.append(f"failure: {self.failure}" if self.failure else "success")
        return "\n".join(lines)


def describe_acts(acts: Sequence[Act]) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    for intent, domain, slot, value in acts:
        details = groups.setdefault((intent, domain), [])
        if slot:
            details.append(f"{slot}={value}" if value else slot)
    said = [
        intent if domain == GENERAL else f"{domain}.{intent}({', '.join(details)})"
        for (intent, domain), details in groups.items()
    ]
    return "  ".join(said) or "(nothing)"


def describe_wish(wish: DomainGoal) -> str:
    def listed(values: dict[str, str]) -> str:
        return ", ".join(f"{slot}={value}" for slot, value in values.items())

    places = {slot: f"the {domain}" for slot, domain in wish.places.items()}
    parts = {
        "first try": listed(wish.first_constraints),
        "find": listed(wish.constraints | places),
        "ask": ", ".join(wish.requests),
        "first book": listed(wish.first_booking),
        "book": listed(wish.booking),
    }
    return f"{wish.domain}: " + "; ".join(f"{name} {text}" for name, text in parts.items() if text)


def score_transcript(world: World, goal: Goal, turns: Sequence[Sequence[Act]]) -> np.ndarray:
    """The `Outcome` of a dialogue that was held elsewhere, as an array of one."""
    codec, coded, utterances = Codec(world), CodedGoal.zeros(1), Utterance.zeros(len(turns))
    coded["count"] = len(goal)
    for index, wish in enumerate(goal):
        encode_wish(codec, wish, coded[0].wishes[index])
    for acts, utterance in zip(turns, utterances, strict=True):
        codec.write(acts, utterance)
    outcomes = Outcome.zeros(1)
    _replay(world.schemas, world.table, coded, utterances, Ledger.zeros(1), outcomes)
    return outcomes


@kernel
def _replay(
    schemas: Array[Schema],
    table: np.ndarray,
    goals: Array[CodedGoal],
    utterances: Array[Utterance],
    ledgers: Array[Ledger],
    outcomes: Array[Outcome],
) -> None:
    open_ledger(goals[0], ledgers[0])
    for index in range(len(utterances)):
        if index % 2:
            note_system(schemas, goals[0], ledgers[0], utterances[index])
        else:
            note_user(schemas, goals[0], ledgers[0], utterances[index])
    judge(schemas, table, goals[0], ledgers[0], outcomes[0])
