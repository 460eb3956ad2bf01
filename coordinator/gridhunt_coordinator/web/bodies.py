"""What may be posted. No field names a file: a shape or a graph is written inline."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import ConfigDict, Field, RootModel, WrapValidator, field_validator

from gridhunt_coordinator.schemas.views import Credit, Line, instant, now
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.options import Cells, Count, Form
from gridhunt_plans.request import SearchRequest, Spec
from gridhunt_puzzles.errors import InputError, printable
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.text_files import MAX_BYTES


class _Posted(Form):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a body whose schema is not built yet


def _launching(fields: Any, as_request: Callable[[Any], SearchRequest]) -> SearchRequest | Campaign:
    """`"open": true` needs no board, and takes the puzzle if one is named."""
    if not isinstance(fields, dict) or fields.get("open") not in (None, False, True):
        return as_request(fields)
    if not (options := dict(fields)).pop("open", None):
        return as_request(options)
    named = {name: options.pop(name, None) or None for name in ("puzzle", "neighbours")}
    options.pop("board", None)
    return Campaign.model_validate({**named, "open": True, "options": options})


class Launching(RootModel[Annotated[SearchRequest, WrapValidator(_launching)]]):
    """A search to start. `time` may be written as "30s", moves as "0,0 0,2", and `board` and `target` as numbers."""


class ManyBoards(Campaign, _Posted):
    """A search for each of several boards, or one that takes the unproved boards in turn."""


class Typed(_Posted):
    """A game, as `order` or as `text`: anything that `gridhunt verify` reads."""

    puzzle: Line
    board: Spec | None = None
    neighbours: Line | None = None
    order: Cells | None = None
    text: Annotated[str, Field(max_length=MAX_BYTES)] | None = None

    def game(self) -> Game:
        if self.text is not None and self.order is None:
            return read_game(self.puzzle, self.text, self.board, self.neighbours, brief=True)
        if self.order is None or self.board is None or self.text is not None:
            raise InputError("give the game either as text, or as an order with its board")
        problem = Problem.parse(self.puzzle, self.board, self.neighbours)
        return problem.replay(problem.board.order_of(self.order))


class ClaimedCredit(_Posted, Credit):
    """Where the sender says that a game came from. Only its form can be checked."""

    search: Annotated[Line, Field(pattern=r"^[\w-]+$")] | None = None
    job: Count | None = None
    seed: Count | None = None

    @field_validator("finder", "origin")
    @classmethod
    def _one_line(cls, text: str | None) -> str | None:
        if text and printable(text) != text:
            raise ValueError("write one line of printable characters")
        return text or None

    @field_validator("found_at")
    @classmethod
    def _a_time(cls, text: str | None) -> str:
        if (time := instant(now() if text is None else text)) is None:
            raise ValueError("write a time such as 2026-01-31T12:00:00+00:00")
        return time.isoformat(timespec="seconds")

    def completed(self) -> Credit:
        return Credit(**{**dict(self), "found_at": self.found_at or now(), "origin": self.origin or "submitted"})


class Offer(Typed):
    """A game to store if it is a record."""

    credit: ClaimedCredit = ClaimedCredit()
