"""Lists of numbers, and lists of such lists, in flat memory. They do what Python's do, or else do not compile.

Each inner list is stored as its length and then its items, padded to the longest at that depth.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, make_attribute_wrapper, models, overload, register_model


class FlatList(types.IterableType):  # type: ignore[misc]
    def __init__(self, stored: Any, strides: tuple[int, ...], writable: bool) -> None:
        self.stored, self.strides, self.writable = stored, strides, writable
        number = types.float64 if stored == types.float64 else types.int64
        self.item = FlatList(stored, strides[1:], writable) if strides else number
        super().__init__(f"list[{self.item if strides else stored}{strides}{'' if writable else ', fixed'}]")

    @property
    def iterator_type(self) -> "_Iterator":
        return _Iterator(self)


class _Iterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, items: FlatList) -> None:
        self.items = items
        super().__init__(f"iterator({items})", items.item)


def _store_as(kind: type, fields: Callable[[Any], list[tuple[str, Any]]]) -> None:
    register_model(kind)(lambda manager, each: models.StructModel(manager, each, fields(each)))


_store_as(FlatList, lambda kind: [("data", types.CPointer(kind.stored)), ("length", types.int64)])
_store_as(_Iterator, lambda kind: [("items", kind.items), ("index", types.EphemeralPointer(types.int64))])
make_attribute_wrapper(FlatList, "length", "_length")


def flattened(items: Sequence[Any]) -> tuple[list[Any], tuple[int, ...]]:
    """The numbers, and the stride at each depth. Raises TypeError for anything but evenly nested numbers."""
    levels, strides = [[items]], list[int]()
    while any(isinstance(item, list | tuple | range) for row in levels[-1] for item in row):
        levels.append([item for row in levels[-1] for item in row])
    for level in reversed(levels[1:]):
        strides.insert(0, 1 + max(map(len, level)) * (strides[0] if strides else 1))

    def numbers(row: Sequence[Any], strides: Sequence[int]) -> list[Any]:
        if strides:
            padded = ([len(item), *numbers(item, strides[1:]), *[0] * strides[0]] for item in row)
            return [number for item in padded for number in item[: strides[0]]]
        if not isinstance(row, list | tuple | range) or not set(map(type, row)) <= {int, bool, float}:
            raise TypeError
        return list(row)

    return numbers(items, strides), tuple(strides)


def narrowest(numbers: Sequence[Any], margin: int = 1) -> np.dtype[Any]:
    """With room for numbers that are this many times as large, if 64 bits have it."""
    if float in map(type, numbers):
        return np.dtype(np.float64)
    return np.min_scalar_type(-1 - min(margin * max(map(abs, numbers), default=0), 2**63 - 1))


def list_at(kind: FlatList, base: int, offset: int, length: int) -> Any:
    """A function for compiled code, which finds a list at this offset from one of its argument's addresses."""

    @intrinsic
    def find(_: Any, addresses: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = builder.inttoptr(builder.extract_value(args[0], base), cgutils.voidptr_t)
            data = cgutils.pointer_add(builder, data, offset, context.get_value_type(kind.stored).as_pointer())
            return cgutils.make_anonymous_struct(builder, [data, cgutils.intp_t(length)])

        return kind(addresses), emit

    return find


def _load(context: Any, builder: Any, kind: FlatList, items: Any, index: Any) -> Any:
    step = cgutils.intp_t(kind.strides[0] if kind.strides else 1)
    place = builder.gep(builder.extract_value(items, 0), [builder.mul(index, step)])
    if not kind.strides:
        return context.cast(builder, builder.load(place), kind.stored, kind.item)
    length = context.cast(builder, builder.load(place), kind.stored, types.int64)
    return cgutils.make_anonymous_struct(builder, [builder.gep(place, [cgutils.intp_t(1)]), length])


def _checked(context: Any, builder: Any, items: Any, index: Any) -> Any:
    length, place = builder.extract_value(items, 1), cgutils.alloca_once(builder, index.type)
    builder.store(index, place)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
        builder.store(from_end := builder.add(index, length), place)
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", from_end, length)):
            context.call_conv.return_user_exc(builder, IndexError)
    return builder.load(place)


@intrinsic
def _get(_: Any, items: FlatList, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, items, args[0], _checked(context, builder, *args))

    return items.item(items, types.int64), emit


@intrinsic
def _set(_: Any, items: FlatList, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        stored = context.cast(builder, args[2], items.item, items.stored)
        if items.stored != items.item:
            with cgutils.if_unlikely(builder, builder.icmp_signed("!=", builder.sext(stored, args[2].type), args[2])):
                context.call_conv.return_user_exc(builder, OverflowError)
        builder.store(stored, builder.gep(builder.extract_value(args[0], 0), [_checked(context, builder, *args[:2])]))

    return types.none(items, types.int64, items.item), emit


@lower_builtin("getiter", FlatList)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [args[0], cgutils.alloca_once_value(builder, cgutils.intp_t(0))])


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    items, counter = (builder.extract_value(args[0], field) for field in (0, 1))
    index = builder.load(counter)
    result.set_valid(more := builder.icmp_signed("<", index, builder.extract_value(items, 1)))
    with builder.if_then(more):
        result.yield_(_load(context, builder, signature.args[0].items, items, index))
        builder.store(builder.add(index, index.type(1), flags=["nsw"]), counter)


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


@overload(operator.getitem, strict=False)
def _getitem(items: Any, index: Any) -> Any:
    return (lambda items, index: _get(items, index)) if isinstance(items, FlatList) and is_whole(index) else None


@overload(operator.setitem, strict=False)
def _setitem(items: Any, index: Any, value: Any) -> Any:
    is_place = isinstance(items, FlatList) and items.writable and not items.strides and is_whole(index)
    if is_place and (is_whole(value) or value == items.item):
        return lambda items, index, value: _set(items, index, value)
    return None


@overload(len, strict=False)
def _len(items: Any) -> Any:
    return (lambda items: items._length) if isinstance(items, FlatList) else None


@overload(operator.contains, strict=False)
def _contains(items: Any, wanted: Any) -> Any:
    def contains(items: Any, wanted: Any) -> bool:
        for item in items:  # noqa: SIM110 (numba has no generator expressions)
            if item == wanted:
                return True
        return False

    return contains if isinstance(items, FlatList) and not items.strides and isinstance(wanted, types.Number) else None
