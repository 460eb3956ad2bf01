"""A search's options: what each may be, how people write it, and its flag. Commands, Python and HTTP all read these."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Number
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WrapValidator, model_validator

from gridhunt_plans.protocol import DEFAULT_MEMORY
from gridhunt_puzzles.boards import MAX_CELLS, parse_moves
from gridhunt_puzzles.digits import MAX_DIGITS, from_text, to_text
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.moves import WrittenMove

MIN_MEMORY = 32 * 2**20
MAX_MOVES = 3 * MAX_CELLS  # a link or a swap names two cells again

_MAX_FIELDS = 100
_SECONDS = {"": 1, "s": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_BYTES = {f"{letter}{end}": 1024**power for power, letter in enumerate(["", *"kmgt"]) for end in ("", "i", "b", "ib")}
_TIME_ADVICE = "write a positive time such as 30s, 5m, 8h or 2d, or forever"


@dataclass(frozen=True)
class Flag:
    """An option on the command line. One with no `metavar` takes no value, and turns its default round."""

    name: str
    metavar: str | None
    help: str


class Form(BaseModel):
    """What a user or another program fills in."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, fields: object) -> object:
        """Each unknown field would cost an error of its own."""
        if isinstance(fields, dict) and len(fields) > _MAX_FIELDS:
            raise ValueError(f"it has {len(fields):,} fields")
        return fields


def _written(advice: str, read: Callable[[Any], object] = lambda value: value, forms: Any = Any) -> WrapValidator:
    """Reads a value in any of its `forms`. Whatever is wrong with it, the user gets the advice."""

    def validate(value: object, check: Callable[[object], object]) -> object:
        try:
            return check(read(value))
        except (ValueError, TypeError, ArithmeticError):
            raise ValueError(advice) from None

    return WrapValidator(validate) if forms is Any else WrapValidator(validate, json_schema_input_type=forms)


def _amount(value: object, units: dict[str, Any]) -> float:
    """A number, or a number and its unit. What is neither is 0."""
    if isinstance(value, Number):
        return float(str(value))
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}) *([a-z]{0,3})", str(value).strip().lower())
    return float(match[1]) * units.get(match[2], 0) if match else 0


def seconds(duration: str | float | None) -> float | None:
    """None means for ever."""
    if duration is None or duration in ("forever", float("inf")):
        return None
    if not (amount := _amount(duration, _SECONDS)) > 0:
        raise InputError(f"bad time {quoted(str(duration))}: {_TIME_ADVICE}")
    return amount


def _score(value: object) -> str | None:
    if isinstance(value, str):
        is_grouped = len(value) <= MAX_DIGITS and re.fullmatch(r"-?[0-9]{1,3}([,_\s][0-9]{3})+", value.strip())
        return to_text(from_text(re.sub(r"[,_\s]", "", value) if is_grouped else value.strip()))
    if value is None:
        return None
    number = Decimal(value if type(value) is int else str(value))  # the float 1e23 is meant as it is written
    if number != number.to_integral_value() or number.adjusted() >= MAX_DIGITS:
        raise ValueError
    return to_text(int(number))


Cells = Annotated[list[WrittenMove], Field(max_length=MAX_MOVES)]
Moves = Annotated[
    Cells,
    _written(
        f'write at most {MAX_MOVES:,} cells as row,column, as in "0,0 0,2 1,1"',
        lambda moves: parse_moves(moves) if isinstance(moves, str) else moves,
        Cells | str,
    ),
]
Seconds = Annotated[Annotated[float, Field(gt=0, le=1e10)] | None, _written(_TIME_ADVICE, seconds, float | str | None)]
Count = Annotated[int, Field(ge=0, lt=2**63), _written("write a whole number from 0, of at most 18 digits")]


class SearchOptions(Form):
    """Those that every kind of request has."""

    time: Annotated[Seconds, Flag("--time", "30s|8h|forever", "When to stop, compilation left out.")] = None
    method: Annotated[
        Literal["auto", "beam", "anneal"],
        _written("choose auto, beam or anneal"),
        Flag("--method", "auto|beam|anneal", "auto, the default, combines the other two."),
    ] = "auto"
    target: Annotated[
        str | None,
        _written("write a whole number with all its digits, such as 1000000", _score, str | int | None),
        Flag("--target", "SCORE", "Stop at a game this good."),
    ] = None
    seed: Annotated[
        Count, Field(default_factory=lambda: secrets.randbelow(10**9)), Flag("--seed", "N", "Default: a fresh one.")
    ]
    cold: Annotated[bool, Flag("--cold", None, "Start from no shipped or stored game, score or table.")] = False
    warm_start: Annotated[bool, Flag("--no-warm-start", None, "Give the exact search no game to begin with.")] = True
    memory: Annotated[
        int,
        Field(ge=MIN_MEMORY, lt=2**50),
        _written(
            f"write a size such as 500MB or 2GB, of at least {MIN_MEMORY >> 20}MB",
            lambda size: int(_amount(size, _BYTES)),
            int | str,
        ),
        Flag("--memory", "SIZE", "One worker's budget. Default: 2GB."),
    ] = DEFAULT_MEMORY
    priority: Annotated[
        int,
        Field(ge=-(10**6), le=10**6),
        _written("write a whole number between -1000000 and 1000000"),
        Flag("--priority", "N", "Of several searches, the highest runs first. Default: 0, or -10 with --open."),
    ] = 0
