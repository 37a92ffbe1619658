"""The two names that `dialogue/text.py` imports from here."""

from .nlu.data import run_dataset
from .nlu.installing import train_quick_language

__all__ = ["run_dataset", "train_quick_language"]
