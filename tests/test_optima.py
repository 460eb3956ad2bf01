"""All the optima, against plain enumeration."""

import random
from itertools import combinations

import networkx as nx
import pytest

from gridhunt_plans import optima
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.referee import RULES, Problem
from tests.inline import request_for, run_plan
from tests.paths.plain import every_game
from tests.reference import all_games


def random_graph(seed):
    rng = random.Random(seed)
    cells = rng.randint(4, 6)
    while True:
        edges = [pair for pair in combinations(range(cells), 2) if rng.random() < rng.choice((0.3, 0.5))]
        if len(graph := nx.Graph(edges)) == cells and nx.is_connected(graph):
            return "graph:[" + ",".join(f"{a}-{b}" for a, b in edges) + "]"


BOARDS = ["1x2", "1x5", "2x2", "2x3", "hex:2", "shape:[###,.#,.#,.#]", *map(random_graph, range(12))]


def orbit(game):
    images = kept_symmetries(game.problem)
    return frozenset(frozenset((image[cell], value) for cell, value in enumerate(game.values)) for image in images)


def check_against_enumeration(problem, games_of=all_games):
    games = list(games_of(problem))
    best = problem.loosest(game.score for game in games)
    expected = {orbit(game) for game in games if game.score == best}
    details = run_plan(request_for("prove", problem, warm_start=False, all_optima=True)).decision.details
    listed = [problem.replay(problem.board.order_of(each["order"])) for each in details["optima"]]
    assert (details["optima_count"], set(map(orbit, listed))) == (len(expected), expected), problem.board.spec


@pytest.mark.parametrize("puzzle", [name for name, rules in RULES.items() if rules.has_records])
def test_the_list_is_that_of_plain_enumeration(puzzle):
    for board in BOARDS:
        check_against_enumeration(Problem.parse(puzzle, board))


@pytest.mark.parametrize("puzzle", ["differences", "differences-product"])
@pytest.mark.parametrize("board", ["3x3", "3x4", "4x4", "torus:3x3", "tri:3"])
def test_the_search_from_the_middle_lists_them_too(puzzle, board):
    check_against_enumeration(Problem.parse(puzzle, board), every_game)


def test_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(optima, "MAX_OPTIMA", 1)
    run = run_plan(request_for("prove", Problem.parse("sums-min", "2x4"), warm_start=False, all_optima=True))
    assert "more than 1 best games" in run.decision.failure


@pytest.mark.processes
def test_the_command_lists_them_though_the_optimum_is_known(machine):
    problem = Problem.parse("differences", "4x4")
    count = len({orbit(game) for game in every_game(problem) if game.score == 92})
    result = machine.json("prove", "differences", "4x4", "--all-optima", "--workers", "1")
    assert (result["status"], result["optima_count"], len(result["optima"])) == ("optimal", count, count)
    assert f"best games, up to symmetry: {count}" in machine.run("prove", "differences", "4x4", "--all-optima").stdout
