"""A hint to the processor. A large crowd does not fit its caches, but its next events are known."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable


def prefetch(array: np.ndarray, index: int) -> None:
    """Start loading `array[index]`. Any index is safe, and outside kernels nothing happens."""


@type_callable(prefetch)
def _type(_context: Any) -> Any:
    return lambda array, index: types.void


@lower_builtin(prefetch, types.Array, types.Integer)
def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    # To be read, into the nearest cache, as data.
    builder.call(function, [address, word(0), word(3), word(1)])
    return context.get_dummy_value()
