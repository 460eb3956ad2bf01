"""A hash of what numba compiles into a kernel, from whichever package it comes.

numba freezes the global values that compiled code names. So each module that holds compiled code counts with its source
and with the values of the constants that it names, and any other module counts only through those values.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, EnumType
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
from numba import types

Namespace = Mapping[str, object]  # a module's globals

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "llvmlite"}  # their versions are in the cache folder's name


def fingerprint(function: Callable[..., object], arguments: Iterable[types.Type]) -> str:
    """The modules that define the arguments' named tuples count too, since overloads are chosen by those types."""
    pending = [function.__globals__, *_modules_of(arguments)]
    found: dict[int, str] = {}
    while pending:
        if id(module := pending.pop()) not in found:
            found[id(module)] = source(module.get("__file__")) + repr(_named_values(module, pending.append))
    return hashlib.sha256(repr(sorted(found.values())).encode()).hexdigest()


@cache
def source(file: object) -> str:
    """Its text when it was first asked for, so that a later edit is not taken for the code that is running."""
    return Path(str(file)).read_text("latin-1") if Path(str(file)).is_file() else ""


def _modules_of(arguments: Iterable[types.Type]) -> Iterator[Namespace]:
    for argument in arguments:
        if isinstance(argument, types.BaseTuple):
            yield from _modules_of(argument.types)
        if isinstance(argument, types.BaseNamedTuple) and argument.instance_class.__module__ in sys.modules:
            yield vars(sys.modules[argument.instance_class.__module__])


def _is_library(module: Namespace) -> bool:
    return str(module.get("__name__")).partition(".")[0] in _LIBRARIES


def _may_overload(module: Namespace) -> bool:
    return not _is_library(module) and bool(re.search(r"(?m)^(from|import) numba\b", source(module.get("__file__"))))


def _named_values(module: Namespace, follow: Callable[[Namespace], None]) -> object:
    """Describes the values that its source names, and passes the modules of its callees to `follow`."""
    names, entered = set(re.findall(r"\w+", source(module.get("__file__")))), set[int]()

    def values(module: Namespace) -> object:
        if _is_library(module) or id(module) in entered:
            return []
        entered.add(id(module))
        return [(name, describe(module[name])) for name in sorted(names.intersection(module))]

    def describe(value: object) -> object:
        match value:
            case int() | float() | complex() | str() | bytes() | Enum() | np.generic() | np.dtype() | types.Type():
                return repr(value)
            case np.ndarray():
                return repr(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
            case tuple() | EnumType():
                return getattr(value, "_fields", None), [describe(item) for item in value]
            case type():
                defaults = tuple(getattr(value, "_field_defaults", {}).items())
                return value.__name__, getattr(value, "_fields", None), describe(defaults)
            case ModuleType():
                return values(vars(value))
            case FunctionType() if _may_overload(value.__globals__):
                follow(value.__globals__)
            case _ if callable(value) and type(value).__module__.startswith("numba."):  # compiled, or an intrinsic
                follow(getattr(inspect.unwrap(value), "__globals__", module))
        return None

    return values(module)
