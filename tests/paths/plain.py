"""Plain enumeration of the Game of Differences, and boards to try it on."""

import random
from functools import cache

from gridhunt_plans.symmetry import symmetries
from gridhunt_puzzles.referee import Problem
from tests.reference import random_graph, random_shape

PUZZLES = ("differences", "differences-product")


def boards():
    rng = random.Random(2005)
    yield from ((spec, None) for spec in ("1x1", "1x2", "1x7", "3x3", "2x5", "3x4", "hex:2", "torus:3x3"))
    yield "shape:[###,#.#,###,#]", None
    yield "graph:[0-1,0-2,0-3,0-4,0-5,0-6]", None
    yield from ((spec, None) for spec in ("4x4", "cylinder:3x3", "tri:4", "shape:[####,#.##,####,.###]"))
    for _ in range(14):
        yield random_shape(rng, rng.randint(6, 15), 5), "edge"
        yield random_shape(rng, rng.randint(4, 8)), "king"
        yield random_graph(rng, rng.randint(4, 13), rng.randint(0, 7)), None


@cache
def problems(puzzle):
    return [Problem.parse(puzzle, *board) for board in boards()]


@cache
def every_game(problem):
    def extend(path):
        moves = [cell for cell in problem.board.adjacency[path[-1]] if cell not in path]
        if not moves:
            yield problem.replay(path)
        for cell in moves:
            yield from extend((*path, cell))

    return [game for cell in range(problem.board.size) for game in extend((cell,))]


@cache
def optimum(problem):
    return max(game.score for game in every_game(problem))


def images(problem, orders):
    turned = {tuple(symmetry[cell] for cell in order) for order in orders for symmetry in symmetries(problem.board)}
    return turned | {order[::-1] for order in turned}
