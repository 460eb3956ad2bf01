import random
from math import prod

import pytest

from gridhunt_checker import differences
from gridhunt_checker.claims import Claim
from gridhunt_checker.errors import Refuted
from gridhunt_checker.runner import Limits, Runner
from gridhunt_puzzles.referee import Problem
from tests.checker.claims import claim_of, shipped_manifest
from tests.reference import random_graph, random_shape

pytestmark = pytest.mark.processes

PUZZLES = {"differences": sum, "differences-product": prod}
FLAT_BOARDS = [("4x4", "edge"), ("3x5", "edge"), ("2x6", "edge"), ("hex:2", None)]


def plain_optima(problem):
    """By number of cells, the best score of any path."""
    near, total, best = problem.board.adjacency, PUZZLES[problem.rules.name], {}
    paths = [([cell], []) for cell in range(len(near))]
    while paths:
        path, gaps = paths.pop()
        best[len(path)] = max(best.get(len(path), 0), total(gaps))
        for cell in set(near[path[-1]]) - set(path):
            fresh = [len(path) - at for at, other in enumerate(path) if other in near[cell]]
            paths.append(([*path, cell], gaps + fresh))
    return best


def boards():
    rng = random.Random(1)
    yield from [("4x4", "edge"), ("3x5", "edge"), ("3x3", "king"), ("hex:2", None), ("torus:3x3", "edge")]
    for _ in range(2):
        yield random_graph(rng, 10, rng.randrange(9)), None
        yield random_shape(rng, 12), "edge"


@pytest.fixture
def holds(work):
    def holds(problem, length, bound):
        claim = Claim(problem.rules.name, problem.board.spec, problem.board.neighbours, str(bound), str(bound), [])
        tasks = [task for task in differences.tasks(claim, None) if f"of {length} cells" in task.claim]
        try:
            return Runner(work, Limits(1)).run(tasks, claim.board)[0].done
        except Refuted:
            return False

    return holds


@pytest.fixture
def order(request, monkeypatch):
    monkeypatch.setattr(differences, "MOST_FACES_FROM_THE_ENDS", {"ends": 999, "middle": 0}[request.param])


@pytest.mark.parametrize("puzzle", PUZZLES)
@pytest.mark.parametrize(
    "order, board, neighbours",
    [*(("ends", *board) for board in boards()), *(("middle", *board) for board in FLAT_BOARDS)],
    indirect=["order"],
)
def test_each_length_has_the_optimum_of_plain_enumeration(holds, order, puzzle, board, neighbours):
    problem = Problem.parse(puzzle, board, neighbours)
    for length, best in plain_optima(problem).items():
        assert length == 1 or (holds(problem, length, best) and not holds(problem, length, best - 1))


@pytest.mark.parametrize("puzzle", PUZZLES)
@pytest.mark.parametrize("board", ["5x5", "6x6", "hex:3"])
@pytest.mark.parametrize("order", ["ends", "middle"], indirect=True)
def test_a_shipped_bound_is_confirmed_and_one_lower_is_refuted(check, order, puzzle, board):
    manifest = shipped_manifest(puzzle, board)
    assert check(manifest)["paths"].states
    with pytest.raises(Refuted, match="it is false that no path of"):
        check(claim_of(Problem.parse(puzzle, board, None), int(manifest["bound"]) - 1))


def test_a_bound_is_refuted_on_a_wrong_board(check):
    with pytest.raises(Refuted, match="it is false that no path of"):
        check({**shipped_manifest("differences", "5x5"), **claim_of(Problem.parse("differences", "5x6", None), 262)})


@pytest.mark.parametrize("order, flaw", [([[0, 0], [1, 1]], "not a path"), ([[0, 0], [0, 1]], "unfinished")])
def test_an_illegal_game_is_refuted(check, order, flaw):
    with pytest.raises(Refuted, match=flaw):
        check({**shipped_manifest("differences", "3x3"), "order": order})
