"""A job of a proof: it settles as much of its scope as it has room for, and cuts off the rest for other jobs."""

import base64
import zlib
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gridhunt_families.sums.proof.terms import FORMS, KEY_END, Cut, Layer, Peaks, Question, Scope
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.jit import Array
from gridhunt_kernels.sums.exact.records import BANKS, TOLERANCE
from gridhunt_kernels.sums.exact.sampling import descendants
from gridhunt_kernels.sums.exact.sweep import Sweep, capacity_within
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_puzzles.boards import Board, Order

RIVAL_LAYERS = 8
RIVAL_WIDTH = 5_000
MOST_LAYER_BYTES = 3_000_000  # in one report
_KEYS_SAMPLED = 20_000
_WIDE_POWER = 1.5  # of a part's prospects, for its work: fitted to the parts of 8x9 when its layers are kept narrow
_SAMPLE_SHARE = 0.01  # of one part's states, which may be spent on sampling all the parts
_LEAST_SAMPLE, _MOST_SAMPLE = 200, 1500  # states in a layer
_INSIDE, _OUTSIDE = 0, 1  # as origins, so that a state outside the scope never stands in for an equal one inside


def _reach(words: Array, key: int) -> Array:
    if key == KEY_END:
        return np.zeros(len(words), bool)
    high, low = map(np.uint64, divmod(key, 2**64))
    return (words[:, 1] > high) | ((words[:, 1] == high) & (words[:, 0] >= low))


def _passes(words: Array, cut: Cut) -> Array:
    return _reach(words, cut.low) & ~_reach(words, cut.high)


def confine(sweep: Sweep, scope: tuple[Cut, ...]) -> None:
    """Drops the states outside the scope, but for those with the highest bounds, which stay a while as rivals."""
    if not any(cut.depth and cut.depth <= sweep.depth <= cut.depth + RIVAL_LAYERS for cut in scope):
        return
    origins = sweep.field("origin")
    for cut in scope:
        if cut.depth == sweep.depth:
            origins[~_passes(sweep.field("key"), cut)] = _OUTSIDE
    kept = origins == _INSIDE
    if kept.all():
        return
    sweep.set_origins(origins)
    if kept.any() and any(cut.depth <= sweep.depth < cut.depth + RIVAL_LAYERS for cut in scope):
        outside = np.flatnonzero(~kept)
        count = min(RIVAL_WIDTH, np.count_nonzero(kept) // 3)
        kept[outside[np.argsort(-sweep.field("bound")[outside])[:count]]] = True
    sweep.keep(kept)


def divide(sweep: Sweep, pieces: int, nodes_left: float, *, by_width: bool) -> list[tuple[Cut, float, Layer | None]]:
    """Cuts the layer into at most this many ranges of keys, each with its share of the work, or into none.

    They are about equal in work or in width. The sweep keeps the first.
    The others come with their states, and are made smaller if those are too many to send.
    """
    inside = np.flatnonzero(sweep.field("origin") == _INSIDE)
    words, work = sweep.field("key")[inside], sweep.prospects()[inside]
    given, sizes = 1 - 1 / pieces, np.ones(len(work)) if by_width else work
    while len(cuts := _cuts(sweep.depth, words, sizes, np.linspace(1 - given, 1, pieces)[:-1])) > 1:
        members = [np.flatnonzero(_passes(words, cut)) for cut in cuts]
        layers = [_layer_of(sweep.moves(inside[states])) for states in members[1:]]
        size = sum(len(layer.coded) for layer in layers)
        if size > MOST_LAYER_BYTES and given > 0.01:
            given *= 0.9 * MOST_LAYER_BYTES / size
            continue
        sample = int(_SAMPLE_SHARE * nodes_left / len(cuts) ** 2 / (sweep.lengths[-1] - sweep.depth))
        if sample >= _LEAST_SAMPLE:  # a long proof is cut dozens of times in a row, and a guess's bias would compound
            costs = descendants(sweep, [inside[states] for states in members], min(sample, _MOST_SAMPLE))
        else:
            costs = np.array([work[states].sum() for states in members]) ** (_WIDE_POWER if by_width else 1)
        sweep.keep(inside[members[0]])
        return list(zip(cuts, (costs / costs.sum()).tolist(), [None, *layers], strict=True))
    return []


def _cuts(depth: int, words: Array, work: Array, below: Array) -> list[Cut]:
    """Ranges that tile the keys, none of them empty, with about these shares of the work below their limits."""
    stride = len(work) // _KEYS_SAMPLED + 1
    words, work = words[::stride], work[::stride]
    order = np.lexsort(words.T)
    firsts = 1 + np.flatnonzero(np.diff(words[order], axis=0).any(axis=1))
    if not len(firsts):
        return []
    nearest = np.searchsorted(work[order].cumsum()[firsts - 1], below * work.sum()).clip(max=len(firsts) - 1)
    limits = [low + (high << 64) for low, high in words[order[firsts[np.unique(nearest)]]].tolist()]
    return [Cut(depth, *ends) for ends in pairwise([0, *limits, KEY_END])]


def _layer_of(moves: Array) -> Layer:
    """Codes the states' moves as the kernel's `follow` reads them."""
    states, depth = moves.shape
    padded = np.zeros((states, -(-depth // 8) * 8), np.uint8)
    padded[:, :depth] = moves
    moves = moves[np.lexsort(padded.view(">u8").astype(np.uint64).T[::-1])]
    shared = np.zeros((states, 1), np.uint8)
    shared[1:, 0] = (moves[1:] != moves[:-1]).argmax(axis=1)
    coded = np.hstack([shared, moves])[np.hstack([np.ones((states, 1), bool), np.arange(depth) >= shared])]
    return Layer(depth=depth, states=states, coded=base64.b64encode(zlib.compress(coded.tobytes(), 2)).decode())


def decoded(layer: Layer) -> Array:
    most = layer.states * (layer.depth + 1)
    inflater = zlib.decompressobj()
    coded = inflater.decompress(base64.b64decode(layer.coded), most + 1)
    if not inflater.eof:
        raise ValueError("the states that were handed over are cut short, or too many")
    return np.frombuffer(coded, np.uint8)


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
        pieces = divide(self._sweep, parts, self._nodes_left(), by_width=self._too_wide())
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
        """A guess. A board search's layers grow ever more slowly, and then shrink: on a larger board, later and less.

        A table search's stay level.
        """
        sweep, moves = self._sweep, self._sweep.lengths[-1]
        level = max(moves, 50) / 175 * min(max(sweep.growth, 1), 2) ** (1 + moves / 18) if self._question.form else 0.7
        layers = level * (moves - sweep.depth)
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
