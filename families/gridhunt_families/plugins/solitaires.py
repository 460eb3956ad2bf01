"""A plug-in's solitaire as Rules, and the tests of what it promises."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gridhunt_families.plugins.orders import find_order
from gridhunt_families.plugins.plays import Play
from gridhunt_families.plugins.rules import PluginRules, kept
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.moves import choosing
from gridhunt_puzzles.rules import Values, WrongGrid

_MOST_SAMPLES = 100
_SAMPLE_WORK = 150_000  # where a move costs 30 and 1 for each cell
_MOST_IMAGES = 12  # that a game which has been found is tested under


@dataclass(frozen=True)
class PluginSolitaire(PluginRules):
    def play(self, board: Board, order: Order) -> Values:
        return list(_last_position(self, board, order).values)

    def score(self, board: Board, order: Order, values: Values) -> int:
        play = _last_position(self, board, order)
        if (score := play.score()) is None:
            raise IllegalGame(play.unfinished())
        return score

    def next_moves(self, board: Board, order: Order) -> Sequence[int]:
        return self.played(board, order).moves()

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        if not self.is_placement:
            return find_order(self.begin(board), values, self.maximise)
        pieces = [(cell, value) for cell, value in enumerate(values) if value]
        colours = self.begin(board).puzzle.colours
        for cell in (cell for cell, value in pieces if not 1 <= value <= colours):
            raise WrongGrid(f"cell {board.label(cell)} holds no piece of {self.name}").about(cell=board.cells[cell])
        order = tuple(choosing(cell, value) if self.chooses_values else cell for cell, value in pieces)
        try:
            self.score(board, order, list(values))
        except IllegalGame as error:
            raise WrongGrid(str(error)).about(**error.facts) from None
        return order

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return self.is_placement

    def examine(self, board: Board, order: Order) -> int | None:
        """Calls all the rules at each of these legal moves, and returns the score. Raises PluginError at a mistake."""
        play, tightest, sign = self.begin(board), None, 1 if self.maximise else -1
        for move in (*(sorted(order) if self.is_placement else order), None):
            state, moves = play.key(), play.moves()
            bound, score, _ = play.bound(), play.score(), play.guess()
            if play.key() != state:
                raise play.mistake("moves", "it, or finished(), score(), bound() or guess(), changes the state")
            if bound is not None and (tightest is None or sign * bound < sign * tightest[0]):
                tightest = bound, len(play.order)
            if score is not None and tightest and sign * score > sign * tightest[0]:
                cause = (
                    f"it gives {to_text(tightest[0])} after {tightest[1]} moves of a game that scores {to_text(score)}"
                )
                raise play.mistake("bound", f"a wrong bound(): {cause}")
            if move is not None:
                if move not in moves:
                    raise play.mistake("fits", f"{board.moves_text([move])} fits in one order, and not in another")
                play.play(move)
        if self.is_placement:
            self._examine_placement(board, order, score)
        return score

    def _examine_placement(self, board: Board, order: Order, score: int | None) -> None:
        """Adds the pieces backwards, and removes the first to be added."""
        play, without = self.begin(board), self.begin(board)
        for move in sorted(order, reverse=True):
            if not play.allows(move):
                raise play.mistake("fits", f"{board.moves_text([move])} fits in one order, and not in another")
            play.put(move)
        if play.score() != score:
            raise play.mistake("score", "it, or finished(), depends on the order of the pieces")
        for move in play.order[1:]:
            without.put(move)
        if order:
            play.lift(play.order[0])
        if (play.moves(), play.score()) != (without.moves(), without.score()):
            raise play.mistake("remove", f"it does not undo add() for {board.moves_text([max(order)])}")

    def examine_found(self, board: Board, order: Order) -> int | None:
        """A good game may show a false bound or symmetry that random games do not."""
        score, images = self.examine(board, order), sorted(kept(self, board))
        images = random.Random(len(order)).sample(images, min(len(images), _MOST_IMAGES))
        if fault := self.counterexample(board, board, images, order):
            raise PluginError(fault)
        return score


@lru_cache(maxsize=64)
def samples(rules: PluginSolitaire, board: Board) -> list[Order]:
    """Seeded random games, which have been examined."""
    rng, work, games = random.Random(1), 0, list[Order]()
    while work < _SAMPLE_WORK and len(games) < _MOST_SAMPLES:
        games.append(rules.random_game(board, rng))
        rules.examine(board, games[-1])
        work += len(games[-1]) * (30 + board.size) * (1 + 3 * rules.chooses_values)
    return games


@lru_cache(maxsize=1)
def _last_position(rules: PluginSolitaire, board: Board, order: Order) -> Play:
    """The referee asks for a game's values, and then for its score."""
    return rules.played(board, order)
