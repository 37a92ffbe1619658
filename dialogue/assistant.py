"""The trained system, for use in a program."""

import os
from collections.abc import Hashable, Iterable, Sequence

from ..configs.errors import InputError
from ..configs.storage import open_run
from .acts import Act
from .conversation import Backend, Conversation
from .parts import Parts, PolicyName
from .sharing import MODES


class Assistant:
    """Holds any number of conversations at once, each under a name of the caller's choice."""

    def __init__(
        self,
        parts: Parts,
        policy: PolicyName = "dcda",
        sharing: str = "full",
        backend: Backend | None = None,
    ) -> None:
        if sharing not in MODES:
            raise InputError(f"sharing is {sharing!r}, but must be one of {', '.join(MODES)}")
        self.domains = parts.world.domains
        self._parts, self._policy = parts, parts.policy(policy)
        self._sharing, self._backend = MODES.index(sharing), backend
        self._conversations: dict[Hashable, Conversation] = {}

    @classmethod
    def load(
        cls,
        run: str | os.PathLike[str],
        *,
        policy: PolicyName = "dcda",
        sharing: str = "full",
        backend: Backend | None = None,
    ) -> "Assistant":
        """`backend(domain, entity, details)` makes bookings; without one, all go through."""
        return cls(Parts.read(open_run(run, "dialogue")), policy, sharing, backend)

    def respond(self, said: Iterable[Sequence[str]], conversation: Hashable = None) -> list[Act]:
        return self.conversation(conversation).respond(said)

    def conversation(self, name: Hashable = None) -> Conversation:
        """The conversation of that name, begun if it is new."""
        if name not in self._conversations:
            world, links = self._parts.world, self._parts.links
            fresh = Conversation(world, links, self._policy, self._sharing, self._backend)
            self._conversations[name] = fresh
        return self._conversations[name]

    def forget(self, name: Hashable = None) -> None:
        self._conversations.pop(name, None)
