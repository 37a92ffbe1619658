"""A first layer that skips zeros. Nine in ten of an agent's features are zero at any turn."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..dialogue.kernel import kernel


class SparseRows(NamedTuple):
    """Row r has `values` in `columns`, from `spans[r, 0]` up to `spans[r, 1]`."""

    spans: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, width: int) -> "SparseRows":
        """The first `width` columns of a matrix."""
        room = len(rows) * width
        sparse = cls(
            np.empty((len(rows), 2), np.uint64), np.empty(room, np.uint32), np.empty(room, "f4")
        )
        _compress(rows, width, sparse)
        return sparse

    def select(self, rows: np.ndarray) -> "SparseRows":
        return self._replace(spans=self.spans.take(rows, axis=0))


class SparseLinear(torch.autograd.Function):
    """`functional.linear`. Torch's own sparse products are slower than its dense one here."""

    @staticmethod
    def forward(ctx: Any, rows: SparseRows, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.rows, ctx.inputs = rows, weight.shape[1]
        outputs = bias.expand(len(rows.spans), -1).contiguous()
        _gather(rows, weight.T.contiguous().numpy(), outputs.numpy())
        return outputs

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        gradient = gradients[0].contiguous()
        by_input = torch.zeros(ctx.inputs, gradient.shape[1])
        _scatter(ctx.rows, gradient.numpy(), by_input.numpy())
        return None, by_input.T, gradient.sum(0)


@kernel
def _compress(rows: np.ndarray, width: int, out: SparseRows) -> None:
    spans, columns, values = out
    end = np.uint64(0)
    for row in range(len(rows)):
        spans[row, 0] = end
        for column in range(width):
            # Writing always and advancing sometimes spares a branch that cannot be predicted.
            columns[end], values[end] = column, rows[row, column]
            end += np.uint64(rows[row, column] != 0)
        spans[row, 1] = end


@kernel
def _gather(sparse: SparseRows, table: np.ndarray, out: np.ndarray) -> None:
    spans, columns, values = sparse
    for row in range(len(spans)):
        for at in range(spans[row, 0], spans[row, 1]):
            column, value = columns[at], values[at]
            for unit in range(out.shape[1]):
                out[row, unit] += value * table[column, unit]


@kernel
def _scatter(sparse: SparseRows, rows: np.ndarray, out: np.ndarray) -> None:
    spans, columns, values = sparse
    for row in range(len(spans)):
        for at in range(spans[row, 0], spans[row, 1]):
            column, value = columns[at], values[at]
            for unit in range(out.shape[1]):
                out[column, unit] += value * rows[row, unit]
