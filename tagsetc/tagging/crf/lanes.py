"""Adds rows of packed weights as vectors. As a plain loop, rows this short take three times as long."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from tagsetc.tagging.kernels import inner_kernel

LANES = 32


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


@intrinsic
def _add_lanes(_: object, target: Any, start: Any, source: Any, offset: Any) -> tuple[Any, Callable[..., None]]:
    """target.flat[start : start + LANES] += source.flat[offset : offset + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vector_at(argument: int) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            item = builder.gep(array.data, [arguments[argument + 1]])
            return builder.bitcast(item, ir.VectorType(ir.IntType(16), LANES).as_pointer())

        to, added = vector_at(0), vector_at(2)
        builder.store(builder.add(builder.load(to, align=2), builder.load(added, align=2)), to, align=2)

    return types.void(target, types.int64, source, types.int64), generate


@inner_kernel
def add_row(target: NDArray[np.int16], to: int, source: NDArray[np.int16], row: int, width: int) -> None:
    """target[to, :width] += source[row, :width], where `width` is `padded`."""
    for start in range(0, width, LANES):
        _add_lanes(target, to * target.shape[1] + start, source, row * source.shape[1] + start)  # type: ignore[call-arg]
