"""What the Rules of every plug-in share. Its symmetries are used only once they have been tested on replayed games."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from gridhunt_families.plugins.api import GridPuzzle
from gridhunt_families.plugins.plays import GridPlay, Play
from gridhunt_puzzles.boards import Board, Order, Permutation, parse_board
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import cell_of, mapped
from gridhunt_puzzles.puzzles import warn_once
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Rules

_MOST_GAMES = 200
_WORK = 1_000_000  # for all a board's symmetries, where a move costs 30 and 1 for each cell: about 0.2 s


@dataclass(frozen=True)
class PluginRules(Rules):
    puzzle: Any = field(kw_only=True, compare=False)  # a Puzzle's class, or the one instance of a GridPuzzle

    def begin(self, board: Board) -> Play:
        return _first_position(self, board).copy()

    def prepare(self, board: Board) -> Board:
        if not self.begin(board).moves():
            raise InputError(f"{self.name} has no first move on the board {board.name}")
        return board

    def played(self, board: Board, order: Sequence[int]) -> Play:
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

    def random_game(self, board: Board, rng: random.Random) -> Order:
        """Legal moves, which may come to a dead end."""
        play = self.begin(board)
        if self.is_placement:
            pieces = play.moves()
            for move in rng.sample(pieces, rng.choice((len(pieces), rng.randint(1, len(pieces))))):
                if play.allows(move):
                    play.put(move)
        while not self.is_placement and (moves := play.moves()):
            play.play(rng.choice(moves))
        return play.order

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        return symmetry in kept(self, board)

    def turns_onto(self, board: Board, spec: str, image: Permutation) -> bool:
        turnable = self.puzzle.turnable if isinstance(self.puzzle, GridPuzzle) else self.puzzle.symmetric
        if not (turnable and _first_position(self, board).keeps(image)):
            return False
        other = parse_board(spec, board.neighbours)
        back = tuple(sorted(range(board.size), key=image.__getitem__))
        return _pass(self, board, other, [image]) and _pass(self, other, board, [back])

    def counterexample(self, board: Board, other: Board, images: Sequence[Permutation], order: Order) -> str | None:
        """What is wrong, if one of these maps takes the game to one that ends differently."""
        ending = _ending(Problem(self, board), order)
        for image in images:
            if (theirs := _ending(Problem(self, other), turned := mapped(order, image))) != ending:
                return (
                    f'the plug-in {self.name} claims a false symmetry: on {board.name}, "{board.moves_text(order)}" '
                    f'{ending}, but on {other.name} its image "{other.moves_text(turned)}" {theirs}'
                )
        return None


@lru_cache(maxsize=64)
def _first_position(rules: PluginRules, board: Board) -> Play:
    return (GridPlay if isinstance(rules.puzzle, GridPuzzle) else Play)(rules, board, rules.puzzle)


@lru_cache(maxsize=256)
def kept(rules: PluginRules, board: Board) -> frozenset[Permutation]:
    """Without the identity. One false claim casts doubt on the rest, so then there are none."""
    others = set(board.kind.symmetries(board)) - {tuple(range(board.size))}
    claimed = sorted(image for image in others if _first_position(rules, board).keeps(image))
    return frozenset(claimed if claimed and _pass(rules, board, board, claimed) else ())


def _pass(rules: PluginRules, board: Board, other: Board, images: Sequence[Permutation]) -> bool:
    """The games are seeded, so every process comes to the same verdict."""
    rng, work = random.Random(0), 0
    for _ in range(_MOST_GAMES):
        order = rules.random_game(board, rng)
        if fault := rules.counterexample(board, other, images, order):
            warn_once(f"{fault}. No symmetry is used there")
            return False
        if (work := work + (len(images) + 2) * len(order) * (30 + board.size)) > _WORK:
            break
    return True


def _ending(problem: Problem, order: Order) -> str:
    try:
        values = problem.play(order)
    except IllegalGame:
        return "is illegal"
    try:
        return f"scores {problem.rules.score_text(problem.rules.score(problem.board, order, values))}"
    except IllegalGame:
        return "is unfinished"
