"""What a plug-in may do, and what it is told when it goes wrong."""

import random
from itertools import permutations

import pytest

import gridhunt
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_families.plugins import orders
from gridhunt_kernels.general import exact
from gridhunt_plans.minimax.questions import ChooseArgs
from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import checker_for
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_plans.tree_proof import walk
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.puzzles import RULES, rules_of
from gridhunt_puzzles.referee import Problem
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.plugins.installing import WORKING, installed
from tests.reference import random_graph

OTHERS = ("compiled", "crashing", "fractional", "peeking", "refilling", "overconfident", "lopsided")


@pytest.fixture(autouse=True)
def plugins(tmp_path):
    with installed(tmp_path / "site", {**WORKING, **{name: f"samples:{name.title()}" for name in OTHERS}}):
        yield


def best_score(problem):
    return problem.loosest(problem.replay(order).score for order in permutations(range(problem.board.size)))


@pytest.mark.parametrize(
    ("name", "target", "cause"),
    [
        ("absent", "no_such_module:Puzzle", "No module named 'no_such_module'$"),
        ("plain", "math:pi", "must name a subclass"),
        ("unfinished", "samples:Unfinished", "abstract method.*score"),
        ("Capital", "samples:Debt", "lower-case"),
    ],
)
def test_a_plugin_that_cannot_be_loaded(tmp_path, name, target, cause):
    with installed(tmp_path / "site", {name: target}):
        assert name not in RULES and name not in list(RULES)
        with pytest.raises(InputError, match=cause):
            rules_of(name)


def test_a_plugin_cannot_replace_a_puzzle(tmp_path, caplog):
    with installed(tmp_path / "site", {"sums": "samples:Debt"}):
        assert not any(rules.plugin for rules in RULES.values())
    assert "gridhunt has a puzzle of the same name" in caplog.text


@pytest.mark.parametrize(
    ("puzzle", "cause"),
    [
        ("crashing", r"failed in value\(\): ZeroDivisionError.*samples.py, line"),
        ("fractional", r"failed in score\(\).*float"),
        ("peeking", "set uses_order = True"),
        ("refilling", "0 is not an empty cell"),
        ("overconfident", r"wrong bound\(\): it gives 1 after 2 moves"),
    ],
)
def test_faulty_rules_are_named(puzzle, cause):
    with pytest.raises(InputError, match=cause):
        run_plan(request_for("prove", Problem.parse(puzzle, "2x2")))


def test_a_plugins_own_solver_searches_and_its_board_check_holds():
    problem = Problem.parse("compiled", "2x2")
    run = run_plan(request_for("search", problem, prefix=(3,)), until=lambda run: run.jobs)
    assert run.decision.goals[0].solver == "general.own" and run.best.order[0] == 3
    assert run.best.score == min(problem.replay((3, *order)).score for order in permutations(range(3)))
    with pytest.raises(InputError, match=r"^compiled is for small boards"):
        Problem.parse("compiled", "11x11")


@pytest.mark.parametrize("off", [(), ("symmetry",), ("bound",), ("repeats",), ("symmetry", "bound", "repeats")])
@pytest.mark.parametrize("puzzle", ["grundy", "debt"])
def test_each_pruning_rule_keeps_the_best_game_however_a_search_is_cut(puzzle, off, monkeypatch):
    monkeypatch.setattr(walk, "STEP_WORK", 20_000)
    rng = random.Random(1)
    for board in ("2x2", random_graph(rng, 5, 3)):
        problem = Problem.parse(puzzle, board)
        args = {"aim": "-999" if problem.rules.maximise else "999", "off": off}
        exact._shared.cache_clear()
        scopes, outcomes = [Interval()], []
        while scopes:
            task = Task(problem, args, as_sent(scopes.pop(rng.randrange(len(scopes)))))
            outcomes.append(run_job("general.exact", task, max_steps=2))
            scopes += [part.scope for part in outcomes[-1].rest]
        settled = [outcome for outcome in outcomes if outcome.bound is not None]
        check_tiling(outcome.settled for outcome in settled)
        assert len(settled) > 1 and problem.loosest(outcome.bound for outcome in settled) == best_score(problem)


def test_an_estimate():
    run = run_plan(request_for("estimate", Problem.parse("debt", "2x2"), warm_start=False))
    assert run.decision.details["estimated_nodes"] > 0


def test_the_opponent_samples_a_board_that_is_too_large_to_solve():
    problem = Problem.parse("kayles", "12x12")
    advice = run_job("minimax.opponent", Task(problem, as_sent(ChooseArgs(order=[0], seed=1))), max_steps=2).data
    assert advice.value is None and advice.turn[0] in problem.rules.position(problem.board, (0,)).moves
    with pytest.raises(InputError, match="limit is 128"):
        run_plan(request_for("solve", problem))


def test_a_grid_is_read_or_refused_or_said_to_be_undecided(monkeypatch):
    monkeypatch.setattr(orders, "_MAX_WORK", 1_000_000)
    assert gridhunt.verify("path", [[1, 2], [4, 3]]).score == 6
    assert gridhunt.verify("debt", "-2 1").order == [(0, 0), (0, 1)]
    with pytest.raises(IllegalGame, match=r"cell \(1,1\) holds 5, but should hold 4"):
        gridhunt.verify("grundy", [[1, 2], [3, 5]])
    with pytest.raises(IllegalGame, match="unfinished"):
        gridhunt.verify("grundy", "1 2\n3 .")
    rows = Problem.parse("grundy", "8x8").replay(range(64)).grid
    assert gridhunt.verify("grundy", rows).score == 4
    rows[7][7] = 9
    with pytest.raises(InputError, match=r"gave up.*cell \(7,7\) holds 9.*add its moves"):
        gridhunt.verify("grundy", rows)


def test_a_new_version_sets_the_old_records_aside(tmp_path):
    def scores():
        return [record.score for record in LocalClient(Home.find()).records("debt")]

    gridhunt.submit("debt", [(0, 0), (0, 1)])
    first = checker_for(Problem.parse("debt", "1x2")).version
    with installed(tmp_path / "site", {"debt": "samples:DebtAgain"}):
        assert scores() == [] and checker_for(Problem.parse("debt", "1x2")).version != first
    with installed(tmp_path / "site", WORKING):
        assert scores() == ["0"]


def test_a_false_symmetry_is_named_and_not_used(caplog):
    problem, turned = Problem.parse("lopsided", "2x3"), Problem.parse("lopsided", "3x2")
    assert run_plan(request_for("prove", problem, warm_start=False)).decision.bound == best_score(problem)
    assert len(kept_symmetries(problem)) == 1 and "claims a false symmetry" in caplog.text
    assert not problem.rules.turns_onto(problem.board, turned.board.spec, (0, 2, 4, 1, 3, 5))
    assert rules_of("grundy").turns_onto(problem.board, turned.board.spec, (0, 2, 4, 1, 3, 5))
    assert len(kept_symmetries(Problem.parse("grundy", "3x3"))) == len(kept_symmetries(Problem.parse("duel", "3"))) == 8


def test_the_proof_version_follows_the_source_and_what_it_imports(tmp_path):
    def version(rules, helper):
        (tmp_path / "site/edited.py").write_text(f"import beside, samples\nclass Edited(samples.Debt):{rules}")
        (tmp_path / "site/beside.py").write_text(helper)
        with installed(tmp_path / "site", {"edited": "edited:Edited"}):
            return checker_for(Problem.parse("edited", "1x2")).version

    first = version("\n    pass\n", "")
    assert first == version("\r\n    pass", "") != version("\n    maximise = True\n", "")
    assert first != version("\n    pass\n", "WEIGHT = 2")
