import random

import pytest

from gridhunt_checker.claims import Claim
from gridhunt_checker.errors import Refuted
from gridhunt_checker.families import statement
from gridhunt_coordinator.results import shipped
from gridhunt_families.games.family import GAMES
from gridhunt_plans.minimax.proof import strategies_of
from gridhunt_plans.request import naming
from gridhunt_puzzles.referee import Problem
from tests.games.twins import plain_value, random_position

pytestmark = pytest.mark.processes


def claim_of(game, **more):
    value = game.problem.rules.score_text(game.score)
    return {**naming(game.problem), "score": value, "bound": value, "order": game.moves, **more}


@pytest.mark.parametrize("rules", GAMES, ids=lambda rules: rules.name)
def test_the_checkers_referee_scores_random_games_alike(check, rules):
    def replay(claim):
        return check(claim, only=lambda task: task.stage == "game")

    rng = random.Random(1)
    for board in ("3x3", "3x4", "4x4") * 4:
        problem = Problem.parse(rules.name, board)
        claim = claim_of(problem.replay(random_position(problem, rng).order), strategies={"N": [], "Z": []})
        assert list(replay(claim)) == ["game"] * rules.name.startswith("nz-")
        other = "draw" if claim["score"] in ("N", "Z") else "N"
        for change in [{"order": claim["order"][:-1]}, {"order": claim["order"] * 2}, {"score": other, "bound": other}]:
            with pytest.raises(Refuted):
                replay(claim | change)
        if rules.name.startswith("nz-"):
            with pytest.raises(Refuted):
                statement(Claim.read(claim | {"bound": None}))


@pytest.mark.parametrize(("game", "board"), [("sums-duel", "2x3"), ("differences-duel", "3x3")])
def test_exactly_the_lines_of_best_play_are_confirmed(check, game, board):
    problem, rng = Problem.parse(game, board), random.Random(2)
    assert check(claim_of(shipped.entry(problem).game))["other moves"].states > 0
    for _ in range(12):
        line = problem.replay(random_position(problem, rng).order)
        if all(plain_value(problem, line.order[:played]) == line.score for played in range(len(line.order))):
            check(claim_of(line))
        else:
            with pytest.raises(Refuted):
                check(claim_of(line))


@pytest.mark.parametrize("game", ["nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"])
def test_a_strategy_holds_only_whole_and_for_the_winner(check, game):
    problem, rng = Problem.parse(game, "3x3"), random.Random(3)
    line = shipped.entry(problem).game
    lines = strategies_of(line)["N"]
    assert check(claim_of(line, strategies={"N": lines}))["strategies"].states > len(lines)
    with pytest.raises(Refuted):
        check(claim_of(line, strategies={"N": lines[:1] + lines[2:]}))
    while (lost := problem.replay(random_position(problem, rng).order)).score != -1:
        pass
    with pytest.raises(Refuted):
        check(claim_of(lost, strategies={"Z": lines}))
