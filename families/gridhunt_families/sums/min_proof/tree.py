"""The depth-first search of the minimising forms, as the general tree proof sees it."""

from dataclasses import replace
from itertools import product

from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.protocol import ONE_GAME
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.specs import TreeSpec, check_size
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Game, Problem

MAX_SUMS_AIM = 2**55  # so that a cell's neighbours add up within 64 bits


def tree_of(problem: Problem, family: SolitaireFamily) -> TreeSpec:
    check_size(problem)
    labels = [(key, "edges " + "".join(map(str, key))) for key in product((0, 1), repeat=3)]
    warm_up = ONE_GAME if problem.board.size <= 25 else problem.board.size / 20
    spec = TreeSpec(problem, family, clique_bound, _key_of, 0.05, warm_up, labels, tuple(problem.board.distances(0)))
    return replace(spec, most_strides=2.5, max_aim=MAX_SUMS_AIM)


def _key_of(game: Game) -> Key:
    return tuple(1 - forward for forward in directions(game, edge_order(game.problem.board)))


def directions(game: Game, edges: list[tuple[int, int]]) -> list[int]:
    """For each edge, 1 if its first cell is filled first."""
    return [int(game.order.index(a) < game.order.index(b)) for a, b in edges]


def clique_bound(problem: Problem) -> int:
    """Cells that all touch hold at least 1, 1, 2, 4, ... in the order that they are filled. They are found greedily."""
    around = list(map(set, problem.board.adjacency))
    largest = 2
    for candidates in around:
        size = 1
        while candidates:
            candidates = candidates & around[max(sorted(candidates), key=lambda cell: len(around[cell]))]
            size += 1
        largest = max(largest, size)
    return 1 << (largest - 2)


def edge_order(board: Board) -> list[tuple[int, int]]:
    """Grows a dense core from the middle, so that a limit that cannot be met fails within few edges.

    The keys of a proof depend on this order.
    """
    links = dict.fromkeys(board.inmost_first(), 0)  # to the core, for each cell outside it
    edges = []
    while links:
        cell = max(links, key=lambda cell: (links[cell], len(board.adjacency[cell])))
        del links[cell]
        for other in board.adjacency[cell]:
            if other in links:
                links[other] += 1
            else:
                edges.append((other, cell))
    return edges
