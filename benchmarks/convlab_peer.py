"""Importing a ConvLab-3 checkout, unchanged, on a current Python."""

import contextlib
import random
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np

_CORPUS = "data/unified_datasets/multiwoz21/data.zip"


def use_checkout(checkout: Path) -> None:
    if not (checkout / _CORPUS).is_file():
        sys.exit(f"{checkout} is no ConvLab-3 checkout: it has no {_CORPUS}")
    sys.path.insert(0, str(checkout.resolve()))
    # Imported at ConvLab's top level, but used by none of what is measured here.
    sys.modules["sentence_transformers"] = MagicMock()
    warnings.filterwarnings("ignore", module="fuzzywuzzy")
    sample = random.sample

    # Python 3.11 stopped sampling from a dictionary's keys.
    def sample_any(population: Iterable[Any], k: int) -> list[Any]:
        return sample(list(population), k)

    random.sample = sample_any


def quietly() -> contextlib.AbstractContextManager[Any]:
    """ConvLab prints as it loads."""
    return contextlib.redirect_stdout(sys.stderr)


def seed_convlab(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
