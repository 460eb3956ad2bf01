"""Sets of up to 128 cells, each held in one vector register, with `&`, `|`, `~` and shifts."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from gridhunt_kernels.bits import Array, lowest_bit, popcount
from gridhunt_kernels.jit import inline

Cells = Any  # in compiled code, a value of the type below

CAPACITY = 128

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, 2)


class _CellsType(types.Type):  # type: ignore[misc]
    pass


_CELLS = _CellsType("PathCells")


@register_model(_CellsType)
class _CellsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, cells: Any) -> None:
        super().__init__(manager, cells, _VECTOR)


def pack(members: Array) -> Array:
    """Rows of booleans as the rows of two words that `load` reads."""
    padded = np.zeros((len(members), CAPACITY), np.bool_)
    padded[:, : members.shape[1]] = members
    return np.packbits(padded, axis=1, bitorder="little").view("<u8").astype(np.uint64)


def unpack(row: Array) -> list[int]:
    return np.flatnonzero(np.unpackbits(row.astype("<u8").view(np.uint8), bitorder="little")).tolist()


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


@intrinsic
def load(_: Any, rows: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=8)

    return _CELLS(rows, types.int64), emit


@intrinsic
def store(_: Any, rows: Any, row: Any, cells: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _row(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(rows, types.int64, _CELLS), emit


@intrinsic
def no_cells(_: Any) -> Any:
    return _CELLS(), lambda *_: ir.Constant(_VECTOR, [0, 0])


@intrinsic
def _word(_: Any, cells: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.uint64(_CELLS, types.int64), emit


@intrinsic
def has_cells(_: Any, cells: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(CAPACITY)
        return builder.icmp_unsigned("!=", builder.bitcast(args[0], wide), wide(0))

    return types.boolean(_CELLS), emit


@inline
def count(cells: Cells) -> int:
    return popcount(_word(cells, 0)) + popcount(_word(cells, 1))


@inline
def lowest(cells: Cells) -> int:
    """The lowest cell, or CAPACITY."""
    low = lowest_bit(_word(cells, 0))
    return low + (low >> 6) * lowest_bit(_word(cells, 1))


def _shift(builder: Any, cells: Any, places: Any, upwards: bool) -> Any:
    """By 1 to 127 places. Bits cross from one word into the other."""

    def each_word(move: Any, words: Any, by: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), by, _WORD(0))
        return move(words, builder.shuffle_vector(first, first, _lanes(0, 0)))

    along, against = (builder.shl, builder.lshr) if upwards else (builder.lshr, builder.shl)
    crossing = builder.shuffle_vector(cells, ir.Constant(_VECTOR, [0, 0]), _lanes(2, 0) if upwards else _lanes(1, 2))
    with builder.if_else(builder.icmp_unsigned("<", places, _WORD(64)), likely=True) as (if_short, if_long):
        with if_short:
            carried = each_word(against, crossing, builder.sub(_WORD(64), places))
            short = builder.or_(each_word(along, cells, places), carried), builder.block
        with if_long:
            long = each_word(along, crossing, builder.sub(places, _WORD(64))), builder.block
    shifted = builder.phi(_VECTOR)
    shifted.add_incoming(*short)
    shifted.add_incoming(*long)
    return shifted


def _lanes(*lanes: int) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), 2), list(lanes))


def _define(operation: Any, operands: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    def unary(a: Any) -> Any:
        return _CELLS if a == _CELLS else None

    def binary(a: Any, b: Any) -> Any:
        return _CELLS(*operands) if a == _CELLS else None

    type_callable(operation)(lambda context: unary if len(operands) == 1 else binary)
    lower_builtin(operation, *operands)(lambda context, builder, signature, args: emit(builder, *args))


for _and, _or in ((operator.and_, operator.or_), (operator.iand, operator.ior)):
    _define(_and, (_CELLS, _CELLS), lambda builder, a, b: builder.and_(a, b))
    _define(_or, (_CELLS, _CELLS), lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, (_CELLS,), lambda builder, a: builder.xor(a, ir.Constant(_VECTOR, [-1, -1])))
_define(operator.lshift, (_CELLS, types.int64), partial(_shift, upwards=True))
_define(operator.rshift, (_CELLS, types.int64), partial(_shift, upwards=False))
