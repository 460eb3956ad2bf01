"""A board turned or mirrored, which is the same board for most puzzles, and one board within another."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from gridhunt_puzzles.boards import Board, Permutation, parse_board
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Game, Problem


class Orientation(NamedTuple):
    """Another way to write a problem. Its board is built only on demand, which would be most of a listing's time."""

    extent: tuple[int, int]  # the rows and columns of paper that it takes
    spec: str
    image: Permutation  # where each cell of the original lies on its board
    original: Problem

    @property
    def problem(self) -> Problem:
        rules, board = self.original.rules, self.original.board
        return self.original if self.spec == board.spec else Problem(rules, parse_board(self.spec, board.neighbours))

    @property
    def name(self) -> str:
        return replace(self.original.board, spec=self.spec).name


@lru_cache(maxsize=4096)
def orientations(problem: Problem) -> tuple[Orientation, ...]:
    """The problem itself, and then each other board with the same games and scores."""
    rules, board = problem.rules, problem.board
    found = {board.spec: Orientation((board.rows, board.columns), board.spec, tuple(range(board.size)), problem)}
    for spec, cells in board.kind.turned(board):
        index = {cell: number for number, cell in enumerate(sorted(cells))}
        if spec not in found and rules.turns_onto(board, spec, image := tuple(index[cell] for cell in cells)):
            rows, columns = (max(places) + 1 for places in zip(*cells, strict=True))
            found[spec] = Orientation((rows, columns), spec, image, problem)
    return tuple(found.values())


def canonical(problem: Problem) -> Orientation:
    """The same one for all orientations of a problem: in the paper's corner, and no taller than it is wide."""
    return min(orientations(problem))


def turned(game: Game, problem: Problem) -> Game:
    """The same game on another orientation of its problem, replayed there."""
    if game.problem == problem:
        return game
    image, source = canonical(game.problem).image, {there: here for here, there in enumerate(canonical(problem).image)}
    return problem.replay(mapped(mapped(game.order, image), source))


@lru_cache(maxsize=4096)
def placed_within(problem: Problem, large: Board) -> tuple[int, ...] | None:
    """Where each of its cells lands, if its board can be turned and slid onto this one and keep all its edges."""
    if problem.board.lattice != large.lattice or problem.board.size > large.size:
        return None
    for way in (way for way in orientations(problem) if way.extent[0] <= large.rows and way.extent[1] <= large.columns):
        small = way.problem.board
        top, left = small.cells[0]
        for row, column in large.cells:
            places = [(r + row - top, c + column - left) for r, c in small.cells]
            if all(place in large.index for place in places):
                image = [large.index[place] for place in places]
                if all(image[b] in large.adjacency[image[a]] for a, b in small.edges):
                    return mapped(way.image, image)
    return None
