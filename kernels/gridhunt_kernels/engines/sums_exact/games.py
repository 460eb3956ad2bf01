"""Turns the moves of a search into a game that the referee can replay."""

from collections.abc import Sequence

from gridhunt_kernels.engines.sums_exact.records import BANKS
from gridhunt_puzzles.boards import Board, Order


def forward_order(board: Board, form: str, moves: Sequence[int]) -> Order:
    """With one seed the search plays forwards. Otherwise the sinks are the isolated cells, and open the game."""
    cells = [move % BANKS for move in moves]
    if form == "sums-one-seed":
        return tuple(cells)
    weights: dict[int, int] = {}
    for cell in cells:
        weights[cell] = sum(weights.get(other, 0) for other in board.adjacency[cell]) or 1
    sinks = sorted((move - BANKS for move in moves if move >= BANKS), key=weights.__getitem__, reverse=True)
    return (*sinks, *(move for move in reversed(moves) if move < BANKS))
