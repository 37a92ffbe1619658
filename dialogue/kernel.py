"""Compiled functions, and the typed records that they work on.

Set `NUMBA_DISABLE_JIT=1` to run every kernel as plain Python under a debugger.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast, get_origin

import numba
import numpy as np
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder(package: Path) -> str:
    # Numba looks only at a function's own file, and would keep code whose callees have changed.
    digest = hashlib.sha256()
    for path in sorted({*package.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        source = path.read_bytes()
        if b"@kernel" in source or b"(Record)" in source:
            digest.update(source)
    return str(platformdirs.user_cache_path("dcda") / "kernels" / digest.hexdigest()[:16])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result in the user's cache."""
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        compiler = numba.njit(cache=True, no_cfunc_wrapper=True, error_model="numpy")
        return cast(Function, compiler(function))
    finally:
        config.CACHE_DIR = users_folder


class Record:
    """Declares a struct. Kernels get its instances by pointer, so passing one costs nothing.

    A field is an `int`, a `float`, a `bool`, another record, or an array of one of those, written
    `Annotated[np.ndarray, element, length]`.
    """

    layout: ClassVar[np.dtype]

    def __init_subclass__(cls) -> None:
        fields = [(name, _layout(hint)) for name, hint in inspect.get_annotations(cls).items()]
        cls.layout = np.dtype((np.record, np.dtype(fields, align=True)))

    @classmethod
    def zeros(cls, *shape: int) -> np.ndarray:
        return np.zeros(shape, cls.layout)


def _layout(hint: Any) -> np.dtype:
    if get_origin(hint) is not None:
        element, length = hint.__metadata__
        return np.dtype((_layout(element), (length,)))
    return hint.layout if issubclass(hint, Record) else np.dtype(hint)
