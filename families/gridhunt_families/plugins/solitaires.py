"""A plug-in's solitaire as Rules, and the tests of what it promises."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gridhunt_families.plugins.mistakes import failure
from gridhunt_families.plugins.orders import find_order
from gridhunt_families.plugins.plays import Play, set_up
from gridhunt_families.plugins.symmetries import TestedSymmetries, kept
from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError, PluginError
from gridhunt_puzzles.moves import cell_of, choosing
from gridhunt_puzzles.rules import Values
from gridhunt_puzzles.wrong_grids import WrongGrid

_MOST_SAMPLES = 100
_SAMPLE_WORK = 150_000  # where a move costs 30 and 1 for each cell
_MOST_IMAGES = 12  # that a game which has been found is tested under


@dataclass(frozen=True)
class PluginSolitaire(TestedSymmetries):
    @property
    def definition(self) -> Any:
        assert self.source
        return self.source.definition

    @property
    def searches_itself(self) -> bool:
        return False

    @property
    def turnable(self) -> bool:
        return bool(self.definition.symmetric)

    def begin(self, board: Board) -> Play:
        return _first_position(self, board).copy()

    def first_position(self, board: Board) -> Play:
        parameter = () if self.parameter is None else (self.parameter,)
        return Play(self.name, board, set_up(self.name, self.definition, board, self.chooses_values, *parameter))

    def prepare(self, board: Board) -> Board:
        if not self.begin(board).moves():
            raise InputError(f"{self.name} has no first move on the board {board.name}")
        return board

    def claims(self, board: Board, symmetry: Permutation) -> bool:
        return _first_position(self, board).ask("keeps", bool, symmetry)

    def after(self, board: Board, order: Order) -> Play:
        """A placement is played in reading order, as a proof plays it."""
        play = self.begin(board)
        for move in sorted(order) if self.is_placement else order:
            if not play.allows(move):
                what = f"cell {board.label(move)}" if cell_of(move) == move else board.moves_text([move])
                if self.is_placement:
                    error = IllegalGame(f"{what} does not fit with the pieces before it, by the rules of {self.name}")
                    raise error.about(cell=board.cells[cell_of(move)])
                raise IllegalGame(f"move {len(play.order) + 1}: the rules of {self.name} do not allow {what} now")
            play.play(move)
        return play

    def play(self, board: Board, order: Order) -> Values:
        return list(_last_position(self, board, order).values)

    def score(self, board: Board, order: Order, values: Values) -> int:
        play = _last_position(self, board, order)
        if (score := play.score()) is None:
            raise IllegalGame(play.unfinished())
        return score

    def next_moves(self, board: Board, order: Order) -> Sequence[int]:
        return self.after(board, order).moves()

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

    def random_game(self, board: Board, rng: random.Random) -> Order:
        play = self.begin(board)
        if self.is_placement:
            pieces = play.moves()
            for move in rng.sample(pieces, rng.choice((len(pieces), rng.randint(1, len(pieces))))):
                if play.allows(move):
                    play.put(move)
        while not self.is_placement and (moves := play.moves()):
            play.play(rng.choice(moves))
        return play.order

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
                game = f'"{board.moves_text(play.order)}", which scores {to_text(score)}'
                cause = f"it gives {to_text(tightest[0])} after {tightest[1]} moves of {game}"
                raise failure(self.name, play.puzzle, "bound", f"a wrong bound(): {cause}")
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


@lru_cache(maxsize=64)
def _first_position(rules: PluginSolitaire, board: Board) -> Play:
    return rules.first_position(board)


@lru_cache(maxsize=1)
def _last_position(rules: PluginSolitaire, board: Board, order: Order) -> Play:
    """The referee asks for a game's values, and then for its score."""
    return rules.after(board, order)
