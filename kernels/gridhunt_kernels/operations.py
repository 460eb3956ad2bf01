"""Lets one compiled search serve several kinds of state, each a named tuple of arrays."""

from collections.abc import Callable
from functools import singledispatch
from typing import TYPE_CHECKING, TypeVar

from numba.extending import overload

if TYPE_CHECKING:
    from functools import _SingleDispatchCallable

T = TypeVar("T")

_INLINED = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def operation(default: Callable[..., T]) -> "_SingleDispatchCallable[T]":
    """Like `singledispatch`, for compiled code: the version is chosen, and inlined, when its caller is compiled."""
    versions = singledispatch(default)
    overload(versions, jit_options=_INLINED, strict=False)(lambda state, *_: versions.dispatch(state.instance_class))
    return versions
