"""The cost of a proof, from tables and random parts of the last search. Guessed tables are not checked for it."""

import statistics
from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel, TypeAdapter

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.guesses import GuessedWork
from gridhunt_families.sums.proof.tables import TableWork, Work, table_works
from gridhunt_families.sums.proof.terms import SOLVER, Question, Sample, check_size, formula_bound
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.search_args import SearchArgs

_LEAST_SAMPLES = 4
_WIDTH = 25_000  # states in a sample's layer
_SAMPLES, _GAME = "random parts", "first game"

# Corrections, fitted on 7x7 and 8x8. Each is a power of a ratio.
_LOST_RIVALS = 0.18  # a sample prunes less than the whole search, as it is a smaller part of it
_DEARER_STATES, _MOST_DEARER = 0.35, 2  # and it favours the states with most children, which take longer
_TIGHTENING = 0.3  # the last search shrinks as the tables' budget grows

_ALL_STAGES = 1.5  # a proof by stages, as a multiple of its last tables and search


class _Memo(BaseModel):
    works: list[Work]
    table_nodes: int = 0


class EstimatePlan:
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
        total = state.table_nodes + sum(map(self._nodes_left, waiting)) + self._sample_nodes(situation.slots)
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

    def _nodes_left(self, work: Work) -> float:
        if isinstance(work, GuessedWork):
            return work.block_nodes(self._board)
        return work.blocks_left(self._board) * tuning.first_budget(self._board)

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
        last_search = followed * (size / followed) ** (1 - _LOST_RIVALS)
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
