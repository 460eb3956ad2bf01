"""Vectors of eight numbers for compiled code. They are LLVM's generic vectors, so they compile for any processor.

Two vectors of one type take the usual arithmetic, bitwise and ordering operators, lane by lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

Vector = Any

_INT32 = ir.IntType(32)


class SumsLanes(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"SumsLanes({element})")


@register_model(SumsLanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: SumsLanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.element).get_value_type(), LANES))


def _define(functions: list[Any], emit: Callable[..., Any], gives_truth: bool = False) -> None:
    def result(a: Any, b: Any) -> Any:
        if isinstance(a, SumsLanes) and a == b:
            return SumsLanes(types.boolean) if gives_truth else a
        return None

    for function in functions:
        type_callable(function)(lambda context: result)
        lower_builtin(function, SumsLanes, SumsLanes)(lambda context, builder, signature, args: emit(builder, *args))


def lesser(a: Vector, b: Vector) -> Vector:
    raise NotImplementedError("for compiled code only")


def greater(a: Vector, b: Vector) -> Vector:
    raise NotImplementedError("for compiled code only")


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define([operator.add, operator.iadd], lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define([operator.sub], lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define([operator.mul, operator.imul], lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define([operator.truediv], lambda builder, a, b: builder.fdiv(a, b))
_define([operator.and_, operator.iand], lambda builder, a, b: builder.and_(a, b))
_define([operator.or_, operator.ior], lambda builder, a, b: builder.or_(a, b))
_define([operator.lt], lambda builder, a, b: builder.fcmp_ordered("<", a, b), gives_truth=True)
_define([operator.le], lambda builder, a, b: builder.fcmp_ordered("<=", a, b), gives_truth=True)
_define([lesser], _lesser)
_define([greater], _greater)


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: SumsLanes) -> Any:
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, args[0]).data
    rows = builder.bitcast(data, context.get_value_type(lanes).as_pointer())
    return builder.gep(rows, [context.cast(builder, args[1], row, types.intp)], inbounds=True)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, LANES), lanes))


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), None), value, _INT32(0))
    return _shuffled(builder, first, [0] * LANES)


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, signature.return_type), align=1)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous array, taken as rows of eight."""
    return SumsLanes(array.dtype)(array, row), _load


@intrinsic
def load_words(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous array, taken as rows of 64 bytes."""
    return SumsLanes(types.uint64)(array, row), _load


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """Writes a row of a contiguous array, taken as rows of the vector's size."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.void(array, row, vector), emit


def _converted(value: Any, element: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(value, SumsLanes):
            convert = builder.fptrunc if element == types.float32 else builder.fpext
            return convert(args[0], context.get_value_type(SumsLanes(element)))
        return _spread(builder, context.cast(builder, args[0], value, element))

    return SumsLanes(element)(value), emit


@intrinsic
def singles(_: Any, value: Any) -> Any:
    """A number in every lane, or a vector of doubles, in single precision."""
    return _converted(value, types.float32)


@intrinsic
def doubles(_: Any, value: Any) -> Any:
    return _converted(value, types.float64)


@intrinsic
def where(_: Any, truth: Any, then: Any, otherwise: Any) -> Any:
    return then(truth, then, then), lambda context, builder, signature, args: builder.select(*args)


@intrinsic
def true_lanes(_: Any, truth: Any) -> Any:
    """A bit for each lane that is true."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(truth), emit


def _fold(pick: Callable[..., Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        for distance in (4, 2, 1):
            vector = pick(builder, vector, _shuffled(builder, vector, [lane ^ distance for lane in range(LANES)]))
        return builder.extract_element(vector, _INT32(0))

    return emit


@intrinsic
def least(_: Any, vector: Any) -> Any:
    return vector.element(vector), _fold(_lesser)


@intrinsic
def most(_: Any, vector: Any) -> Any:
    return vector.element(vector), _fold(_greater)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    return vector.element(vector), _fold(lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def prefetch(_: Any, record: Any) -> Any:
    """Starts to bring a record into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(args[0], cgutils.voidptr_t)
        for offset in range(0, record.size, 64):
            builder.call(fetch, [builder.gep(start, [_INT32(offset)]), _INT32(0), _INT32(3), _INT32(1)])

    return types.void(record), emit
