"""Placing labels beside points so that none covers another."""

from collections.abc import Sequence

import numpy as np

# For 12-pixel Helvetica. A character's width is a generous average.
_CHARACTER, _LINE = 6.2, 15.0
# The room kept around each point, so that no label seems to belong to a neighbour.
_DOT = 19.0
_DISTANCES = (10, 18, 28, 40, 54, 70, 88)
# Beside the point is easiest to read, so those directions come first.
_ANGLES = np.radians([0, 180, 25, -25, 155, -155, 55, -55, 125, -125, 90, -90])


def place_labels(
    points: np.ndarray, texts: Sequence[str], size: tuple[int, int]
) -> list[tuple[np.ndarray, np.ndarray] | None]:
    """For each text, its centre and where a line from its point meets it; None with no room.

    Earlier texts get the better places.
    """
    directions = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
    steps = np.concatenate([distance * directions for distance in _DISTANCES])
    sides = np.tile(np.sign(directions.round(6)), (len(_DISTANCES), 1))
    sides[:, 1] *= sides[:, 0] == 0
    # The boxes that are taken: their centres, and half their sizes.
    centres, halves = points, np.full_like(points, _DOT / 2)
    placed = []
    for point, text in zip(points, texts, strict=True):
        half = np.array([_CHARACTER * len(text), _LINE]) / 2
        options = point + steps + sides * half
        collides = (abs(options[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
        is_inside = ((options >= half) & (options <= size - half)).all(axis=1)
        if len(free := np.flatnonzero(is_inside & ~collides)):
            placed.append((options[free[0]], point + steps[free[0]]))
            centres, halves = np.vstack([centres, options[free[0]]]), np.vstack([halves, half])
        else:
            placed.append(None)
    return placed
