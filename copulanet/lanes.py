"""A numba type for 64 float32 values that are added and multiplied together, in registers.

A loop over an array keeps its running sum in memory, since numba cannot prove that the sum and the
operands do not overlap. A value of this type is one LLVM vector, which is split over as many
registers as the processor needs. It exists only inside compiled code.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 64
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = cgutils.gep(builder, array.data, builder.mul(row, row.type(WIDTH)))
    return builder.bitcast(start, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]`, of a C-contiguous float32 array with `WIDTH` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _row_pointer(context, builder, signature, arguments)
        return builder.load(pointer, typ=_VECTOR, align=4)

    return _LANES(array, row), generate


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)

    return types.void(array, row, lanes), generate


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = ir.IntType(32)
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], index(0))
        return builder.shuffle_vector(first, first, ir.VectorType(index, WIDTH)(None))

    return _LANES(types.float32), generate


@intrinsic
def add_up(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves, and so in the same order on any processor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index = arguments[0], ir.IntType(32)
        while half := vector.type.count // 2:
            masks = (ir.VectorType(index, half)([*range(at, at + half)]) for at in (0, half))
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, each) for each in masks))
        return builder.extract_element(vector, index(0))

    return types.float32(_LANES), generate


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _LANES(_LANES, _LANES), generate

    @overload(operation)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures.
        return (lambda left, right: apply(left, right)) if left == right == _LANES else None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
