"""A request for searches of many boards."""

from typing import Annotated, Any

from pydantic import Field

from gridhunt_plans.options import Form, SearchOptions, Seconds
from gridhunt_plans.request import Name, SearchRequest, Spec, naming
from gridhunt_puzzles.boards.ranges import MAX_BOARDS
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.validation import filled

OPEN_PRIORITY = -10  # so that a search of the open boards only fills gaps


class Campaign(Form):
    """A search for each of its boards or, if it is `open`, one that takes the unproved boards in turn."""

    puzzle: Name | None = None  # null for every solitaire
    boards: Annotated[list[Spec], Field(max_length=MAX_BOARDS, default_factory=list)]  # none: all that have a record
    neighbours: Name | None = None
    open: bool = False
    turn: Seconds = None  # for each of the open boards at a go; by default the scheduler chooses
    options: dict[str, Any] = Field(default={})  # a request's other fields, as far as the user gave them

    def request_for(self, problem: Problem) -> SearchRequest:
        """With a fresh seed, unless the user gave one."""
        usual = {"priority": OPEN_PRIORITY} if self.open else {}
        return filled(SearchRequest, usual | self.options | naming(problem))

    def check(self) -> None:
        """Raises InputError if its fields do not go together."""
        if not self.open:
            if not (self.puzzle and self.boards):
                raise InputError("give a PUZZLE and a BOARD, as in: search sums 8x8")
            return
        if self.options.get("kind", "search") != "search":
            raise InputError("only a record search takes the open boards").about(field="kind")
        for name in ("target", "prefix", "start"):
            if self.options.get(name):
                raise InputError(f"a {name} belongs to one board, not to the open boards").about(field=name)
        shared = {name: value for name, value in self.options.items() if name in SearchOptions.model_fields}
        if filled(SearchOptions, shared).cold:
            raise InputError("the open boards start from their records, so they cannot be cold").about(field="cold")
