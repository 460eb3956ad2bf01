"""Operations that raise where 64 bits would give another answer than Python's, after noting the line in the context.

Each takes `self`, whose first item is the address of the context, and then that line.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from gridhunt_kernels.general.compiler.lists import is_whole


def _overflow_if(context: Any, builder: Any, condition: Any, args: Any) -> None:
    with cgutils.if_unlikely(builder, condition):
        builder.store(args[1], builder.inttoptr(builder.extract_value(args[0], 0), args[1].type.as_pointer()))
        context.call_conv.return_user_exc(builder, OverflowError)


def _exact(operation: Any, instruction: str) -> Any:
    @intrinsic
    def apply(typing: Any, self: Any, line: Any, a: Any, b: Any) -> Any:
        def emit_whole(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pair = getattr(builder, instruction)(*args[2:])
            _overflow_if(context, builder, builder.extract_value(pair, 1), args)
            return builder.extract_value(pair, 0)

        def emit_other(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.get_function(typing.resolve_value_type(operation), usual)(builder, args[2:])

        if is_whole(a) and is_whole(b):
            return types.int64(self, types.int64, types.int64, types.int64), emit_whole
        if types.float64 not in (a, b) and not (isinstance(a, types.List) and operation is operator.mul):
            return None
        usual = typing.resolve_function_type(typing.resolve_value_type(operation), (a, b), {})
        return usual and (usual.return_type(self, types.int64, *usual.args), emit_other)

    return apply


def _within(low: int, high: int, *, floats_too: bool = False) -> Any:
    @intrinsic
    def check(_: Any, self: Any, line: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if is_whole(number) or floats_too:
                compare, value = builder.icmp_signed if is_whole(number) else builder.fcmp_unordered, args[2]
                outside = builder.or_(compare("<", value, value.type(low)), compare(">", value, value.type(high)))
                _overflow_if(context, builder, outside, args)
            return args[2]

        kind = types.int64 if is_whole(number) else number
        return (kind(self, types.int64, kind), emit) if kind in (types.int64, types.float64) else None

    return check


add = _exact(operator.add, "sadd_with_overflow")
subtract = _exact(operator.sub, "ssub_with_overflow")
multiply = _exact(operator.mul, "smul_with_overflow")
small = _within(-(2**61), 2**61, floats_too=True)  # so that it can be negated, divided or made whole
float_exact = _within(-(2**53), 2**53)
shift = _within(0, 62)


def power(self: Any, line: int, base: Any, exponent: Any) -> Any:
    """For compiled code alone."""


@overload(power, strict=False)
def _power(self: Any, line: Any, base: Any, exponent: Any) -> Any:
    def whole(self: Any, line: Any, base: Any, exponent: Any) -> Any:
        result = 1
        for _ in range(shift(self, line, exponent)):
            result = multiply(self, line, result, base)
        return result

    return whole if is_whole(base) and is_whole(exponent) else lambda self, line, base, exponent: base**exponent


@intrinsic
def storable(_: Any, items: Any, value: Any) -> Any:
    """The value, unless a local list would have to round it."""
    is_converted = isinstance(items, types.List) and types.unliteral(value) != items.dtype
    if is_converted and (not is_whole(value) or items.dtype == types.boolean):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, value, args[1])
        return args[1]

    return value(items, value), emit
