"""Each rule alone, and all together when split into jobs, against plain enumeration."""

import random
from functools import cache

import pytest

from gridhunt_families.sums.proof.checker import tiles
from gridhunt_families.sums.proof.terms import FORMS, RULES, SCALE_UNIT, Bonus, Question, Table
from gridhunt_kernels.sums.exact import proof_job, sweep
from gridhunt_puzzles.referee import Problem
from tests.reference import all_games, random_graph, random_shape
from tests.sums_proof.helpers import answer, answer_by_sharing, cuts_of, plain_optimum, plain_peaks, prove, table_of

STARTS = ((35,), (47, 32), (41, 60))
BONUSES = (
    Bonus(starts=STARTS),
    Bonus(places=(130, 125, 120, 118, 105, 105), starts=((33,), (52, 37), (44, 64))),
    Bonus(places=(110, 110, 110, 110, 103), thin=(130, 115, 105), starts=STARTS),
    Bonus(
        fitted=(((1370, 1240, 1220),), ((1290, 1160, 1130, 1090, 1060), (1100, 1100, 1000)), ((1200,), (1340, 1110)))
    ),
)
MANY_SINKS = ("shape:[#.#,.#.,#.#]", "shape:[#.#.#,.#.#.,#...#]", "graph:[0-1,0-2,0-3,1-2,1-4,1-5,2-6,3-7]")


def _boards():
    rng = random.Random(3)
    shapes = [(random_shape(rng, 8, side=4), neighbours) for neighbours in ("king",) * 7 + ("edge",) * 3]
    graphs = [(random_graph(rng, 8, extra), None) for extra in (1, 4, 7, 12)]
    return [*shapes, *graphs, *((spec, None) for spec in (*MANY_SINKS, "2x4", "hex:2"))]


BOARDS = _boards()
ONLY = {"none": RULES, "all": (), **{rule: tuple(other for other in RULES if other != rule) for rule in RULES}}
optimum, peaks = cache(plain_optimum), cache(plain_peaks)


def exact_tables(problem):
    board, one_sink = problem.board, FORMS[problem.rules.name].seeds == 1
    return tuple(table_of(board, bonus, one_sink, peaks(board, bonus, one_sink)) for bonus in BONUSES)


@pytest.fixture
def tiny_jobs(monkeypatch):
    monkeypatch.setattr(proof_job, "LEAST_PART", 5)
    monkeypatch.setattr(sweep, "STEP_WORK", 40)


@pytest.mark.parametrize("puzzle", FORMS)
def test_the_plain_twin_agrees_with_the_referee(puzzle):
    problem = Problem.parse(puzzle, "shape:[#.#,.##,#.#]")
    assert plain_optimum(problem) == max(game.score for game in all_games(problem))


@pytest.mark.parametrize("spec", MANY_SINKS)
def test_some_boards_here_need_three_isolated_cells(spec):
    assert optimum(Problem.parse("sums", spec)) > optimum(Problem.parse("sums-two-seeds", spec))


@pytest.mark.parametrize("rule", ONLY)
@pytest.mark.parametrize("puzzle", FORMS)
def test_no_rule_loses_the_best_game_with_the_tightest_tables_and_threshold(puzzle, rule):
    for spec, neighbours in BOARDS:
        problem = Problem.parse(puzzle, spec, neighbours)
        closed, _ = answer(
            problem, Question(tables=exact_tables(problem), form=puzzle, threshold=optimum(problem) - 1, off=ONLY[rule])
        )
        assert closed.best.score == closed.bound == optimum(problem), problem


@pytest.mark.parametrize("rule", ONLY)
@pytest.mark.parametrize("puzzle", ["sums", "sums-one-seed"])
def test_no_rule_lets_an_entry_pass_that_is_a_little_too_low(puzzle, rule):
    for index, (spec, neighbours) in enumerate(BOARDS):
        problem = Problem.parse(puzzle, spec, neighbours)
        board, table = problem.board, exact_tables(problem)[index % len(BONUSES)]
        for moves in (board.size - 2, board.size):
            peak = peaks(board, table.bonus, table.one_sink)[moves - 1] * 1000
            low = table.head(moves - 1).extended([int(peak * 999 / 1000)], board)
            question = Question(tables=(low,), first=moves, off=ONLY[rule])
            proved = question.proved_table(answer(problem, question)[0].bound, board).entries[-1]
            assert peak <= proved <= max(peak * 1.002, low.entries[-1]), problem


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_saves_states(rule):
    problem = Problem.parse("sums", "4x5")
    tables = Question.model_validate(prove(problem).evidence[-1].args).tables
    question = (
        Question(tables=tables[-1:], first=17)
        if rule == "omission"
        else Question(tables=tables, form="sums", threshold=20_000)
    )
    without = ("dominance", "scaled") if rule == "dominance" else (rule,)
    fewer, more = (answer(problem, question.model_copy(update={"off": off}))[0] for off in (without[1:], without))
    assert fewer.nodes < more.nodes
    assert fewer.bound == more.bound


@pytest.mark.parametrize("puzzle", FORMS)
def test_jobs_that_run_out_of_room_again_and_again_find_the_best_game_and_tile_the_space(puzzle, monkeypatch):
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 6)
    jobs = 0
    for spec, neighbours in BOARDS:
        problem = Problem.parse(puzzle, spec, neighbours)
        question = Question(tables=exact_tables(problem), form=puzzle, threshold=optimum(problem) * 3 // 4)
        closed, run = answer(problem, question)
        assert closed.best.score == closed.bound == optimum(problem), problem
        assert tiles([cuts_of(job.scope) for job in run.exact_goals["goal"].jobs])
        jobs += run.jobs
    assert jobs > 1.5 * len(BOARDS)


@pytest.mark.parametrize("faults", [0, 0.3])
@pytest.mark.parametrize("puzzle", FORMS)
def test_jobs_that_hand_over_their_states_find_the_best_game_and_tile_the_space(puzzle, faults, tiny_jobs):
    jobs, rng = 0, random.Random(puzzle)
    for spec, neighbours in BOARDS[faults > 0 :: 2]:
        problem = Problem.parse(puzzle, spec, neighbours)
        question = Question(tables=exact_tables(problem), form=puzzle, threshold=optimum(problem) * 9 // 10)
        outcomes = answer_by_sharing(problem, question, rng, faults=faults)
        assert max(outcome.bound for outcome in outcomes) == optimum(problem), problem
        assert tiles([outcome.settled.cuts for outcome in outcomes])
        jobs += len(outcomes)
    assert jobs > 1.5 * len(BOARDS[faults > 0 :: 2])


@pytest.mark.parametrize("faults", [0, 0.3])
def test_jobs_of_a_table_goal_that_hand_over_their_states_meet_a_game_that_breaks_it(faults, tiny_jobs, monkeypatch):
    monkeypatch.setattr(proof_job, "LEAST_PART", 25)
    jobs, rng = 0, random.Random(1)
    for index, (spec, neighbours) in enumerate(BOARDS):
        problem = Problem.parse("sums", spec, neighbours)
        board, table = problem.board, exact_tables(problem)[index % len(BONUSES)]
        moves = board.size - index % 2
        peak = peaks(board, table.bonus, table.one_sink)[moves - 1] * 1000
        question = Question(tables=(table.head(moves - 1).extended([int(peak * 9 / 10)], board),), first=moves)
        outcomes = answer_by_sharing(problem, question, rng, faults=faults)
        proved = question.proved_table(max(outcome.bound for outcome in outcomes), board).entries[-1]
        assert peak <= proved <= max(peak * 1.002, question.tables[0].entries[-1]), problem
        jobs += len(outcomes)
    assert jobs > 1.5 * len(BOARDS)


@pytest.mark.parametrize("one_sink", [False, True])
def test_a_table_goal_of_many_entries_and_jobs_is_raised_until_it_holds(one_sink, monkeypatch):
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 150)
    for index, (spec, neighbours) in enumerate(BOARDS):
        problem, bonus = Problem.parse("sums", spec, neighbours), BONUSES[index % len(BONUSES)]
        true = peaks(problem.board, bonus, one_sink)
        question = Question(
            tables=(Table(bonus=bonus, one_sink=one_sink).extended((int(peak * 900) for peak in true), problem.board),)
        )
        scale = answer(problem, question)[0].bound
        needed = max(peak * 1000 / entry for peak, entry in zip(true, question.tables[0].entries, strict=True))
        assert needed <= scale / SCALE_UNIT <= max(1, needed * 1.001), problem
