"""A domain as the rest of the product sees it: checked slots and a clean table."""

from dataclasses import dataclass
from typing import Literal

MAX_SLOTS = 32

# `earliest` and `latest` are time bounds on a column; `text` is an open set, such as names.
Kind = Literal["category", "earliest", "latest", "text"]


@dataclass(frozen=True)
class Slot:
    name: str
    kind: Kind = "text"
    searchable: bool = False
    requestable: bool = False
    # A detail that a booking needs. Such a slot has no column.
    booking: bool = False
    # Every goal in the domain constrains it.
    required: bool = False
    # What users may want, for a slot that has no column.
    values: tuple[str, ...] = ()
    # (domain, slot) pairs that the spec declares to hold the same value.
    shares: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Domain:
    """Values are lower case and trimmed, times are `HH:MM`, and an empty cell is `UNKNOWN`."""

    name: str
    slots: tuple[Slot, ...]
    # Columns by slot name, in the source's row order.
    table: dict[str, list[str]]
    # The slot that names a row when the system offers it.
    entity_slot: str | None = None
    # Rows are sent out to order, like taxis: the searchable slots have no columns.
    dispatched: bool = False
