"""Dialogue acts as strings, in ConvLab-3's unified spelling."""

from typing import NamedTuple

GENERAL = "general"
DONTCARE = "dontcare"
# What the system says of a cell that the table leaves empty.
UNKNOWN = "unknown"


class Act(NamedTuple):
    """One act, such as `("inform", "hotel", "area", "north")`.

    Users say `inform` (with no slot, to open a domain), `request`, `book`, `nobook` (no booking
    wanted), `affirm`, `deny` (of a confirmed slot, or of all), and in the domain `general`
    `greet`, `thank` and `bye`. A value may refer back: "the same", "same area as the hotel",
    "the restaurant".

    The system says `request`, `inform`, `recommend`, `confirm`, `nooffer`, `book` (with informs
    of `ref` and the details), `nobook`, and in `general` `reqmore` and `bye`.
    """

    intent: str
    domain: str
    slot: str = ""
    value: str = ""
