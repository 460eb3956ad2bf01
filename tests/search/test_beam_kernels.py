"""The beam's kernels, against a beam that works everything out afresh from each order."""

import math

import numba
import numpy as np
import pytest

from gridhunt_kernels.sums.beam import layer
from gridhunt_kernels.sums.beam.grid import Weights, beam_grid
from gridhunt_kernels.sums.beam.layer import BeamRanking, advance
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
    size, grid = problem.board.size, beam_grid(problem.board)
    states, children, isolated = layer.new_states(size, width), layer.new_children(8 * width), np.ones(size)
    layer.open_with(grid, states, np.zeros(1, np.uint16), isolated)
    scratch = np.zeros(size, np.bool_), np.zeros(size, np.uint16)
    ranking = BeamRanking(weights.bonus(grid), weights.second, 0.0, 2, *[grid.around] * 3, *scratch)
    live = advance(grid, states, children, ranking, isolated, (1, top), 1)
    found = {}
    for slot, child in zip(states.slots[:live], children.chosen[:live], strict=True):
        order = []
        for position in range(top - 1, 0, -1):
            slot, cell = states.history[position, slot].tolist()
            order.insert(0, cell)
        found[0, *order] = children.rank[child]
    return found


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


@numba.njit
def select(rank, chosen, width):
    return layer.select(rank, chosen, len(rank), width)


@pytest.mark.parametrize("width", [1, 7, 99, 100, 500])
def test_selection_keeps_the_highest_ranks(width):
    rank, chosen = np.random.default_rng(width).integers(0, 20, 100).astype(float), np.zeros(100, np.uint32)
    kept = chosen[: select(rank, chosen, width)]
    assert len(set(kept.tolist())) == min(width, 100)
    assert sorted(rank[kept], reverse=True) == sorted(rank, reverse=True)[:width]
