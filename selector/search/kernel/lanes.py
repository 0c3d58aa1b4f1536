"""What numba lacks for the kernel: explicit vectors and raw pointers.

The matrices have a few dozen columns, so loops that LLVM vectorises by itself spend most of their time
on remainders. These vectors are plain LLVM types, which it fits to whatever the processor offers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from selector.search.kernel.arrays import LANES
from selector.search.kernel.compiling import inlined

type_of_lanes = ir.VectorType(ir.DoubleType(), LANES)
type_of_index = ir.IntType(32)
Pointer = Any
Lanes = Any


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, type_of_lanes))


def _repeat(builder: Any, number: Any) -> Any:
    blank = ir.Constant(ir.VectorType(number.type, LANES), ir.Undefined)
    first = builder.insert_element(blank, number, type_of_index(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(type_of_index, LANES), None))


def _as_lanes(builder: Any, value: Any) -> Any:
    return value if value.type == type_of_lanes else _repeat(builder, value)


def _define_arithmetic(operation: Callable, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*(_as_lanes(builder, each) for each in arguments), flags=["contract"])

    type_callable(operation)(lambda context: lambda left, right: lanes if lanes in (left, right) else None)
    for pair in ((lanes, lanes), (lanes, types.float64), (types.float64, lanes)):
        lower_builtin(operation, *pair)(emit)


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
_define_arithmetic(operator.truediv, "fdiv")


def emits(signature: Any, emit: Callable) -> tuple:
    """What an intrinsic returns, from a function of the IR builder and the arguments."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _address(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), type_of_lanes.as_pointer())


def _pick(builder: Any, comparison: str, left: Any, right: Any) -> Any:
    left, right = _as_lanes(builder, left), _as_lanes(builder, right)
    return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


def _fold(builder: Any, value: Any, combine: Callable) -> Any:
    for step in (4, 2, 1):
        partners = ir.Constant(ir.VectorType(type_of_index, LANES), [lane ^ step for lane in range(LANES)])
        value = combine(value, builder.shuffle_vector(value, value, partners))
    return builder.extract_element(value, type_of_index(0))


@intrinsic
def start_of(typer: Any, array: Any) -> tuple:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def shift(typer: Any, pointer: Any, cells: Any) -> tuple:
    return emits(pointer(pointer, types.int64), lambda builder, start, step: builder.gep(start, [step]))


@intrinsic
def load(typer: Any, pointer: Any, index: Any) -> tuple:
    return emits(
        lanes(pointer, types.int64),
        lambda builder, start, at: builder.load(_address(builder, start, at), align=8, typ=type_of_lanes),
    )


@intrinsic
def store(typer: Any, pointer: Any, index: Any, value: Any) -> tuple:
    def emit(builder: Any, start: Any, at: Any, numbers: Any) -> None:
        builder.store(numbers, _address(builder, start, at), align=8)

    return emits(types.void(pointer, types.int64, lanes), emit)


@intrinsic
def repeat(typer: Any, number: Any) -> tuple:
    return emits(lanes(types.float64), _repeat)


@intrinsic
def greater(typer: Any, left: Any, right: Any) -> tuple:
    """The greater in each lane; `right` where either is NaN."""
    return emits(lanes(left, right), lambda builder, a, b: _pick(builder, ">", a, b))


@intrinsic
def lesser(typer: Any, left: Any, right: Any) -> tuple:
    """The lesser in each lane; `right` where either is NaN."""
    return emits(lanes(left, right), lambda builder, a, b: _pick(builder, "<", a, b))


@intrinsic
def first(typer: Any, count: Any, value: Any, otherwise: Any) -> tuple:
    """`value` in the first `count` lanes, and `otherwise` in the rest."""

    def emit(builder: Any, limit: Any, inside: Any, outside: Any) -> Any:
        numbers = ir.Constant(ir.VectorType(limit.type, LANES), list(range(LANES)))
        chosen = builder.icmp_signed("<", numbers, _repeat(builder, limit))
        return builder.select(chosen, inside, _as_lanes(builder, outside))

    return emits(lanes(types.int64, lanes, otherwise), emit)


@intrinsic
def where_below(typer: Any, left: Any, right: Any, value: Any, otherwise: Any) -> tuple:
    """`value` in the lanes where `left < right`, and `otherwise` in the rest."""

    def emit(builder: Any, *arguments: Any) -> Any:
        a, b, inside, outside = (_as_lanes(builder, each) for each in arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), inside, outside)

    return emits(lanes(left, right, value, otherwise), emit)


@intrinsic
def which_below(typer: Any, left: Any, right: Any) -> tuple:
    """One bit for each lane, set where `left < right`."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        below = builder.fcmp_ordered("<", _as_lanes(builder, a), _as_lanes(builder, b))
        return builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64))

    return emits(types.int64(left, right), emit)


@intrinsic
def lowest_bit(typer: Any, bits: Any) -> tuple:
    return emits(types.int64(types.int64), lambda builder, value: builder.cttz(value, ir.IntType(1)(0)))


@intrinsic
def counting_from(typer: Any, start: Any) -> tuple:
    def emit(builder: Any, number: Any) -> Any:
        steps = ir.Constant(type_of_lanes, [float(lane) for lane in range(LANES)])
        return builder.fadd(_repeat(builder, builder.sitofp(number, ir.DoubleType())), steps)

    return emits(lanes(types.int64), emit)


@intrinsic
def total(typer: Any, value: Any) -> tuple:
    return emits(types.float64(lanes), lambda builder, numbers: _fold(builder, numbers, builder.fadd))


@intrinsic
def greatest(typer: Any, value: Any) -> tuple:
    return emits(
        types.float64(lanes), lambda builder, numbers: _fold(builder, numbers, lambda a, b: _pick(builder, ">", a, b))
    )


@intrinsic
def distinct(typer: Any, value: Any, index: Any) -> tuple:
    """Numbers made unequal by writing `index`, `index + 1` and so on over their last 16 bits."""

    def emit(builder: Any, numbers: Any, start: Any) -> Any:
        kind = ir.VectorType(start.type, LANES)
        tags = builder.add(_repeat(builder, start), ir.Constant(kind, list(range(LANES))))
        bits = builder.and_(builder.bitcast(numbers, kind), ir.Constant(kind, [-1 << 16] * LANES))
        return builder.bitcast(builder.or_(bits, tags), type_of_lanes)

    return emits(lanes(lanes, types.int64), emit)


@inlined
def row_of(matrix: Any, row: int) -> Pointer:
    return shift(start_of(matrix), row * matrix.shape[1])


@inlined
def add_multiple(target: Pointer, source: Pointer, scale: float, addend: Pointer, count: int) -> None:
    """target = source + scale * addend, up to the end of the vector that holds the last of `count` numbers."""
    j = 0
    while j < count:
        store(target, j, load(source, j) + scale * load(addend, j))
        j += LANES


@inlined
def copy(target: Pointer, source: Pointer, count: int) -> None:
    j = 0
    while j < count:
        store(target, j, load(source, j))
        j += LANES


@inlined
def fill(target: Pointer, number: float, count: int) -> None:
    j = 0
    while j < count:
        store(target, j, repeat(number))
        j += LANES


@inlined
def weighted_sum(weights: Pointer, step: int, vectors: Pointer, stride: int, start: int, end: int) -> Lanes:
    """Σ weights[i * step] × the vector at i * stride, in four sums so that no addition waits for the last."""
    one = two = three = four = repeat(0.0)
    while start + 4 <= end:
        weight, vector = shift(weights, start * step), shift(vectors, start * stride)
        one, two = one + weight[0] * load(vector, 0), two + weight[step] * load(vector, stride)
        three = three + weight[2 * step] * load(vector, 2 * stride)
        four = four + weight[3 * step] * load(vector, 3 * stride)
        start += 4
    while start < end:
        one = one + weights[start * step] * load(vectors, start * stride)
        start += 1
    return (one + two) + (three + four)
