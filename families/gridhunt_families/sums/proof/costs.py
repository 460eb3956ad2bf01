"""Guesses at what a proof costs: to choose its thresholds and tables, and for an estimate. None bears on soundness."""

import statistics
from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel, TypeAdapter

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.memo import Memo
from gridhunt_families.sums.proof.tables import GuessedWork, TableWork, Work, table_works
from gridhunt_families.sums.proof.terms import SOLVER, Question, Sample, check_size, formula_bound
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, SearchArgs, Situation
from gridhunt_plans.request import SearchRequest

_STEEPNESS = 12  # a board search's cost grows about as this power of the threshold's reciprocal
_SEARCH_GROWTH = 6  # in cost, from one threshold to the next
_STAGE_GROWTH = 6  # in the tables' budget
_NODES_A_SECOND = 500_000
_MOST_HEAD_START = 5_000_000  # states of a board search, while the other workers check its tables
_MOST_SLACK = 2.6  # a guessed table's bound over the optimum. A game that is further from it is not nearly the best

# While a user would wait long for the last search, a far cheaper one gives a bound first.
_BOUND_RATIO = 1.35  # over the best game
_LONG_WAIT = 30_000_000  # states for each worker


class Costs:
    """They are counted in states."""

    def __init__(self, request: SearchRequest) -> None:
        self._problem, self._board = request.problem, request.problem.board
        self._staged = tuning.goes_by_stages(self._board)
        self.warm_up_nodes = request.warm_start * tuning.warm_up(self._board) * _NODES_A_SECOND

    def tighten_draft(self, work: Work) -> None:
        """Begins a finished draft again as a tighter table, unless a board search should first show the need."""
        if isinstance(work, TableWork) and not (work.budget or self._staged) and self._may_tighten(work):
            work.begin_again(tuning.first_budget(self._board))

    def tighten_tables(self, state: Memo, best: int) -> None:
        """Once a threshold costs as much as the tables did, if the last one would cost far more than new tables."""
        nodes = state.search_nodes or 0
        far = nodes * (state.bound / max(best, 1)) ** _STEEPNESS > 2 * _STAGE_GROWTH * state.table_nodes
        for work in state.tables if self._staged and far and nodes > state.table_nodes else ():
            if isinstance(work, TableWork) and self._may_tighten(work):
                state.building, state.search_nodes, state.table_nodes = True, None, 0
                work.begin_again(work.budget * _STAGE_GROWTH or tuning.first_budget(self._board))

    def _may_tighten(self, work: TableWork) -> bool:
        return 2 * (work.budget or tuning.draft_budget(self._board)) < tuning.balanced_budget(self._board)

    def next_search(self, state: Memo, bound: int, best: int, slots: int) -> tuple[int, float] | None:
        """Its threshold and cost, given the bound of the tables as claimed. None if it should wait for their proof."""
        if isinstance(state.tables[0], GuessedWork) and bound < best * _MOST_SLACK:
            threshold, nodes = self._threshold_from_best(bound, best, slots)
        elif state.building:
            return None
        else:
            threshold, nodes = self._threshold_from_bound(state, best)
        return threshold, self._last_search_nodes(state, best) if threshold == best else nodes

    def search_goes_first(self, table_nodes: float, slots: int) -> bool:
        """The deeper a search is when it is first cut, the less its parts repeat. But a false claim wastes it."""
        return table_nodes < _MOST_HEAD_START * (slots - 1)

    def _threshold_from_best(self, bound: int, best: int, slots: int) -> tuple[int, float]:
        """The next threshold when the best game is nearly optimal, and a guess at its cost."""
        last = tuning.last_search_nodes(self._problem)
        if last > _LONG_WAIT * slots and best * _BOUND_RATIO * 1.1 < bound:
            return int(best * _BOUND_RATIO), last / _BOUND_RATIO**_STEEPNESS
        return best, last

    def _threshold_from_bound(self, state: Memo, best: int) -> tuple[int, float]:
        """The next threshold when the cost is unknown, and a guess at that. Each one that no game beats is a bound."""
        bound, nodes = state.bound, state.search_nodes or 0
        if best and not self._staged and (nodes * 100 > state.table_nodes or self._board.size < 56):
            return best, 0
        growth = max(_SEARCH_GROWTH, min(100, (state.table_nodes + 10_000) / 100 / max(nodes, 1)))
        step = 0.9 if state.search_nodes is None else growth ** (-1 / _STEEPNESS)
        threshold = min(bound - 1, int(bound * step))
        if state.search_nodes is None:  # the tables are new
            return max(threshold, best), state.table_nodes // 2
        return (best, 0) if threshold * step**0.7 < best else (threshold, nodes * growth)

    def _last_search_nodes(self, state: Memo, best: int) -> float:
        """A guess: from the latest search if that was near enough to tell, or else from the board's size."""
        if state.search_nodes and state.bound < 1.3 * best:
            return float(state.search_nodes * (state.bound / best) ** _STEEPNESS)
        return tuning.last_search_nodes(self._problem)

    def nodes_left(self, state: Memo, best: int) -> float:
        board_nodes = 0 if state.unproved and state.unproved[0] <= best else self._last_search_nodes(state, best)
        table_nodes = sum(work.blocks_left(self._board) * work.block_nodes(self._board) for work in state.tables)
        return board_nodes + table_nodes + 1


_LEAST_SAMPLES = 4
_WIDTH = 25_000  # states in a sample's layer
_SAMPLES, _GAME = "random parts", "first game"

# Corrections, fitted on 7x7 and 8x8. Each is a power of a ratio.
_DEARER_STATES, _MOST_DEARER = 0.35, 2  # a sample favours the states with most children, which take longer
_TIGHTENING = 0.3  # the last search shrinks as the tables' budget grows

_ALL_STAGES = 1.5  # a proof by stages, as a multiple of its last tables and search


class _Memo(BaseModel):
    works: list[Work]
    table_nodes: int = 0


class EstimatePlan:
    """From tables and random parts of the last search. Guessed tables are not checked for it."""

    def __init__(self, request: SearchRequest) -> None:
        check_size(request.problem.board)
        self._request, self._board = request, request.problem.board
        self.warm_up = tuning.warm_up(self._board)

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        board, bound = self._board, formula_bound(self._board)
        state = _Memo.model_validate(memo) if memo else _Memo(works=table_works(self._request.problem))
        if _SAMPLES in closed:
            return Decision(state, done=True, share=1.0, bound=bound, details=self._estimate(state, closed[_SAMPLES]))
        for work in state.works:
            state.table_nodes += sum(closed[name].nodes for name in work.needed() & closed.keys())
            work.take(closed, board)
            if isinstance(work, TableWork) and work.claimed and not work.budget and self._tightens:
                work.begin_again(tuning.first_budget(board))
        drop = sorted(situation.open - {_SAMPLES, _GAME}.union(*(work.needed() for work in state.works)))
        waiting = [work for work in state.works if not work.claimed]
        table_nodes = sum(work.blocks_left(board) for work in waiting) * tuning.first_budget(board)
        total = state.table_nodes + table_nodes + self._sample_nodes(situation.slots)
        goals = [
            replace(goal, weight=work.block_nodes(board) / total)
            for work in waiting
            for goal in work.goals(board, situation.open)
        ]
        if situation.best is None and _GAME not in situation.open:  # the cost depends on the score to beat
            args = SearchArgs(seed=self._request.seed, effort=0.1 + self.warm_up)
            goals.append(Goal(_GAME, "sums.anneal", args))
        if situation.best and not waiting and not situation.open & {_SAMPLES, _GAME}:
            goals.append(self._samples(state, situation.best.score, situation.slots, 1 - state.table_nodes / total))
        return Decision(state, goals, drop, share=state.table_nodes / total, bound=bound)

    @property
    def _tightens(self) -> bool:
        return tuning.first_budget(self._board) > 2 * tuning.draft_budget(self._board)

    def _sample_nodes(self, slots: int) -> float:
        each = min(_WIDTH * self._board.size / 2, tuning.last_search_nodes(self._request.problem))
        return _sample_count(slots) * each + 1

    def _samples(self, state: _Memo, best: int, slots: int, weight: float) -> Goal:
        tables, count = tuple(work.claimed for work in state.works if work.claimed), _sample_count(slots)
        question = Question(tables=tables, form=self._request.problem.rules.name, threshold=best)
        parts = [Part(self._request.seed * count + i, 1 / count, f"sample {i + 1}") for i in range(count)]
        return Goal(_SAMPLES, SOLVER, Sample(sample=question, width=_WIDTH), parts, weight=weight)

    def _estimate(self, state: _Memo, samples: Closed) -> dict[str, Json]:
        board, sizes = self._board, TypeAdapter(list[float]).validate_python(samples.data)
        followed, size = samples.nodes / len(sizes), statistics.fmean(sizes)
        last_search = tuning.sampled_nodes(size, followed)
        if isinstance(work := state.works[0], GuessedWork):
            table_nodes, stages = state.table_nodes + work.blocks_left(board) * work.block_nodes(board), 1.0
        else:
            growth = tuning.balanced_budget(board) / max(tuning.first_budget(board), 1) or 1
            table_nodes, last_search = state.table_nodes * growth, last_search / growth**_TIGHTENING
            stages = _ALL_STAGES if tuning.goes_by_stages(board) else 1
        nodes = (table_nodes + last_search) * stages
        seconds = samples.seconds / samples.nodes / min(_MOST_DEARER, max(1, size / followed) ** _DEARER_STATES)
        return {
            "core_hours": nodes * seconds / 3600,
            "estimated_nodes": round(nodes),
            "estimated_table_nodes": round(table_nodes),
            "relative_error": round(statistics.stdev(sizes) / len(sizes) ** 0.5 / size, 2),
        }


def _sample_count(slots: int) -> int:
    """The same number for each worker."""
    return -(-_LEAST_SAMPLES // max(slots, 1)) * max(slots, 1)
