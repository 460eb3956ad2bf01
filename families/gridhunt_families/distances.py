"""Orders of a board's cells by their distances."""

from gridhunt_puzzles.boards import Board


def by_distance(board: Board, sources: list[int]) -> list[int]:
    """Every cell, the nearest to these first."""
    cells, reached = list(sources), set(sources)
    for cell in cells:
        if len(cells) == board.size:
            break
        fresh = [other for other in board.adjacency[cell] if other not in reached]
        cells += fresh
        reached.update(fresh)
    return cells


def inmost_first(board: Board) -> list[int]:
    """Every cell, the farthest first from the rim, where cells have fewer neighbours than the most.

    The keys of the minimising proofs depend on this order.
    """
    most = max(map(len, board.adjacency))
    rim = [cell for cell, around in enumerate(board.adjacency) if len(around) < most]
    return by_distance(board, rim or [0])[::-1]
