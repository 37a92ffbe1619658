"""Kernels that make no arrays, and so need not count references to those that they are given."""

from typing import Any

from ...dialogue.kernel import Function


def borrowing(compiled: Function) -> Function:
    """Goes above `@kernel`. Counting and copying a dozen arrays would be most of each call."""
    options: dict[str, Any] = getattr(compiled, "targetoptions", {})
    options.update(_nrt=False, forceinline=True)
    return compiled
