"""The family of the Game of Differences."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gridhunt_families.differences.bounds import is_product, upper_bound
from gridhunt_families.differences.paths import finished, rings
from gridhunt_families.differences.rules import DIFFERENCES
from gridhunt_plans.family import Step
from gridhunt_plans.protocol import ONE_GAME
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.symmetry import symmetries
from gridhunt_plans.tree_proof.family import TreeFamily
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.specs import TreeSpec, check_size
from gridhunt_puzzles.referee import Game, Problem

NAMED_EMPTY = 2  # a key names the cells that its path leaves empty, if there are no more than this


class _Differences(TreeFamily):
    def cycle(self, request: SearchRequest) -> Sequence[Step]:
        return self.beam_cycle()

    def tree(self, problem: Problem) -> TreeSpec:
        """Chooses the order of the search. docs/internals/engines.md says where each is quickest."""
        check_size(problem)
        board = problem.board
        spec = partial(TreeSpec, problem, self, upper_bound, any_game=finished(board, [0]))
        chords, degrees = len(board.edges) - board.size + 1, list(map(len, board.adjacency))
        if 3 * chords <= board.size:
            starts = [((cell,), board.moves_text([cell])) for cell in range(board.size)]
            return spec(lambda game: game.order, math.inf, ONE_GAME, starts, order="start")
        group = symmetries(board) if board.lattice else [range(board.size)]  # a graph's can take seconds to find
        firsts = sorted({min(images) for images in zip(*group, strict=True)})
        labels: list[tuple[Key, str]] = [((0, cell), board.moves_text([cell])) for cell in firsts]
        labels += [((empty,), f"{empty} empty") for empty in range(1, 4)]
        stride = 0.5 if is_product(problem) else 0.5 / chords
        if 2 * degrees.count(max(degrees)) >= board.size and rings(board):
            return spec(partial(_key_of, from_middle=True), stride, ONE_GAME, labels, order="middle")
        warm_up = ONE_GAME if chords < 40 or board.size <= 16 else min(10.0, max(0.3, 2 ** ((board.size - 72) / 10)))
        return spec(_key_of, stride, warm_up, labels)


def _key_of(game: Game, from_middle: bool = False) -> Key:
    """docs/proofs/differences.md defines it."""
    length, empty = len(game.order), [cell for cell, value in enumerate(game.values) if value is None]
    places = [0, length - 1, *range(1, length - 1)]
    if from_middle:  # the first half has the first turn, and of an odd path the middle cell
        places.sort(key=lambda place: abs(4 * place - 2 * length + 3 - 2 * (length % 2)))
    return (len(empty), *(empty if len(empty) <= NAMED_EMPTY else ()), *(game.order[place] for place in places))


DIFFERENCES_FAMILY = _Differences(
    puzzles=DIFFERENCES,
    solvers={
        "paths.anneal": "gridhunt_kernels.differences.anneal:Annealer",
        "paths.beam": "gridhunt_kernels.differences.beam:Beam",
        "paths.exact": "gridhunt_kernels.differences.exact.solver:ExactSearch",
    },
    exact="paths.exact",
    oeis_facts=Path(__file__).with_name("oeis.json"),
    anneal="paths.anneal",
    beam="paths.beam",
)
