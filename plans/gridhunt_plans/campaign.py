"""A request for searches of many boards."""

from typing import Annotated, Any

from pydantic import Field

from gridhunt_plans.options import Form, SearchOptions, Seconds
from gridhunt_plans.request import Name, SearchRequest, Spec, naming, request_of
from gridhunt_puzzles.boards.ranges import MAX_BOARDS
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.validation import naming_the_field

OPEN_PRIORITY = -10  # so that a search of the open boards only fills gaps
_NOT_OPEN = {
    "kind": "only a record search takes boards in turn",
    "cold": "a cold search ignores the records",
    "target": "a target belongs to one board",
    "prefix": "an opening belongs to one board",
    "start": "a game to improve belongs to one board",
}


class Campaign(Form):
    """A search for each of its boards or, if it is `open`, one that takes the unproved boards in turn."""

    puzzle: Name | None = None  # null for every solitaire
    boards: Annotated[list[Spec], Field(max_length=MAX_BOARDS, default_factory=list)]  # none: all that have a record
    neighbours: Name | None = None
    open: bool = False
    turn: Seconds = None  # for each of the open boards at a go; by default the scheduler chooses
    options: dict[str, Any] = Field(default={})  # a request's other fields, as far as the user gave them

    @property
    def problems(self) -> list[Problem]:
        """Those that it names."""
        return [Problem.parse(self.puzzle or "", board, self.neighbours) for board in self.boards]

    def request_for(self, problem: Problem) -> SearchRequest:
        """With a fresh seed, unless the user gave one."""
        usual = {"priority": OPEN_PRIORITY} if self.open else {}
        return request_of(**usual | self.options | naming(problem))

    def check(self) -> None:
        """Raises InputError if its fields do not go together."""
        if not self.open:
            return  # each of its requests is checked as it is launched
        given = {name: value for name, value in self.options.items() if value and (name, value) != ("kind", "search")}
        if field := next((name for name in given if name in _NOT_OPEN), None):
            raise InputError(f"{_NOT_OPEN[field]}: leave it out for the open boards").about(field=field)
        with naming_the_field():
            SearchOptions.model_validate(given)
