"""The number of threads changes how sums round, so it must not depend on the machine."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from threadpoolctl import threadpool_limits

_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """For the libraries that are loaded, those that load later, and child processes."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, dict.fromkeys(_VARIABLES, str(count))))
        stack.enter_context(threadpool_limits(count))
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(count)
        yield
