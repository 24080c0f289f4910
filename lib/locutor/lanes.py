"""Sixteen float32 numbers that a compiled loop keeps in registers, on any processor.

numba vectorises a loop over memory, but it cannot keep several vectors of running sums in registers, which is what
makes a small matrix product fast. LLVM turns these operations into one instruction each with AVX-512, two with AVX2
and four with NEON. Arrays are contiguous float32, positions count along their memory, and nothing checks the bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

from locutor.arrays import Array
from locutor.kernels import kernel

WIDTH = 16
TILE = 6  # running sums in a product: with AVX2 they fill 12 of the 16 registers
VECTOR, INTEGERS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)


class LanesType(types.Type):
    pass


LANES = LanesType("lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, VECTOR)


def operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A definition takes numba's context and the arguments' types, and gives a signature and what writes the code."""
    return intrinsic(definition)


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """Of the first two arguments, which are an array and a position."""
    array = signature.args[0]
    assert array.dtype == types.float32 and array.layout == "C"
    first = context.make_array(array)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(first, [values[1]]), pointee.as_pointer())


@operation
def zeros(_: Any) -> Any:
    return LANES(), lambda *_: ir.Constant(VECTOR, None)


@operation
def load(_: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, VECTOR), align=4)

    return LANES(array, types.intp), generate


@operation
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, VECTOR), align=4)

    return types.void(array, types.intp, LANES), generate


@operation
def add_to(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, VECTOR)
        builder.store(builder.fadd(builder.load(address, align=4), values[2]), address, align=4)

    return types.void(array, types.intp, LANES), generate


@operation
def multiply_add(_: Any, array: Any, position: Any, lanes: Any, sums: Any) -> Any:
    """The one number at a position, times `lanes`, plus `sums`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = builder.load(_address(context, builder, signature, values, ir.FloatType()))
        first = builder.insert_element(ir.Constant(VECTOR, None), number, ir.IntType(32)(0))
        copies = builder.shuffle_vector(first, first, ir.Constant(INTEGERS, None))
        return builder.fadd(builder.fmul(copies, values[2], flags=["contract"]), values[3], flags=["contract"])

    return LANES(array, types.intp, LANES, LANES), generate


@operation
def ordered(_: Any, one: Any, other: Any) -> Any:
    """The lesser and the greater in each lane. Neither may be negative, since their bits are compared as integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (builder.bitcast(each, INTEGERS) for each in values)
        less = builder.icmp_signed("<", a, b)
        pair = [builder.bitcast(builder.select(less, *both), VECTOR) for both in ((a, b), (b, a))]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(LANES, 2)(LANES, LANES), generate


@operation
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), VECTOR])
        reduce = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f32")
        return builder.call(reduce, [ir.FloatType()(0), values[0]], fastmath=["fast"])

    return types.float32(LANES), generate


@kernel
def product(
    left: Array, rows: Array, columns: Array, right: Array, steps: Array, out: Array, places: Array, size: int
) -> None:
    """A matrix product of scattered parts. `size` is a multiple of sixteen, and for each m below it,

    out[places[j] + m] = the sum over i of left[rows[j] + columns[i]] * right[steps[i] + m].
    """
    last = len(rows) - 1
    for j in range(0, len(rows), TILE):
        a, b, c, d, e, f = j, min(j + 1, last), min(j + 2, last), min(j + 3, last), min(j + 4, last), min(j + 5, last)
        r0, r1, r2, r3, r4, r5 = rows[a], rows[b], rows[c], rows[d], rows[e], rows[f]  # the last row may repeat
        for m in range(0, size, WIDTH):
            s0 = s1 = s2 = s3 = s4 = s5 = zeros()
            for i in range(len(columns)):
                column, factors = columns[i], load(right, steps[i] + m)
                s0 = multiply_add(left, r0 + column, factors, s0)
                s1 = multiply_add(left, r1 + column, factors, s1)
                s2 = multiply_add(left, r2 + column, factors, s2)
                s3 = multiply_add(left, r3 + column, factors, s3)
                s4 = multiply_add(left, r4 + column, factors, s4)
                s5 = multiply_add(left, r5 + column, factors, s5)
            store(out, places[a] + m, s0)
            store(out, places[b] + m, s1)
            store(out, places[c] + m, s2)
            store(out, places[d] + m, s3)
            store(out, places[e] + m, s4)
            store(out, places[f] + m, s5)
