"""The exact search against plain enumeration."""

import random

import pytest

from gridhunt_families.differences.bounds import length_bound
from gridhunt_families.differences.paths import rings
from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import checker_for, solver_for
from gridhunt_plans.tree_proof import walk
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_puzzles.referee import Problem
from tests.inline import request_for, run_job, run_plan
from tests.paths.plain import PUZZLES, every_game, images, optimum, problems
from tests.reference import exact_values, random_graph

pytestmark = pytest.mark.parametrize("puzzle", PUZZLES)
bounded_orders = pytest.mark.parametrize("order", [None, "middle"])
every_order = pytest.mark.parametrize("order", [None, "middle", "start"])


def search(problem, aim, **switches):
    outcome = run_job("paths.exact", Task(problem, {"aim": str(aim), **switches}, Interval()))
    assert not outcome.rest
    return outcome


def test_reference_values_are_proved_with_no_game_to_start_from(puzzle):
    for problem, score in exact_values(puzzle):
        run = run_plan(request_for("prove", problem, warm_start=False))
        assert run.best.score == run.decision.bound == int(score), problem
        assert checker_for(problem).conclude(problem, run.evidence) == int(score)


ONLY_FROM_ENDS = ("dead_ends", "forced_edges")
RULES = (*ONLY_FROM_ENDS, "bound", "connected", "symmetry", "formula", "planar", "colours", "sides")
ALONE = [RULES, (), ("bound",), ("connected",), ("symmetry",), ("colours",)]
FROM_ENDS = [*ALONE, *zip(ONLY_FROM_ENDS), ("formula",), ("bound", "planar"), ("formula", "planar")]


@pytest.mark.parametrize(
    ("order", "on"), [*((None, on) for on in FROM_ENDS), *(("middle", on) for on in [*ALONE, ("bound", "sides")])]
)
def test_no_rule_prunes_the_best_game_at_the_tightest_aim(puzzle, order, on):
    for problem in problems(puzzle):
        best = optimum(problem)
        outcome = search(problem, best - 1, order=order, off=[rule for rule in RULES if rule not in on])
        assert problem.replay(outcome.games[-1]).score == outcome.bound == best, problem.board.spec


@bounded_orders
def test_every_rule_prunes_something(puzzle, order):
    def nodes(*off):
        return search(problem, 250 if puzzle == "differences" else 10**17, order=order, off=off).nodes

    problem = Problem.parse(puzzle, "5x5")
    for rule in set(RULES) - set(ONLY_FROM_ENDS if order else ["sides"]):
        others = ("forced_edges",) if rule in ("dead_ends", "connected") else ()
        if (puzzle, rule) != ("differences", "planar"):  # the cuts alone bound a square's sum better
            assert nodes(*others, rule) > nodes(*others), rule


@every_order
def test_no_game_near_the_best_is_pruned(puzzle, order):
    for problem in problems(puzzle):
        scores = sorted({game.score for game in every_game(problem)})
        aim = scores[-12:][0] - 1
        wanted = {game.order for game in every_game(problem) if game.score > aim}
        assert wanted <= images(problem, search(problem, aim, order=order, ties=True).games), problem.board.spec


@pytest.mark.parametrize("board", ["5x5", "hex:3", "cylinder:4x5", "tri:6", "shape:[#####,#####,##.##,#####,####]"])
def test_the_search_from_the_middle_meets_the_same_good_games_as_a_plain_listing(puzzle, board):
    """On boards where the rule `sides` has room to prune, and some of these games leave cells empty."""
    problem = Problem.parse(puzzle, board)
    best = search(problem, 0, order="middle").bound
    aim = best * 9 // 10 if puzzle == "differences" else best // 6
    listed, found = (search(problem, aim, order=order, ties=True).games for order in ("start", "middle"))
    assert rings(problem.board)
    assert images(problem, listed) <= images(problem, found)
    assert max(problem.replay(order).score for order in listed) == best


def test_only_a_flat_board_has_rings(puzzle):
    assert not any(rings(Problem.parse(puzzle, *board).board) for board in [("4x4", "king"), ("torus:4x4",)])


def test_the_formula_and_its_caps_hold_for_every_game(puzzle):
    for problem in problems(puzzle):
        bounds = {}
        for game in every_game(problem):
            empty = tuple(cell for cell, value in enumerate(game.values) if value is None)
            if empty not in bounds:
                bounds[empty] = [length_bound(problem, len(game.order), named) for named in ((), empty)]
            differences = [
                abs(x - y) for a, b in problem.board.edges if (x := game.values[a]) and (y := game.values[b])
            ]
            chords = sorted((difference for difference in differences if difference > 1), reverse=True)
            for score, caps, _ in bounds[empty]:
                assert game.score <= score
                assert len(chords) <= len(caps)
                assert all(chord <= cap for chord, cap in zip(chords, caps[::-1], strict=False))


def test_jobs_stopped_at_every_step_still_tile_the_proof(puzzle, monkeypatch):
    monkeypatch.setattr(walk, "STEP_WORK", 2_000)
    jobs = 0
    for problem in problems(puzzle)[::4]:
        run = run_plan(request_for("prove", problem, warm_start=False), max_steps=1)
        assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == optimum(problem)
        jobs += run.jobs
    assert jobs > 150


@every_order
def test_jobs_split_at_every_step_meet_each_game_once(puzzle, order, monkeypatch):
    monkeypatch.setattr(walk, "STEP_WORK", 2_000)
    monkeypatch.setattr(walk, "JOB_STEPS", 10**9)
    problem, args = Problem.parse(puzzle, "3x3"), {"aim": "0", "order": order, "ties": True}
    scopes, settled, found, splits = [Interval()], [], [], 0
    while scopes:
        solver = solver_for("paths.exact", Task(problem, args, scopes.pop()))
        while solver.step(None):
            if given := solver.split(3):
                scopes += [part.scope for part in given.rest[1:]]
                settled.append(given.settled)
                splits += 1
        outcome = solver.outcome()
        scopes += [part.scope for part in outcome.rest]
        settled.append(outcome.settled)
        found += outcome.games
    monkeypatch.undo()
    check_tiling(filter(None, settled))
    assert splits > 20
    assert sorted(found) == sorted(search(problem, 0, order=order, ties=True).games)


@every_order
def test_each_game_is_met_in_the_one_interval_that_holds_its_key(puzzle, order):
    problem, rng = Problem.parse(puzzle, "3x3"), random.Random(1)
    cuts = sorted({tuple(rng.randrange(limit) for limit in (4, 9, 9, 9)[: rng.randint(1, 4)]) for _ in range(40)})
    args = {"aim": "0", "order": order, "ties": True}
    pieces = [Interval(*ends) for ends in zip([(), *cuts], [*cuts, Interval().high], strict=True)]
    found = [game for piece in pieces for game in run_job("paths.exact", Task(problem, args, piece)).games]
    assert sorted(found) == sorted(search(problem, 0, order=order, ties=True).games)


@every_order
@pytest.mark.parametrize("cells", [70, 128])
def test_sets_of_cells_work_across_both_words(puzzle, order, cells):
    """A small graph with a long tail of cells, all numbered at random, so that edges have every offset."""
    rng = random.Random(cells)
    edges = [*Problem.parse(puzzle, random_graph(rng, 6, 4)).board.edges, *((i, i + 1) for i in range(5, cells - 1))]
    names = rng.sample(range(cells), cells)
    problem = Problem.parse(puzzle, f"graph:[{','.join(f'{names[a]}-{names[b]}' for a, b in edges)}]")
    best = optimum(problem)
    scope = Interval() if order == "start" else Interval((), (4,))
    outcome = run_job("paths.exact", Task(problem, {"aim": str(best - 1), "order": order}, scope))
    assert problem.replay(outcome.games[-1]).score == best


def test_boards_of_81_cells_with_nothing_to_search_are_proved_at_once(puzzle):
    star = ",".join(f"0-{cell}" for cell in range(1, 81))
    for board, scores in (("1x81", (80, 1)), (f"graph:[{star}]", (2, 1))):
        run = run_plan(request_for("prove", Problem.parse(puzzle, board), warm_start=False))
        assert run.best.score == run.decision.bound == scores[PUZZLES.index(puzzle)]


def test_a_clique_with_more_chords_than_tracked_caps_is_proved(puzzle):
    edges = ",".join(f"{a}-{b}" for a in range(20) for b in range(a))
    problem = Problem.parse(puzzle, f"graph:[{edges}]")
    assert run_plan(request_for("prove", problem, warm_start=False)).decision.bound == problem.replay(range(20)).score
