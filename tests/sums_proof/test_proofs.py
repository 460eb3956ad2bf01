"""Whole proofs, with no game to start from."""

import base64
import random
import tracemalloc
import zlib

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.checker import ProofChecker, tiles
from gridhunt_families.sums.proof.terms import FORMS, SCALE_UNIT, SOLVER, Bonus, Question, Scope, Table, formula_bound
from gridhunt_families.sums.proof.tuning import Claims
from gridhunt_kernels.sums.exact import proof_job, sweep
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Closed, Situation, Task
from gridhunt_plans.registry import solver_for
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.reference import exact_values, random_graph, random_shape
from tests.sums_proof.helpers import answer, answer_by_sharing, cuts_of, plain_optimum, prove


def assert_proves(problem, run, optimum):
    assert run.decision.done
    assert run.best.score == run.decision.bound == ProofChecker().conclude(problem, run.evidence) == optimum
    assert run.bounds == sorted(run.bounds, reverse=True)


@pytest.mark.parametrize(("problem", "score"), list(exact_values(*FORMS)), ids=str)
def test_the_reference_values(problem, score):
    assert_proves(problem, prove(problem), int(score))


@pytest.mark.parametrize("puzzle", FORMS)
def test_random_shapes_and_graphs_against_plain_enumeration(puzzle):
    rng = random.Random(puzzle)
    for _ in range(6):
        for spec in (random_shape(rng, rng.randint(2, 8)), random_graph(rng, rng.randint(2, 7), rng.randrange(8))):
            problem = Problem.parse(puzzle, spec)
            assert_proves(problem, prove(problem), plain_optimum(problem))


@pytest.mark.parametrize(
    ("puzzle", "board", "neighbours", "published"),
    [("sums", "5x5", None, 349712), ("sums-one-seed", "5x5", None, 297136), ("sums", "5x5", "edge", 448)],
)
def test_published_scores(puzzle, board, neighbours, published):
    problem = Problem.parse(puzzle, board, neighbours)
    assert_proves(problem, prove(problem), published)


def _graph(edges):
    return f"graph:[{','.join(f'{a}-{b}' for a, b in edges)}]"


@pytest.mark.parametrize(
    ("spec", "optimum"),
    [
        ("1x66", 2),
        (_graph((0, leaf) for leaf in range(1, 66)), 65),
        (_graph((a, b) for a in range(68) for b in range(a)), 2**66),
        (_graph([(0, 1), *((a, b) for a in range(1, 66) for b in range(1, a))]), 3 * 2**62),
    ],
    ids=["path", "star", "complete", "lollipop"],
)
def test_boards_wider_than_a_word_and_scores_past_a_double(spec, optimum):
    problem = Problem.parse("sums", spec)
    assert_proves(problem, prove(problem), optimum)


def test_tables_that_are_tightened_in_stages_and_split_into_jobs_prove_the_same(monkeypatch):
    problem = Problem.parse("sums", "5x5")
    monkeypatch.setattr(tuning, "goes_by_stages", lambda board: True)
    monkeypatch.setattr(tuning, "draft_budget", lambda board: 10)
    monkeypatch.setattr(tuning, "first_budget", lambda board: 30)
    monkeypatch.setattr(tuning, "balanced_budget", lambda board: 10_000)
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 1000)
    run = prove(problem)
    assert_proves(problem, run, 349712)
    assert max(len(goal.jobs) for goal in run.evidence) > 1


def test_a_lucky_length_raises_its_own_entry_and_no_other():
    board = Problem.parse("sums", "7x7").board
    chooser = Claims(
        board, Table(bonus=Bonus(), one_sink=False).extended((1000 * 2**moves for moves in range(16)), board), 10_000
    )
    claims = chooser.question().tables[0].entries[16:]
    peaks = [[0, claims[1] * 5 // 4 + 1, 0, 0], [0, claims[1] * 9 // 8, 0, 0]]
    again = chooser.after(Closed(bound=SCALE_UNIT * 5 // 4, nodes=5000, data=peaks)).question()
    assert again.first == 17
    assert again.tables[0].entries[16:] == pytest.approx([claims[0], peaks[0][1], *claims[2:]], rel=0.01)


def test_start_factors_go_by_the_distances_from_a_corner_and_from_the_rim():
    factors = Bonus(starts=((32,), (33, 34), (35, 36, 37))).start_factors(Problem.parse("sums", "7x7").board)
    assert [factors[row * 7 :][:4] for row in range(4)] == [
        [32, 33, 35, 35],
        [33, 34, 36, 36],
        [35, 36, 37, 37],
        [35, 36, 37, 37],
    ]


def test_every_bound_on_the_way_has_its_evidence():
    problem, bounds = Problem.parse("sums", "5x5"), set()

    def check(run):
        assert ProofChecker().conclude(problem, run.evidence) == run.decision.bound >= 349712
        bounds.add(run.decision.bound)

    prove(problem, until=check)
    assert len(bounds) > 2 and max(bounds) == formula_bound(problem.board)


def test_a_poor_game_to_start_from_is_beaten():
    problem = Problem.parse("sums", "4x4")
    run = run_plan(request_for("prove", problem, warm_start=False), best=problem.replay(range(16)))
    assert_proves(problem, run, 2473)


def test_two_seeds_ask_the_same_goals_as_sums_so_a_store_can_reuse_them():
    sums, two = (prove(Problem.parse(puzzle, "4x5")) for puzzle in ("sums", "sums-two-seeds"))
    assert [goal.args for goal in sums.evidence] == [goal.args for goal in two.evidence]


@pytest.fixture(scope="module")
def last_search():
    problem = Problem.parse("sums", "6x6")
    run = run_plan(request_for("prove", problem, warm_start=False), shipped.entry(problem).game)
    return problem, Question.model_validate(run.evidence[-1].args | {"threshold": run.best.score - 1}), run.best.score


def test_jobs_that_take_over_a_layer_repeat_little(last_search, monkeypatch):
    problem, question, optimum = last_search
    whole, _ = answer(problem, question)
    monkeypatch.setattr(proof_job, "LEAST_PART", whole.nodes // 3)
    monkeypatch.setattr(sweep, "STEP_WORK", 10_000)
    outcomes = answer_by_sharing(problem, question, random.Random(0))
    assert max(outcome.bound for outcome in outcomes) == whole.bound == optimum
    assert len(outcomes) > 4 and sum(outcome.nodes for outcome in outcomes) < 1.4 * whole.nodes


def first_split(problem, question, parts=2):
    solver = solver_for(SOLVER, Task(problem, as_sent(question), ""))
    while solver.step(None):
        if solver.outcome().wants_split:
            return solver.split(parts)
    raise AssertionError("the job never asked to be split")


def test_sampled_shares_are_near_the_work_of_the_parts_and_change_no_result(last_search, monkeypatch):
    problem, question, optimum = last_search
    low = Question(tables=question.tables, form="sums", threshold=optimum * 8 // 10)
    monkeypatch.setattr(proof_job, "_SAMPLE_SHARE", 100)
    monkeypatch.setattr(proof_job, "_MOST_SAMPLE", 300)
    monkeypatch.setattr(proof_job, "_WIDE_POWER", 0)  # so that a guess would give equal shares
    with monkeypatch.context() as narrow:
        narrow.setattr(proof_job, "JOB_WIDTH", 2000)
        parts = first_split(problem, low).rest
    first, second = (answer(problem, low, Scope(cuts=part.scope.cuts))[0] for part in parts)
    assert max(first.bound, second.bound) == optimum
    assert second.nodes / first.nodes > 1.5
    assert parts[1].share / parts[0].share == pytest.approx(second.nodes / first.nodes, rel=0.35)


def test_a_job_gives_away_no_more_states_than_a_report_holds(last_search, monkeypatch):
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 1000)
    half = first_split(*last_search[:2]).rest[1].scope.layer
    monkeypatch.setattr(proof_job, "MOST_LAYER_BYTES", len(half.coded) // 2)
    fewer = first_split(*last_search[:2]).rest[1].scope.layer
    assert len(fewer.coded) <= len(half.coded) // 2 and fewer.states < half.states


@pytest.mark.parametrize("damage", ["cut short", "illegal move", "wrong depth"])
def test_damaged_states_fail_their_job(last_search, monkeypatch, damage):
    problem, question, _ = last_search
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 1000)
    scope = as_sent(first_split(problem, question).rest[1].scope)
    layer = scope["layer"]
    layer |= {
        "cut short": {"coded": layer["coded"][:-40]},
        "illegal move": {"coded": base64.b64encode(zlib.compress(bytes(layer["depth"] + 1))).decode()},
        "wrong depth": {"depth": layer["depth"] + 1},
    }[damage]
    with pytest.raises(ValueError, match="handed over"):
        run_job(SOLVER, Task(problem, as_sent(question), scope))


def test_a_jobs_progress_is_within_a_factor_of_two_of_the_work_left(last_search, monkeypatch):
    problem, question, _ = last_search
    monkeypatch.setattr(sweep, "STEP_WORK", 10_000)
    solver, seen = solver_for(SOLVER, Task(problem, as_sent(question), "")), []
    while solver.step(None):
        seen.append(solver.outcome())
    shares = [(step.nodes / solver.outcome().nodes, step.progress) for step in seen]
    ratios = [(1 / told - 1) / (1 / true - 1) for true, told in shares if 0.1 < true < 0.9]
    assert len(ratios) > 5 and min(ratios) > 0.5 and max(ratios) < 2


def test_a_job_with_little_memory_hands_back_the_rest(last_search):
    problem, question, _ = last_search
    low = Question(tables=question.tables, form="sums", threshold=question.threshold * 9 // 10)
    outcome = run_job(SOLVER, Task(problem, low.model_dump(), "", memory=2**20))
    assert outcome.rest and sum(part.share for part in outcome.rest) < 1
    assert tiles([cuts_of(scope) for scope in (outcome.settled, *(part.scope for part in outcome.rest))])


def test_layers_take_memory_only_as_they_grow_and_lose_nothing_by_it(last_search, monkeypatch):
    problem, question, optimum = last_search
    tracemalloc.start()
    roomy, _ = answer(problem, question)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(sweep, "_FIRST_ROOM", 1)
    monkeypatch.setattr(sweep, "_ROOM_GROWTH", 2)
    grown, run = answer(problem, question)
    assert peak < 50 * 2**20
    assert (grown.bound, grown.nodes, run.jobs) == (optimum, roomy.nodes, 1)


def test_a_job_that_is_refused_more_memory_hands_back_the_rest(last_search, monkeypatch):
    problem, question, optimum = last_search
    new_layer = sweep._new_layer
    monkeypatch.setattr(sweep, "_FIRST_ROOM", 2000)
    monkeypatch.setattr(sweep, "_new_layer", lambda room: new_layer(room if room <= 2000 else 2**50))
    closed, run = answer(problem, question)
    assert closed.bound == optimum and run.jobs > 1


def test_a_job_that_is_stopped_settles_nothing_and_loses_nothing(last_search, monkeypatch):
    problem, question, _ = last_search
    monkeypatch.setattr(sweep, "STEP_WORK", 3000)
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 500)
    solver = solver_for(SOLVER, Task(problem, question.model_dump(), ""))
    while solver.step(None):
        outcome = solver.outcome()
        assert outcome.bound is None and tiles([cuts_of(part.scope) for part in outcome.rest])
    assert len(outcome.rest) > 1


def test_an_estimate_is_near_the_cost_of_the_proof():
    problem = Problem.parse("sums", "6x6")
    proof = prove(problem)
    cost = run_plan(request_for("prove", problem, warm_start=False), best=proof.best).nodes
    details = run_plan(request_for("estimate", problem, warm_start=False), best=proof.best).decision.details
    assert proof.best.score == 150941453
    assert cost / 2 < details["estimated_nodes"] < cost * 2 and details["core_hours"] > 0


@pytest.mark.parametrize("board", ["1x1", "2x2", "4x4"])
def test_an_estimate_needs_no_game(board):
    run = run_plan(request_for("estimate", Problem.parse("sums", board), warm_start=False))
    assert run.decision.done and run.decision.details["core_hours"] < 0.01


@pytest.mark.parametrize("kind", ["prove", "estimate"])
def test_a_board_past_the_limit_is_refused(kind):
    assert plan_for(request_for(kind, Problem.parse("sums", "10x10"))).decide(None, {}, Situation()).bound > 2**77
    with pytest.raises(InputError, match="101 cells, and the limit for a proof is 100"):
        plan_for(request_for(kind, Problem.parse("sums", "1x101")))
