"""Slow, plain versions of the games' rules and of minimax."""

from dataclasses import replace
from itertools import product

from gridhunt_families.games.torus import N, Z
from gridhunt_plans.symmetry import symmetries
from gridhunt_puzzles.boards import parse_moves
from gridhunt_puzzles.game_rules import FIRST, Diagram, pair
from gridhunt_puzzles.referee import Problem

# Random play meets a cascade whose order matters about once in a million games. This one's last move has six outcomes.
CONTESTED = "2,2 0,4 3,5 4,0 4,3 3,1 2,3 3,3 0,2 0,5 0,1 4,1 1,2 1,1 2,0 4,2 2,1 2,5 4,4 1,4 1,5"


def contested_orders():
    """That game's problem, and its order under every slide and mirror of the torus."""
    problem = Problem.parse("nz-quadrex", "5x6")
    order = problem.board.order_of(parse_moves(CONTESTED))
    return problem, [tuple(image[cell] for cell in order) for image in symmetries(problem.board)]


def drawn(game, picture):
    """The problem and the stones of a picture such as `N.Z/.../...`."""
    rows = picture.split("/")
    stones = [{"N": N, "Z": Z, ".": None}[mark] for row in rows for mark in row]
    return Problem.parse(game, f"{len(rows)}x{len(rows[0])}"), stones


def begun_at(game, picture):
    """The problem whose games begin with these stones and N to move, whether or not they could be entered."""
    problem, _ = drawn(game, picture)
    marks = tuple(None if mark == "." else mark for mark in picture.replace("/", ""))
    return Problem(replace(problem.rules, start=Diagram(marks, FIRST)), problem.board)


def wins_unrolled(board, stones, start, links=()):
    """Walks on flat paper tiled with copies of the torus, looking for a copy of `start` in its owner's direction."""
    steps = list(product((-1, 0, 1), repeat=2))
    row, column = board.cells[start]
    reached, pending = {(0, 0)}, [(0, 0)]
    while pending:
        a, b = pending.pop()
        is_copy = (a, b) != (0, 0) and a % board.rows == b % board.columns == 0
        if is_copy and stones[start] == (N if b == 0 or a * b > 0 else Z):
            return True
        here = board.index[(row + a) % board.rows, (column + b) % board.columns]
        for place in ((a + down, b + across) for down, across in steps):
            cell = board.index[(row + place[0]) % board.rows, (column + place[1]) % board.columns]
            joined = board.neighbours == "king" or place[0] == a or place[1] == b or pair(here, cell) in links
            fits = max(map(abs, place)) <= 2 * board.size
            if joined and fits and place not in reached and stones[cell] == stones[start]:
                reached.add(place)
                pending.append(place)
    return False


def cascade_ends(board, stones):
    """The stones after each order of Quadrex's fills."""
    ends, seen, pending = set(), set(), [tuple(stones)]
    while pending:
        now = pending.pop()
        if now in seen:
            continue
        seen.add(now)
        fills = list(due_fills(board, now))
        pending += [(*now[:cell], stone, *now[cell + 1 :]) for cell, stone in fills]
        if not fills:
            ends.add(now)
    return ends


def due_fills(board, stones):
    for r, c in board.cells:
        square = [(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c)]
        square = [board.index[row % board.rows, column % board.columns] for row, column in square]
        for turn in range(4):
            empty, left, opposite, right = (stones[cell] for cell in square[turn:] + square[:turn])
            if empty is None and left == right and {left, opposite} == {N, Z}:
                yield square[turn], left


def random_position(problem, rng, empty=0):
    """Plays at random until the game is over, or until at most this many cells are empty."""
    rules, board = problem.rules, problem.board
    position = rules.position(board, ())
    while position.mover is not None and (position.values.count(None) > empty or not empty):
        position = rng.choice(list(rules.outcomes(board, position, rng.choice(position.turns))))
    return position


def plain_value(problem, order=()):
    """Minimax on the referee, with no cut of any kind."""
    rules, board, known = problem.rules, problem.board, {}

    def value(position):
        if position.mover is None:
            return position.lead
        key = position.values, position.mover, position.scores, position.links, position.pairs
        if key not in known:
            known[key] = (max, min)[position.mover](map(value, rules.successors(board, position)))
        return known[key]

    return value(rules.position(board, tuple(order)))
