"""What the calls of the Python API share: a search's options, and the check of their arguments."""

import inspect
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from typing import Any, ParamSpec, SupportsFloat, SupportsIndex, TypeVar, get_args, get_origin

from gridhunt_plans.request import KINDS
from gridhunt_puzzles.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")

_CLASSES = {SupportsIndex: Integral, SupportsFloat: Real}  # an array has the protocols' methods too
_WORDS = {"str": "text", "Integral": "a whole number", "Real": "a number", "PathLike": "a path", "Iterable": "rows"}
_WORDS |= {"bool": "True or False", "NoneType": "None", "type": "a plug-in's class", "tuple": "(class, parameter)"}


def _shared(
    *, neighbours: str | None = None, workers: SupportsIndex | None = None, coordinator: str | None = None
) -> None:
    """What every call that searches takes."""


def with_options(kind: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Spells out a call's `**options`, so that `help` shows them and any other is refused."""

    def spelt_out(call: Callable[P, R]) -> Callable[P, R]:
        signature, fields = inspect.signature(call), KINDS[kind].model_fields
        *own, _ = signature.parameters.values()
        own += inspect.signature(_shared).parameters.values()
        defaults = {
            name: None if fields[name].default_factory else fields[name].default for name in KINDS[kind].flags()
        }
        options = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults.items()
            if name not in signature.parameters
        ]
        vars(call)["__signature__"] = signature.replace(parameters=own + options)
        return call

    return spelt_out


def checked(call: Callable[P, R]) -> Callable[P, R]:
    @wraps(call)
    def checking(*arguments: P.args, **named: P.kwargs) -> R:
        check_arguments(call, *arguments, **named)
        return call(*arguments, **named)

    return checking


def check_arguments(call: Callable[..., object], /, *arguments: Any, **named: Any) -> None:
    """Raises InputError for one that is missing, unknown, or not of its annotated type. Requests check their own."""
    signature = inspect.signature(call)
    try:
        bound = signature.bind(*arguments, **named)
    except TypeError as error:
        raise InputError(f"{call.__name__}: {error}") from None
    for name, value in bound.arguments.items():
        annotation = signature.parameters[name].annotation
        kinds = tuple(get_origin(kind) or _CLASSES.get(kind, kind) for kind in get_args(annotation) or [annotation])
        if annotation not in (Any, inspect.Parameter.empty) and not isinstance(value, kinds):
            wanted = " or ".join(_WORDS[kind.__name__] for kind in kinds)
            raise InputError(f"bad {name}: give {wanted}, not {type(value).__name__}")
        if Integral in kinds and isinstance(value, int) and value.bit_length() > 64:
            raise InputError(f"bad {name}: it is too large")
