"""Reading and writing text."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .parser import Parser
    from .reader import Reader
    from .stored import has_language
    from .user_speaker import Speaker

__all__ = ["Parser", "Reader", "Speaker", "has_language"]

_HOMES = {
    "Parser": "parser",
    "Reader": "reader",
    "Speaker": "user_speaker",
    "has_language": "stored",
}


def __getattr__(name: str) -> Any:
    # On first use, so that writing text does not wait for torch.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
