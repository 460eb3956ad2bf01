"""The referee plays a strategy against every reply. The kernels only suggest turns, so they cannot make it pass."""

from collections.abc import Generator, Hashable
from functools import lru_cache

from gridhunt_families.games.nz import PLAYERS
from gridhunt_kernels.games.minimax.strategist import Strategist
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.referee import Problem

_KEY_BYTES_A_CELL = 150


@lru_cache(maxsize=1)
def _replayed(problem: Problem, side: int, least: int) -> set[Hashable]:
    """The positions from which the strategy has held. A worker keeps them from one job to the next."""
    return set()


class Replay:
    def __init__(self, problem: Problem, side: int, least: int, memory: int) -> None:
        self._board, self._rules, self._side, self._least = problem.board, for_two(problem.rules), side, least
        self._strategist, self._symmetries = Strategist(problem, side, least, memory), kept_symmetries(problem)
        self._held, self._most_held = (
            _replayed(problem, side, least),
            memory // (2 * _KEY_BYTES_A_CELL * self._board.size),
        )

    def holds(self, position: Position) -> Generator[None, None, bool]:
        """Whether every game from here ends with the side's lead."""
        if position.mover is None:
            return (position.lead if self._side == FIRST else -position.lead) >= self._least
        if position.mover == self._side:
            after = self._suggested(position)
            return after is not None and (yield from self.holds(after))
        yield
        key = min(map(position.key_through, self._symmetries), key=hash)
        if key not in self._held:
            for after in self._rules.successors(self._board, position):
                if not (yield from self.holds(after)):
                    return False
            if len(self._held) >= self._most_held:
                self._held.clear()
            self._held.add(key)
        return True

    def _suggested(self, position: Position) -> Position | None:
        suggestion = self._strategist.turn(position)
        if suggestion is None or suggestion[0] not in position.turns:
            return None
        turn, colours = suggestion
        outcomes = self._rules.outcomes(self._board, position, turn)
        return next(
            (after for after in outcomes if [value and PLAYERS[value] for value in after.values] == colours), None
        )
