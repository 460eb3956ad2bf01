"""The beam's kernels, against a beam that works everything out afresh from each order."""

import math

import numpy as np
import pytest

from gridhunt_kernels import selection
from gridhunt_kernels.jit import kernel
from gridhunt_kernels.sums.beam.grid import Weights, beam_grid
from gridhunt_kernels.sums.beam.solver import grow, moves_to, new_pass
from gridhunt_puzzles.referee import Problem

WIDE = 4000


def pieces(board, cells):
    """The groups of these cells that touch."""
    groups = []
    for cell in cells:
        near = [group for group in groups if group & set(board.adjacency[cell])]
        groups = [group for group in groups if group not in near] + [{cell}.union(*near)]
    return groups


def pending(problem, order, cell):
    values = problem.play(order)
    return sum(values[other] or 0 for other in problem.board.adjacency[cell])


def room(board, weights, empty):
    total = 0
    for cell in empty:
        near = empty & set(board.adjacency[cell])
        links = sum(len(near & set(board.adjacency[other])) for other in near) // 2
        total += weights.cells[len(near), links, int(len(pieces(board, near)) > 1)]
    return total


def maximising_rank(problem, weights, order):
    board, everything = problem.board, set(range(problem.board.size))
    empty = everything - set(order)
    offers = [pending(problem, order, cell) for cell in empty & set(board.adjacency[order[-1]])]
    first, second = sorted([*offers, problem.play(order)[order[-1]] * 0.05, 0], reverse=True)[:2]
    bonus = room(board, weights, empty | {order[-1]}) - room(board, weights, everything)
    return bonus + math.log(first + weights.second * second)


def layers(problem, weights, width, top):
    """The orders and ranks of the states when `top` cells are filled, from the first cell."""
    grid, ranking = beam_grid(problem.board), weights._replace(fork=0.0).ranking(problem.board, 2, any_cell=False)
    beam = new_pass(grid, width, 8 * width)
    live = grow(grid, ranking._replace(second_moves=grid.around), beam, np.array([0]), np.ones(top))
    return {(0, *moves_to(beam, state, range(1, top))): beam.ranks[beam.chosen[state]] for state in range(live)}


@pytest.mark.parametrize("board", ["4x5", "hex:3", "torus:4x4"])
def test_ranks_kept_layer_by_layer_are_those_of_the_orders(board):
    problem = Problem.parse("sums", board)
    weights = Weights.for_board(problem.board).varied(np.random.default_rng(0), 1)
    found = layers(problem, weights, 20, 9)
    assert len(found) == 20
    assert found == pytest.approx({order: maximising_rank(problem, weights, order) for order in found})


def test_duplicates_merge_into_the_best_of_them():
    problem = Problem.parse("sums", "4x4")
    weights, best = Weights.for_board(problem.board), {}
    paths = [(0,)]
    for _ in range(4):
        paths = [(*path, cell) for path in paths for cell in problem.board.adjacency[path[-1]] if cell not in path]
    for path in paths:
        key = frozenset(path), path[-2:]
        best[key] = max(best.get(key, -math.inf), maximising_rank(problem, weights, path))
    found = {(frozenset(order), order[-2:]): rank for order, rank in layers(problem, weights, WIDE, 5).items()}
    assert len(best) < len(paths)
    assert {key: found[key] for key in best} == pytest.approx(best)


@kernel
def select(rank, chosen, width):
    return selection.select(rank, chosen, width)


@pytest.mark.parametrize("width", [1, 7, 99, 100, 500])
def test_selection_keeps_the_highest_ranks(width):
    rank, chosen = np.random.default_rng(width).integers(0, 20, 100).astype(float), np.arange(100, dtype=np.uint32)
    kept = chosen[: select(rank, chosen, width)]
    assert len(set(kept.tolist())) == min(width, 100)
    assert sorted(rank[kept], reverse=True) == sorted(rank, reverse=True)[:width]
