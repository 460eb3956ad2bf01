"""The goals that build one table: a draft by a single job, its check, and then tighter tables block by block."""

from dataclasses import asdict, dataclass, field

from gridhunt_plans.protocol import Closed, Goal, Json, Part
from gridhunt_plans.sums_proof.ladder import Footing, Ladder, blocks
from gridhunt_plans.sums_proof.terms import KEY_END, SOLVER, Cut, Question, Table, scope_text
from gridhunt_puzzles.boards import Board

HEAD = 6  # the entries that a draft gets right, so that tighter tables keep them
_JOB_NODES = 10_000_000
_LEAST_JOB_NODES = 200_000


def root_part(nodes: int, slots: int, label: str) -> Part:
    """A whole space of about this many states, with the number of jobs that it should become."""
    jobs = max(nodes // _JOB_NODES, min(nodes // _LEAST_JOB_NODES, 2 * slots) if slots > 1 else 1)
    return Part({"fan": jobs, "cuts": ""} if jobs > 1 else "", label=label)


def draft_goal(name: str, table: Table, budget: int) -> Goal:
    args = {"draft": table.head(0).json(), "budget": budget}
    return Goal(name, SOLVER, args, [Part(label="draft table")], reusable=True)


@dataclass
class TableWork:
    """Part of a plan's memo. It has at most one goal open."""

    name: str
    table: Json  # as far as it is proved
    draft: Json = None
    backing: list[str] = field(default_factory=list)  # the goals that prove it; the first proves its head
    budget: int = 0  # 0 until the draft has been checked
    footing: Json = None  # of the ladder that asked the open goal
    asked: int = 0

    @classmethod
    def read(cls, stored: Json) -> "TableWork":
        """A memo with a `rise` has no footing, so the claims of its open goal are unknown, and it is asked again."""
        return cls(**{name: value for name, value in stored.items() if name != "rise"})

    @property
    def open_goal(self) -> str:
        return f"{self.name}.{self.asked}"

    def finished(self, board: Board) -> bool:
        return len(self.table["entries"]) == board.size

    def begin_again(self, budget: int, board: Board) -> None:
        self.table, self.backing, self.budget = self._proved(board).head(HEAD).json(), self.backing[:1], budget
        self.footing = None

    def next_goal(self, board: Board, draft_budget: int, slots: int) -> Goal:
        self.asked += 1
        if self.draft is None:
            return draft_goal(self.open_goal, self._proved(board), draft_budget)
        question = self._question(board)
        lengths = question.lengths
        if self.budget:
            self.footing = asdict(self._ladder(board).footing)
            parts = [root_part(self.budget, slots, f"table {lengths[0]}-{lengths[-1]}")]
        else:
            starts = [block[0] for block in blocks(lengths[0], lengths[-1])]
            cuts = [Cut(0, low, high) for low, high in zip([0, *starts[1:]], [*starts[1:], KEY_END], strict=True)]
            parts = [Part(scope_text((cut,)), 1 / len(cuts), "draft table") for cut in cuts]
        return Goal(self.open_goal, SOLVER, question.json(), parts, exact=True, reusable=True)

    def take(self, closed: Closed, board: Board) -> None:
        if self.draft is None:
            (self.draft,) = closed.data
            return
        assert closed.bound is not None
        if self.budget and self.footing is None:
            return
        if self.budget:
            ladder = self._ladder(board).after(closed.bound, closed.nodes, [list(map(int, job)) for job in closed.data])
            table, self.footing = ladder.table, asdict(ladder.footing)
        else:
            table = self._question(board).proved_table(closed.bound, board)
        if len(table.entries) > len(self.table["entries"]):
            self.table = table.json()
            self.backing.append(self.open_goal)

    def _proved(self, board: Board) -> Table:
        return Table.read(self.table, board)

    def _ladder(self, board: Board) -> Ladder:
        return Ladder(board, self._proved(board), self.budget, Footing(**self.footing or {}))

    def _question(self, board: Board) -> Question:
        if self.budget:
            return self._ladder(board).question()
        proved, draft = self._proved(board), Table.read(self.draft, board)
        known = len(proved.entries)
        return Question((proved.extended(draft.entries[known : None if known else HEAD], board),), first=known + 1)
