"""The state of a proof."""

from pydantic import BaseModel

from gridhunt_families.sums.proof.tables import Work
from gridhunt_families.sums.proof.terms import Whole


class Memo(BaseModel):
    tables: list[Work]
    form: str  # two seeds are bounded by `sums` for as long as that bound can be met
    bound: Whole
    evidence: list[str] = []
    building: bool = True  # some table is not yet proved
    reusable: bool = True  # a stored board goal will do
    searches: int = 0  # of the board, each with a lower threshold
    threshold: Whole = 0  # of the latest
    unproved: tuple[Whole, int] | None = None  # the bound and states of the latest, while its tables are only claimed

    # For guesses at cost
    search_nodes: int | None = None  # of the latest board search with the present tables
    table_nodes: int = 0
    nodes: int = 0

    @property
    def board_goal(self) -> str:
        return f"board.{self.searches}"

    def offer(self, bound: int, evidence: list[str]) -> None:
        if bound < self.bound:
            self.bound, self.evidence = bound, list(evidence)
