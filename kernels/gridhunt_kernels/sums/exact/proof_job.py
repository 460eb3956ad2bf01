"""A job of a proof: settles as much of its scope as it has room for, and gives the rest to other jobs."""

from collections.abc import Iterator

from gridhunt_families.sums.proof.scopes import Cut, Scope
from gridhunt_families.sums.proof.terms import FORMS, Peaks, Question
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.sums.exact.cuts import confine, decoded, divide
from gridhunt_kernels.sums.exact.records import BANKS, TOLERANCE
from gridhunt_kernels.sums.exact.sweep import Sweep, capacity_within
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_puzzles.boards import Board, Order

JOB_WIDTH = 2_000_000  # a wider layer makes too long a job
LEAST_PART = 60_000  # states to come. Fewer do not repay a job's messages, unless many workers wait for this job
_EARLY_STEP = 0.08  # of a step's work. After this much a layer's end is a step's end, since a cut there wastes nothing


class ProofJob:
    def __init__(self, task: Task[Question, Scope]) -> None:
        self._problem, self._question, self._scope = task.problem, task.args, task.scope
        self._bound = task.args.threshold if task.claim is None else task.claim
        self._lengths = _lengths_in(task.args.lengths, task.scope.cuts)
        self._sweep = Sweep(task.problem.board, task.args, capacity_within(task.memory, 3 * JOB_WIDTH), self._lengths)
        self._rest: list[Part] = []
        self._share = 1.0  # of the job's scope that is not in `_rest`
        self._nodes_before = 0  # the last split
        self._games: list[Order] = []
        self._finished = False
        self.hear(self._bound)

    def hear(self, score: int) -> None:
        if self._question.form:
            self._bound = max(self._bound, score)
            self._sweep.want(self._bound + 1)

    def run(self) -> Iterator[None]:
        sweep, layer = self._sweep, self._scope.layer
        if layer and layer.depth < sweep.lengths[-1]:
            yield from sweep.rebuild(layer.depth, layer.states, decoded(layer))
        while sweep.running and self._lengths:
            if self._too_wide():
                yield  # for a call of `split`
                if self._too_wide():
                    self._hand_back_half()
            yield from sweep.deepen()
            if not sweep.overflowed:
                confine(sweep, self._scope.cuts)
                yield from sweep.end_step(_EARLY_STEP)
        if self._question.form is None:
            self._bound = sweep.scale(self._bound)
        elif sweep.width and self._lengths:
            self._take_best_game(FORMS[self._question.form])
        self._finished = True

    def outcome(self) -> Outcome:
        nodes = self._sweep.nodes
        if self._finished:
            return Outcome(self._games, nodes, self._bound, Scope(cuts=self._scope.cuts), self._rest, self._peaks())
        rest = [Part(self._scope, self._share), *self._rest]
        return Outcome(nodes=nodes, rest=rest, progress=self._share * self._progress(), wants_split=self._too_wide())

    def split(self, parts: int) -> Outcome | None:
        sweep = self._sweep
        # Every cut loses rivals, so no part is cut to wait as a spare.
        parts = min(max(2, parts - 1), int(self._nodes_left() / LEAST_PART * min(max(1, parts / 3), 10)))
        if self._too_wide():
            parts = max(parts, 2)
        elif sweep.layer_done > (1 - sweep.layer_done) * (parts - 1):
            return None  # beginning the layer again would waste more than the idle workers' wait for its end
        if parts < 2 or not (rest := self._divide(parts)):
            return None
        rest, self._rest, self._share = [*rest, *self._rest], [], 1.0
        return Outcome(nodes=sweep.nodes, rest=rest)

    def _divide(self, parts: int, *, with_layers: bool = True) -> list[Part]:
        """Goes on with the first part."""
        if not (self._sweep.running and self._sweep.depth):
            return []
        left, cuts = self._share * (1 - self._progress()), self._scope.cuts
        pieces = divide(self._sweep, parts, by_width=self._too_wide())
        if pieces:
            self._scope, self._nodes_before = Scope(cuts=(*cuts, pieces[0][0])), self._sweep.nodes
        return [
            Part(Scope(cuts=(*cuts, cut), layer=layer if with_layers else None), left * share)
            for cut, share, layer in pieces
        ]

    def _hand_back_half(self) -> None:
        """With nobody to take its states now, the other half must start from the empty board."""
        if parts := self._divide(2, with_layers=False):
            self._share = parts[0].share
            self._rest += parts[1:]
        elif self._sweep.overflowed:
            raise MemoryError("the states with one set of empty cells do not fit: give the workers more --memory")

    def _too_wide(self) -> bool:
        sweep = self._sweep
        crowded = sweep.width > JOB_WIDTH or sweep.width * sweep.growth * 1.1 > sweep.capacity
        return sweep.overflowed or (crowded and not sweep.layer_done)

    def _nodes_left(self) -> float:
        """A guess. A board search's layers grow ever more slowly and then shrink, and a table search's stay level."""
        sweep = self._sweep
        moves_left, growth = sweep.lengths[-1] - sweep.depth, min(max(sweep.growth, 1), 2)
        layers = 0.3 * moves_left * growth ** (sweep.lengths[-1] / 12) if self._question.form else 0.7 * moves_left
        return 0.7 * sweep.width * (max(layers, 1) - sweep.layer_done) if sweep.depth else 1

    def _progress(self) -> float:
        done = self._sweep.nodes - self._nodes_before
        return done / (done + self._nodes_left() + 1)

    def _peaks(self) -> Peaks | None:
        whole_block = self._question.form is None and self._lengths == self._question.lengths
        return Peaks(self._sweep.peaks()) if whole_block else None

    def _take_best_game(self, rules: SumsRules) -> None:
        """The last layer holds finished games. Those that rounding cannot tell apart are scored exactly."""
        board, scores = self._problem.board, self._sweep.field("outflow")
        finalists = self._sweep.field("moves")[scores >= scores.max() * (1 - 2 * TOLERANCE), : board.size]
        orders = [forward_order(board, rules, moves) for moves in finalists.tolist()]
        score, order = max((rules.score(board, order, rules.play(board, order)), order) for order in orders)
        if score > self._bound:
            self._bound = score
            if rules.first_cell_starts or not self._problem.rules_as(SumsRules).first_cell_starts:
                self._games.append(order)


def _lengths_in(lengths: range, scope: tuple[Cut, ...]) -> range:
    for cut in scope:
        if cut.depth == 0:
            lengths = range(max(lengths.start, cut.low), min(lengths.stop, cut.high))
    return lengths


def forward_order(board: Board, rules: SumsRules, moves: list[int]) -> Order:
    """With one seed the search plays forwards. Otherwise the sinks are the isolated cells, and open the game."""
    cells = [move % BANKS for move in moves]
    if rules.first_cell_starts:
        return tuple(cells)
    weights: dict[int, int] = {}
    for cell in cells:
        weights[cell] = sum(weights.get(other, 0) for other in board.adjacency[cell]) or 1
    sinks = sorted((move - BANKS for move in moves if move >= BANKS), key=weights.__getitem__, reverse=True)
    return (*sinks, *(move for move in reversed(moves) if move < BANKS))
