"""Tables whose entries are guessed and checked side by side, and proofs that an earlier release left unfinished."""

import copy
import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.store.migrations.searches import upgrade_progress
from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.terms import FORMS, SOLVER, Question
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Evidence, Goal, Part, Settled, Situation
from gridhunt_puzzles.referee import Problem
from tests import inline
from tests.inline import Run, as_sent, request_for, run_goal, run_plan
from tests.reference import random_shape
from tests.sums_proof.helpers import finish_in_any_order, plain_optimum, plain_peaks, prove

UNFINISHED = json.loads((Path(__file__).parents[1] / "data/sums-6x6-unfinished-0.1.json").read_text())
SIX, SIX_OPTIMUM = Problem.parse("sums", "6x6"), 150941453


@pytest.fixture
def false_guesses(monkeypatch):
    """The claims are far too low."""
    monkeypatch.setattr(tuning, "can_guess", lambda board: True)
    monkeypatch.setattr(tuning, "guessed_table", lambda blank, board: blank.extended([0] * board.size, board))


@pytest.mark.parametrize("puzzle", FORMS)
def test_false_claims_never_give_a_false_bound_in_whatever_order_the_goals_close(puzzle, false_guesses):
    rng, withdrawn = random.Random(puzzle), 0
    for _ in range(8):
        problem = Problem.parse(puzzle, random_shape(rng, 8, side=4))
        optimum, request = plain_optimum(problem), request_for("prove", problem, warm_start=False)
        run = Run(problem.replay(range(problem.board.size)))
        for decision in finish_in_any_order(request, rng, run):
            assert decision.bound >= optimum
            withdrawn += len(decision.drop) * (not decision.done)
        assert run.best.score == run.decision.bound == optimum
        table = run.decision.memo.tables[0].table
        true = plain_peaks(problem.board, table.bonus, table.one_sink)
        assert all(peak * 1000 <= entry for peak, entry in zip(true, table.entries, strict=False))
    assert withdrawn


def test_every_check_and_the_board_search_are_open_at_once():
    request, run = request_for("prove", SIX, warm_start=False), Run(SIX.replay(UNFINISHED["best"]))
    decisions = list(finish_in_any_order(request, random.Random(1), run))
    *checks, board = (goal.args for goal in decisions[0].goals)
    assert [check.first for check in checks] == list(range(1, 37, 4)) and board.threshold == SIX_OPTIMUM
    assert not any(decision.goals for decision in decisions[1:]), "a guess was false"
    assert run.decision.bound == SIX_OPTIMUM


def test_a_board_search_that_ends_first_waits_for_its_tables():
    request, run = request_for("prove", SIX, warm_start=False), Run(SIX.replay(UNFINISHED["best"]))
    decision = run_plan(request, run.best, until=lambda run: len(run.decision.goals) > 1).decision
    *checks, board = decision.goals
    closed, still_open = {board.id: run_goal(request, board, run)}, frozenset(goal.id for goal in checks)
    after = plan_for(request).decide(as_sent(decision.memo), closed, Situation(run.best, still_open))
    assert closed[board.id].bound == SIX_OPTIMUM < after.bound == decision.bound
    assert not (after.done or after.goals or after.drop)


def test_a_long_proof_gives_a_bound_on_the_way_and_a_short_wait_does_not(monkeypatch):
    monkeypatch.setattr(tuning, "last_search_nodes", lambda problem: 1e10)
    request, best = request_for("prove", SIX, warm_start=False), SIX.replay(UNFINISHED["best"])
    for slots, ratios in ((1, [1.35, 1]), (1000, [1])):
        goals = run_plan(request, best, slots=slots).exact_goals.values()
        thresholds = [Question.model_validate(goal.args).threshold for goal in goals if goal.args["form"]]
        assert [threshold / SIX_OPTIMUM for threshold in thresholds] == pytest.approx(ratios, rel=0.001)


def upgraded(request, memo, scopes=()):
    goal = {"name": "", "tally": {}, "solver": SOLVER, "waiting": [{"scope": scope} for scope in scopes]}
    search = {"request": {"kind": request.kind, "puzzle": request.puzzle}}
    file = upgrade_progress({"format_version": 1, "search": search, "memo": memo, "goals": [goal]})
    return file["memo"], [job["scope"] for job in file["goals"][0]["waiting"]]


def test_an_old_memo_that_lacks_its_trend_gives_up_its_open_goal_and_asks_another():
    old, goal, _ = copy.deepcopy(UNFINISHED["stops"]["tables"]).values()
    del old["tables"][0]["footing"]
    request = request_for("prove", SIX, warm_start=False)
    decision = plan_for(request).decide(upgraded(request, old)[0], {}, Situation(open=frozenset([goal["id"]])))
    assert decision.drop == [goal["id"]]
    assert [again.args.first for again in decision.goals] == [goal["args"]["first"]]


def test_an_old_proof_that_was_still_surveying_begins_again():
    request = request_for("prove", SIX, warm_start=False)
    work = {"name": "table-a", "table": {"bonus": {}, "one_sink": False}, "claimed": None}
    memo, _ = upgraded(request, {"tables": [work], "rungs": 0, "threshold": None})
    decision = plan_for(request).decide(memo, {}, Situation(open=frozenset(["table-a.survey"])))
    assert decision.drop == ["table-a.survey"] and decision.goals[0].args.first == 1


def test_an_old_minimising_proof_goes_on_depth_first():
    request = request_for("prove", Problem.parse("sums-min", "3x4"), warm_start=False)
    memo, _ = upgraded(request, {"exact": {"bound": "5", "rounds": 1}})
    decision = plan_for(request).decide(memo["exact"], {}, Situation())
    assert (decision.bound, decision.evidence) == (5, ["round-1"])
    assert [(goal.id, goal.solver) for goal in decision.goals] == [("round-2", "sums.min")]


@pytest.mark.parametrize("stop", UNFINISHED["stops"])
def test_what_version_0_1_left_unfinished_ends_right(stop):
    memo, goal, closed = UNFINISHED["stops"][stop].values()
    request = request_for("estimate" if stop == "estimate" else "prove", SIX, warm_start=False)
    memo, scopes = upgraded(request, memo, goal["scopes"])
    run = Run(SIX.replay(UNFINISHED["best"]))
    for done in closed:
        run.exact_goals[done["id"]] = Evidence(**done | {"jobs": [Settled(**job) for job in done["jobs"]]})
    still_open = Goal(goal["id"], SOLVER, goal["args"], list(map(Part, scopes)), goal["exact"])
    *_, last = finish_in_any_order(request, random.Random(0), run, memo, [still_open])
    assert last.details["estimated_nodes"] > 0 if stop == "estimate" else last.bound == SIX_OPTIMUM


@pytest.mark.parametrize("guessed", [True, False])
def test_a_looser_bound_that_no_game_accounts_for_is_never_asked_again(guessed, false_guesses, monkeypatch):
    """Where two workers disagree, a goal closes with one's bound and the other's data. The store then reuses it."""
    monkeypatch.setattr(tuning, "can_guess", lambda board: guessed)
    monkeypatch.setattr(tuning, "draft_budget", lambda board: 10)
    asked, honest = Counter(), inline.run_goal

    def without_peaks(request, goal, run, max_steps):
        asked[json.dumps(as_sent(goal.args))] += goal.exact
        assert max(asked.values()) <= 2
        closed = honest(request, goal, run)
        return replace(closed, data=[[1] * len(job) if isinstance(job, list) else job for job in closed.data])

    monkeypatch.setattr(inline, "run_goal", without_peaks)
    problem = Problem.parse("sums", "3x4" if guessed else "4x4")
    assert prove(problem).decision.bound == shipped.entry(problem).game.score


def test_a_score_that_never_comes_with_its_game_ends_the_proof(monkeypatch):
    honest = inline.run_job
    monkeypatch.setattr(inline, "run_job", lambda *job: replace(honest(*job), games=()))
    decision = prove(Problem.parse("sums", "4x5")).decision
    assert "22634 without a game" in decision.failure and decision.bound == 22634
