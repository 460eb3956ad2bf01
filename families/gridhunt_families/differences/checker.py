"""The keys of paths, for the checker of tree proofs. docs/proofs/differences.md defines them."""

from gridhunt_families.differences.paths import finished
from gridhunt_plans.tree_proof.checker import ProofChecker
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_puzzles.referee import Game, Problem

NAMED_EMPTY = 2  # a key names the cells that its path leaves empty, if there are no more than this


class PathChecker(ProofChecker):
    def any_game(self, problem: Problem) -> Game:
        return problem.replay(finished(problem.board, [0]))

    def key_of(self, spec: TreeSpec, game: Game) -> Key:
        path, length = game.order, len(game.order)
        if spec.order == "start":
            return path
        if length == 1:
            return ()
        empty = [cell for cell, value in enumerate(game.values) if value is None]
        if spec.order == "middle":  # the first half has the first turn, and of an odd path the middle cell
            places = sorted(range(length), key=lambda place: abs(4 * place - 2 * length + 3 - 2 * (length % 2)))
        else:
            places = [0, length - 1, *range(1, length - 1)]
        return (len(empty), *(empty if len(empty) <= NAMED_EMPTY else ()), *(path[place] for place in places))
