"""Every registered puzzle, and some plug-ins, on every kind of board and neighbours, against plain enumeration."""

import random
from functools import cache
from xml.etree import ElementTree

import pytest

from gridhunt_plans.registry import checker_for
from gridhunt_plans.symmetry import kept_symmetries, symmetries
from gridhunt_puzzles.boards import KINDS, NEIGHBOURS, parse_board
from gridhunt_puzzles.drawing import game_record, game_svg, game_text
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.reading import read_game, read_named_game
from gridhunt_puzzles.referee import RULES, Problem
from tests.inline import request_for, run_plan
from tests.plugins.installing import WORKING, installed

SOLITAIRES = [name for name, rules in RULES.items() if rules.has_records] + ["grundy", "path", "debt"]
GAMES = [name for name, rules in RULES.items() if not rules.has_records] + ["duel", "kayles"]
BOARDS = [
    ("1x2", None),
    ("2x3", "king"),
    ("2x3", "edge"),
    ("torus:3x3", "edge"),
    ("torus:3x3", "king"),
    ("cylinder:2x3", "edge"),
    ("cylinder:1x5", "king"),
    ("cylinder:2x3", "knight"),
    ("hex:2", None),
    ("tri:2", None),
    ("shape:[.#,###,.##]", None),
    ("shape:[#.#,..#,##,...#]", "knight"),
    ("graph:[0-1,0-2,0-3,3-4,3-5,4-5]", None),
]
NEW_BOARDS = [
    ("cylinder:3x4", "edge"),
    ("cylinder:3x3", "king"),
    ("cylinder:4x4", "edge"),
    ("tri:3", None),
    ("tri:4", None),
    ("3x4", "knight"),
    ("cylinder:3x3", "knight"),
    ("torus:3x4", "knight"),
]


@pytest.fixture(scope="module", autouse=True)
def plugins(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("plugins"), WORKING):
        yield


def next_orders(problem, order):
    for cell in set(range(problem.board.size)) - set(order):
        try:
            yield (*order, cell), tuple(problem.play((*order, cell)))
        except IllegalGame:
            continue


@cache
def optimum(problem, opening=()):
    """By trying every move on the referee. Orders with the same grid and last move go on alike in all these puzzles."""
    orders, scores = [opening], []
    while orders:
        following = {}
        for order in orders:
            longer = {(values, after[-1]): after for after, values in next_orders(problem, order)}
            scores += [] if longer else [problem.replay(order).score]
            following |= longer
        orders = list(following.values())
    return problem.loosest(scores)


def proved(problem):
    run = run_plan(request_for("prove", problem, warm_start=False))
    assert run.best.score == run.decision.bound == checker_for(problem).conclude(problem, run.evidence)
    return run.best


def as_graph(board):
    return f"graph:[{','.join(f'{a}-{b}' for a, b in board.edges)}]"


def test_the_lists_leave_nothing_out():
    boards = [parse_board(*board) for board in BOARDS]
    assert {board.kind.name for board in boards} == set(KINDS)
    assert {board.neighbours for board in boards} == {None, *NEIGHBOURS}
    assert sorted(SOLITAIRES + GAMES) == sorted(RULES)


@pytest.mark.parametrize(("board", "neighbours"), [board for board in BOARDS if not board[0].startswith("torus")])
@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_a_proof_agrees_with_plain_enumeration_and_its_game_reads_back(puzzle, board, neighbours):
    problem = Problem.parse(puzzle, board, neighbours)
    game = proved(problem)
    assert game.score == optimum(problem)
    assert read_named_game(game_record(game)) == game
    assert read_game(puzzle, game_text(game)).score == game.score
    ElementTree.fromstring(game_svg(game))
    for image in kept_symmetries(problem):
        assert problem.replay(image[cell] for cell in game.order).score == game.score


@pytest.mark.parametrize("puzzle", [name for name in SOLITAIRES if name != "debt"])
def test_a_proof_on_a_torus_agrees_with_plain_enumeration(puzzle):
    """Every cell of a torus is alike, except in `debt`, so one first move is enough."""
    problem = Problem.parse(puzzle, "torus:3x3", "edge")
    assert proved(problem).score == optimum(problem, (0,))


@pytest.mark.parametrize("method", ["beam", "anneal"])
@pytest.mark.parametrize(("board", "neighbours"), [("2x3", None), ("tri:2", None), ("cylinder:2x3", "knight")])
@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_each_method_finds_the_optimum_of_a_small_board(puzzle, board, neighbours, method):
    problem = Problem.parse(puzzle, board, neighbours)
    best = optimum(problem)
    run = run_plan(
        request_for("search", problem, method), until=lambda run: run.jobs > 40 or (run.best and run.best.score == best)
    )
    assert run.best.score == best


def plain_value(problem, position, known):
    if position.mover is None:
        return position.lead
    if (key := position.key) not in known:
        values = [plain_value(problem, after, known) for after in problem.rules.successors(problem.board, position)]
        known[key] = min(values) if position.mover else max(values)
    return known[key]


@pytest.mark.parametrize("game", GAMES)
def test_a_solve_agrees_with_plain_minimax_on_every_board_that_the_game_takes(game):
    rng, taken = random.Random(game), 0
    for board, neighbours in BOARDS:
        try:
            problem = Problem.parse(game, board, neighbours)
        except InputError:
            continue
        position = problem.rules.position(problem.board, ())
        while position.values.count(None) > (6 if problem.board.size < 9 else 4) and position.mover is not None:
            position = rng.choice(list(problem.rules.successors(problem.board, position)))
        line = run_plan(request_for("solve", problem, prefix=position.order)).decision.line
        assert problem.replay(line).score == plain_value(problem, position, {}), problem
        taken += 1
    assert taken


@pytest.mark.parametrize(
    ("puzzle", "board", "neighbours"),
    [
        (name, *board)
        for name in SOLITAIRES
        for board in NEW_BOARDS
        if name not in WORKING or (parse_board(*board).size < 10 and name != "debt")
    ],
)
def test_a_board_agrees_with_the_same_board_written_as_a_graph(puzzle, board, neighbours):
    problem = Problem.parse(puzzle, board, neighbours)
    twin = Problem.parse(puzzle, as_graph(problem.board))
    game = proved(problem)
    assert twin.replay(game.order).values == game.values
    assert proved(twin).score == game.score


@pytest.mark.parametrize(("board", "neighbours"), [*BOARDS, *NEW_BOARDS, ("cylinder:12x12", "knight"), ("tri:7", None)])
def test_a_boards_symmetries_are_a_group_that_keeps_its_edges(board, neighbours):
    board = parse_board(board, neighbours)
    group = set(symmetries(board))
    for image in group:
        assert {tuple(sorted((image[a], image[b]))) for a, b in board.edges} == set(board.edges)
        assert {tuple(image[cell] for cell in other) for other in group} == group


@pytest.mark.parametrize(("twin", "puzzle"), [("path", "differences"), ("duel", "sums-duel")])
def test_the_general_engines_agree_with_the_compiled_ones(twin, puzzle):
    def value(problem):
        if problem.rules.has_records:
            return proved(problem).score
        return problem.replay(run_plan(request_for("solve", problem), slots=3).decision.line).score

    board = "4x4" if twin == "path" else "2x4"
    assert value(Problem.parse(twin, board)) == value(Problem.parse(puzzle, board))
