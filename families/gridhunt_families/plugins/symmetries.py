"""A plug-in's symmetries are used only once they have been tested on replayed games."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.puzzles import warn_once
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Rules

_MOST_GAMES = 200
_WORK = 1_000_000  # for all a board's symmetries, where a move costs 30 and 1 for each cell: about 0.2 s


class TestedSymmetries(Rules):
    @abstractmethod
    def claims(self, board: Board, symmetry: Permutation) -> bool:
        """What the plug-in says."""

    @abstractmethod
    def random_game(self, board: Board, rng: random.Random) -> Order:
        """Legal moves, which may come to a dead end."""

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        return symmetry in kept(self, board)

    def turns_onto(self, board: Board, other: Board, image: Permutation) -> bool:
        if not (self.turnable and self.claims(board, image)):
            return False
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


@lru_cache(maxsize=256)
def kept(rules: TestedSymmetries, board: Board) -> frozenset[Permutation]:
    """Without the identity. One false claim casts doubt on the rest, so then there are none."""
    others = set(board.kind.symmetries(board)) - {tuple(range(board.size))}
    claimed = sorted(image for image in others if rules.claims(board, image))
    return frozenset(claimed if claimed and _pass(rules, board, board, claimed) else ())


def _pass(rules: TestedSymmetries, board: Board, other: Board, images: Sequence[Permutation]) -> bool:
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
