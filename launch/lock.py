"""One writer for each run."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ..configs.errors import InputError
from ..configs.folders import Folder, LocalFolder

LOCK = ".lock"


@contextmanager
def hold_lock(folder: Folder) -> Iterator[None]:
    assert isinstance(folder, LocalFolder)
    try:
        held = FileLock(folder.path(LOCK)).acquire(timeout=1)
    except Timeout:
        raise InputError(f"another command is writing {folder}") from None
    with held:
        yield
