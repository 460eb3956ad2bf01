"""Sets of up to 128 cells, each held in one vector register, with `&`, `|`, `~`, shifts, `in` and `for`."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from gridhunt_kernels.bits import lowest_bit, popcount
from gridhunt_kernels.jit import Array, inline, instructions

Cells = Any  # in compiled code, a value of the type below

CAPACITY = 128

_WORD, _WIDE = ir.IntType(64), ir.IntType(CAPACITY)
_VECTOR = ir.VectorType(_WORD, 2)


class _CellsType(types.SimpleIterableType):  # type: ignore[misc]
    pass


class _MembersType(types.SimpleIteratorType):  # type: ignore[misc]
    """A loop over a set, lowest cell first. It points to the cells that are still to come."""


_CELLS = _CellsType("Cells", _MembersType("Members", types.int64))
register_model(_CellsType)(lambda manager, cells: models.PrimitiveModel(manager, cells, _VECTOR))
register_model(_MembersType)(lambda manager, members: models.PrimitiveModel(manager, members, _WIDE.as_pointer()))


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
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=8)

    return types.none(rows, types.int64, _CELLS), emit


@instructions(_CELLS())
def no_cells(builder: Any) -> Any:
    return ir.Constant(_VECTOR, [0, 0])


@instructions(_CELLS(types.int64, types.int64))
def placed(builder: Any, bits: Any, first: Any) -> Any:
    """The cells from `first` on that these bits stand for. So `placed(1, cell)` holds that cell alone."""
    return builder.bitcast(builder.shl(builder.zext(bits, _WIDE), builder.zext(first, _WIDE)), _VECTOR)


@instructions(types.uint64(_CELLS, types.int64))
def _word(builder: Any, cells: Any, index: Any) -> Any:
    return builder.extract_element(cells, index)


@instructions(types.boolean(_CELLS))
def has_cells(builder: Any, cells: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.bitcast(cells, _WIDE), _WIDE(0))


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
    shifted = cgutils.alloca_once(builder, _VECTOR)
    with builder.if_else(builder.icmp_unsigned("<", places, _WORD(64)), likely=True) as (if_short, if_long):
        with if_short:
            carried = each_word(against, crossing, builder.sub(_WORD(64), places))
            builder.store(builder.or_(each_word(along, cells, places), carried), shifted)
        with if_long:
            builder.store(each_word(along, crossing, builder.sub(places, _WORD(64))), shifted)
    return builder.load(shifted)


def _lanes(*lanes: int) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), 2), list(lanes))


def _contains(builder: Any, cells: Any, cell: Any) -> Any:
    return builder.trunc(builder.lshr(builder.bitcast(cells, _WIDE), builder.zext(cell, _WIDE)), ir.IntType(1))


def _define(operation: Any, signature: Any, emit: Callable[..., Any]) -> None:
    type_callable(operation)(lambda context: lambda a, b=None: signature if a == _CELLS else None)
    lower_builtin(operation, *signature.args)(lambda context, builder, signature, args: emit(builder, *args))


for _and, _or in ((operator.and_, operator.or_), (operator.iand, operator.ior)):
    _define(_and, _CELLS(_CELLS, _CELLS), lambda builder, a, b: builder.and_(a, b))
    _define(_or, _CELLS(_CELLS, _CELLS), lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, _CELLS(_CELLS), lambda builder, a: builder.xor(a, ir.Constant(_VECTOR, [-1, -1])))
_define(operator.lshift, _CELLS(_CELLS, types.int64), partial(_shift, upwards=True))
_define(operator.rshift, _CELLS(_CELLS, types.int64), partial(_shift, upwards=False))
_define(operator.contains, types.boolean(_CELLS, types.int64), _contains)


@lower_builtin("getiter", _CELLS)
def _begin_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.alloca_once_value(builder, builder.bitcast(args[0], _WIDE))


@lower_builtin("iternext", _MembersType)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(builder.icmp_unsigned("!=", left, _WIDE(0)))
    result.yield_(builder.trunc(builder.cttz(left, cgutils.false_bit), _WORD))
    builder.store(builder.and_(left, builder.sub(left, _WIDE(1))), args[0])
