"""Guesses at what a proof's goals will cost, by which it chooses its thresholds and tables. None bears on soundness."""

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.guesses import GuessedWork
from gridhunt_families.sums.proof.memo import Memo
from gridhunt_families.sums.proof.tables import TableWork, Work
from gridhunt_plans.request import SearchRequest

_STEEPNESS = 12  # a board search's cost grows about as this power of the threshold's reciprocal
_SEARCH_GROWTH = 6  # in cost, from one threshold to the next
_STAGE_GROWTH = 6  # in the tables' budget
_NODES_A_SECOND = 500_000
_MOST_HEAD_START = 5_000_000  # states of a board search, while the other workers check its tables
_MOST_SLACK = 2.6  # a guessed table's bound over the optimum. A game that is further from it is not nearly the best

# While a user would wait long for the last search, cheaper ones give bounds: the best game times powers of a ratio.
_BOUND_RATIO = 1.245
_LONG_WAIT = 30_000_000  # states for each worker
_VERY_LONG = 3e9  # states. From here on a bound is worth a tenth of the last search, and otherwise a fiftieth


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
        for power in (3, 2, 1) if last > _LONG_WAIT * slots else ():
            threshold, share = int(best * _BOUND_RATIO**power), _BOUND_RATIO ** (-power * _STEEPNESS)
            if threshold * 1.1 < bound and (share < 1 / 50 or last > _VERY_LONG):
                return threshold, last * share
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
