"""Dialogue corpora and their tables."""

from typing import TYPE_CHECKING

from .records import Dataset, Dialogue, DomainGoal, Goal, Turn

if TYPE_CHECKING:
    from pathlib import Path

__all__ = ["Dataset", "Dialogue", "DomainGoal", "Goal", "Turn", "load_dataset"]


def load_dataset(source: "str | Path | None") -> Dataset:
    """The built-in town for None, a download for "multiwoz", or else what lies at that path.

    A path may hold MultiWOZ in any of its three layouts, or domain specs with their tables.
    """
    # Imported on use: a deployed assistant needs the records, but none of the readers.
    if source is None:
        from .town import build_town

        return build_town()
    from .layouts import MULTIWOZ, read_path

    if source == MULTIWOZ:
        from .download import download_multiwoz

        source = download_multiwoz()
    return read_path(source)
