"""A board's symmetries, as permutations of its cells."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product

from gridhunt_puzzles.boards import Board, Cell

Permutation = tuple[int, ...]  # each cell's image

MAX_GRAPH_SYMMETRIES = 240
_MAX_GRAPH_CELLS = 128
_MAX_GRAPH_EDGES = 600
_MAX_MATCHING_WORK = 100_000  # in neighbours looked at; counted, not timed, since a proof's jobs must all agree


@lru_cache(maxsize=64)
def symmetries(board: Board) -> tuple[Permutation, ...]:
    """A group of permutations that keep neighbours together, sorted, so that the identity is first.

    It need not be the whole group. A puzzle that singles out a cell or a direction must filter it.
    """
    if board.kind == "graph":
        return tuple(sorted(_graph_symmetries(board)))
    found = set()
    for image in _turned(board):
        for moved in _placed(board, image):
            if all(cell in board.index for cell in moved):
                found.add(tuple(board.index[cell] for cell in moved))
    return tuple(sorted(found))


def _turned(board: Board) -> Iterator[list[Cell]]:
    """The cells under each rotation and reflection of their paper."""
    cells = list(board.cells)
    for _ in range(6 if board.kind == "hex" else 4):
        cells = [(c, c - r) if board.kind == "hex" else (c, -r) for r, c in cells]
        yield cells
        yield [(c, r) for r, c in cells]


def _placed(board: Board, image: list[Cell]) -> Iterator[list[Cell]]:
    """Each way to slide an image back to where the board lies."""
    down, across = (min(cell[i] for cell in board.cells) - min(cell[i] for cell in image) for i in (0, 1))
    image = [(r + down, c + across) for r, c in image]
    if board.kind != "torus" or board.size > _MAX_GRAPH_CELLS:
        yield image
    elif max(image) == board.cells[-1]:
        for down, across in product(range(board.rows), range(board.columns)):
            yield [((r + down) % board.rows, (c + across) % board.columns) for r, c in image]


class _TooHard(Exception):
    pass


def _graph_symmetries(board: Board) -> list[Permutation]:
    """All the automorphisms that fix the first few cells, with as few fixed as keeps the group small."""
    identity = [tuple(range(board.size))]
    if board.size > _MAX_GRAPH_CELLS or len(board.edges) > _MAX_GRAPH_EDGES:
        return identity
    import networkx as nx

    graph = nx.Graph(board.edges)
    work = fixed = 0

    class Matcher(nx.isomorphism.GraphMatcher):  # type: ignore[misc]
        def syntactic_feasibility(self, a: int, b: int) -> bool:
            nonlocal work
            work += 1 + len(board.adjacency[a])
            if work > _MAX_MATCHING_WORK:
                raise _TooHard
            return (a == b or min(a, b) >= fixed) and super().syntactic_feasibility(a, b)

    try:
        while True:
            matches = islice(Matcher(graph, graph).isomorphisms_iter(), MAX_GRAPH_SYMMETRIES + 1)
            group = [tuple(match[cell] for cell in identity[0]) for match in matches]
            if len(group) <= MAX_GRAPH_SYMMETRIES:
                return group
            fixed += 1
    except _TooHard:
        return identity
