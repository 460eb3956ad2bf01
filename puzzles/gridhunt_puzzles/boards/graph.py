"""Any connected graph. Cell i is in row 0 and column i."""

import math
import re
from collections.abc import Sequence
from itertools import combinations, islice

from gridhunt_puzzles.boards.board import MAX_EDGES, Board, BoardKind, Cell, Permutation, Point
from gridhunt_puzzles.errors import InputError

MAX_GRAPH_SYMMETRIES = 240
_MAX_GRAPH_CELLS = 128
_MAX_GRAPH_EDGES = 600
_MAX_MATCHING_WORK = 100_000  # in neighbours looked at; counted, not timed, since a proof's jobs must all agree
_NODES_A_LINE = 10
_NODE_SPACING = 1.45
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MAX_SPRINGS = 100  # cells; settling takes quadratic time
_MAX_SPAN = 60  # of a picture, in cells


class Graph(BoardKind):
    name, example, pattern = "graph", "graph:FILE", r"graph:\[[-,0-9\s]*+\]"
    solid, outlines = False, ('circle r="35"',)

    @staticmethod
    def read_file(data: bytes) -> str:
        from gridhunt_puzzles.boards.graph_files import graph_spec  # networkx is slow to import

        return graph_spec(data)

    def build(self, body: str, neighbours: str) -> Board | None:
        if not re.fullmatch(r"\[(?:[0-9]{1,9}-[0-9]{1,9},?)*+\]", body):
            return None
        pairs = ((int(a), int(b)) for a, b in re.findall(r"([0-9]+)-([0-9]+)", body))
        edges = sorted({(min(pair), max(pair)) for pair in pairs})
        used = {cell for edge in edges for cell in edge}
        self.check_size(len(used))
        if len(edges) > MAX_EDGES:
            raise InputError(f"the graph has {len(edges):,} edges, and the limit is {MAX_EDGES:,}")
        if gaps := set(range(len(used))) - used:
            raise InputError(f"the graph has a gap in its numbers: cell {min(gaps)} has no edge")
        around: list[list[Cell]] = [[] for _ in used]
        for a, b in edges:
            if a == b:
                raise InputError(f"the graph has a loop: cell {a} is joined to itself")
            around[a].append((0, b))
            around[b].append((0, a))
        spec = "graph:[" + ",".join(f"{a}-{b}" for a, b in edges) + "]"
        return self.board(spec, [(0, cell) for cell in range(len(used))], lambda _, cell: around[cell])

    def symmetries(self, board: Board) -> list[Permutation]:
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
                    raise TimeoutError
                return (a == b or min(a, b) >= fixed) and super().syntactic_feasibility(a, b)

        try:
            while True:
                matches = islice(Matcher(graph, graph).isomorphisms_iter(), MAX_GRAPH_SYMMETRIES + 1)
                group = [tuple(match[cell] for cell in identity[0]) for match in matches]
                if len(group) <= MAX_GRAPH_SYMMETRIES:
                    return group
                fixed += 1
        except TimeoutError:
            return identity

    def centres(self, board: Board) -> list[Point]:
        """As springs settle, if the graph is small and they stay compact. Otherwise a sunflower round its hub."""
        if board.size <= _MAX_SPRINGS:
            import networkx as nx

            settled = nx.spring_layout(nx.Graph(board.edges), iterations=300, seed=1)
            places = [complex(*settled[cell]) for cell in range(board.size)]
            spans = [a - b for a, b in combinations(places, 2)]
            closest, longest = min(spans, key=abs), max(spans, key=abs)
            if abs(longest) < _MAX_SPAN * abs(closest):
                level = abs(longest) / longest * _NODE_SPACING / abs(closest)  # turns the longest span horizontal
                return [((place * level).real, (place * level).imag) for place in places]
        hub = max(range(board.size), key=lambda cell: len(board.adjacency[cell]))
        rank = {cell: place for place, cell in enumerate(board.distances(hub))}
        spiral = ((_NODE_SPACING * math.sqrt(rank[cell]), _GOLDEN_ANGLE * rank[cell]) for cell in range(board.size))
        return [(radius * math.cos(angle), radius * math.sin(angle)) for radius, angle in spiral]

    def grid_text(self, board: Board, texts: Sequence[str]) -> str:
        """Each line starts with the number of its first cell."""
        width, margin = max(map(len, texts)), len(str(len(texts) - 1))
        return "\n".join(
            f"cell {first:>{margin}}:  " + "  ".join(text.rjust(width) for text in texts[first : first + _NODES_A_LINE])
            for first in range(0, len(texts), _NODES_A_LINE)
        )

    def labelled_text(self, board: Board, texts: Sequence[str | None], marked: Sequence[int]) -> str:
        width = max(len(text or ".") for text in texts)
        return "\n".join(
            f"{board.label(cell):>8}  {text or '.':>{width}}  touches {' '.join(map(str, board.adjacency[cell]))}"
            for cell, text in enumerate(texts)
        )
