import json
import random
from collections import Counter

import pytest

import gridhunt
from gridhunt_plans.population import MAX_MEMBERS, Population
from gridhunt_plans.protocol import Closed, Situation
from gridhunt_plans.search import SearchPlan
from gridhunt_plans.symmetry import partition, symmetries
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from tests.inline import as_sent, request_for, run_plan
from tests.reference import all_games

SUMS = Problem.parse("sums", "6x6")


def goals_of(request, count, best=None, result=lambda goal: Closed()):
    """Closes each goal as soon as it is asked for. Returns them all, and the last memo."""
    plan, memo, closed, goals = SearchPlan(request), None, {}, []
    while len(goals) < count:
        decision = plan.decide(memo, closed, Situation(best))
        assert not decision.done
        memo, closed = as_sent(decision.memo), {goal.id: result(goal) for goal in decision.goals}
        goals += decision.goals
    return goals, memo


@pytest.mark.parametrize("puzzle", ["sums", "sums-one-seed", "sums-min-connected", "differences"])
@pytest.mark.parametrize("board", ["1x1", "1x4", "2x2", "2x3", "graph:[0-1,0-2,0-3,3-4]"])
def test_every_game_has_images_under_exactly_one_prefix(puzzle, board):
    problem = Problem.parse(puzzle, board)
    prefixes = partition(problem)
    for game in all_games(problem):
        images = {tuple(image[cell] for cell in game.order) for image in symmetries(problem.board)}
        assert sum(any(image[: len(prefix)] == prefix for image in images) for prefix in prefixes) == 1


def test_a_square_has_a_prefix_for_each_class_of_first_cell():
    assert len(partition(Problem.parse("sums", "8x8"))) == 10


def test_a_prefix_keeps_only_the_symmetries_that_fix_it():
    problem = Problem.parse("sums", "4x4")
    assert len(partition(problem, (0,))) == 9
    assert len(partition(problem, (1,))) == 15


@pytest.mark.parametrize(("puzzle", "family"), [("sums", "sums"), ("differences", "paths")])
@pytest.mark.parametrize(("method", "engines"), [("auto", "beam anneal"), ("beam", "beam"), ("anneal", "anneal")])
def test_the_method_chooses_the_solvers(puzzle, family, method, engines):
    goals, _ = goals_of(request_for("search", Problem.parse(puzzle, "7x7"), method), 40)
    assert {goal.solver for goal in goals} == {f"{family}.{engine}" for engine in engines.split()}


@pytest.mark.parametrize(
    ("board", "prefix", "first"), [("8x8", (), "layout"), ("8x8", (0,), "anneal"), ("7x9", (), "anneal")]
)
def test_a_layout_goes_first_on_8x8_and_the_other_engines_follow(board, prefix, first):
    goals, _ = goals_of(request_for("search", Problem.parse("sums", board), prefix=prefix), 10)
    assert goals[0].solver == f"sums.{first}"
    assert {goal.solver for goal in goals[1:10]} == {"sums.anneal", "sums.beam"}


def test_a_beams_game_is_annealed_though_the_population_holds_a_better_one_like_it():
    problem = Problem.parse("sums", "11x11", "edge")
    snake = [11 * row + (10 - column if row % 2 else column) for row in range(11) for column in range(11)]
    worse, better = problem.replay([*snake[:-2], snake[-1], snake[-2]][::-1]), problem.replay(snake)
    worse, better = sorted((worse, better), key=lambda game: game.score)
    goals, memo = goals_of(
        request_for("search", problem), 40, better, lambda goal: Closed(worse if goal.solver == "sums.beam" else None)
    )
    assert [tuple(member["order"]) for member in memo["population"]["members"]] == [better.order]
    assert ("sums.anneal", worse.order) in {(goal.solver, goal.args.start) for goal in goals[14:]}


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="method"):
        gridhunt.search("sums", "3x3", method="guess")


def test_two_goals_stay_open_for_each_slot():
    plan = SearchPlan(request_for("search", SUMS))
    first = plan.decide(None, {}, Situation(slots=3))
    names = frozenset(goal.id for goal in first.goals)
    assert len(names) == 6
    assert not plan.decide(first.memo, {}, Situation(open=names, slots=3)).goals
    assert len(plan.decide(first.memo, {}, Situation(open=names, slots=5)).goals) == 4


def test_jobs_have_fresh_names_and_seeds_and_grow_to_a_limit():
    goals, _ = goals_of(request_for("search", SUMS), 300)
    others, _ = goals_of(request_for("search", SUMS, seed=1), 300)
    assert len({goal.id for goal in goals}) == 300
    assert len({goal.args.seed for goal in goals + others}) == 600
    efforts = [goal.args.effort for goal in goals]
    assert efforts == sorted(efforts)
    assert 10 * efforts[0] < efforts[200] == efforts[-1]


@pytest.mark.parametrize(("prefix", "used"), [((), True), ((0, 1), True), ((1,), False)])
def test_the_best_game_is_worked_on_if_it_begins_with_the_prefix(prefix, used):
    best = SUMS.replay(range(36))
    goals, _ = goals_of(request_for("search", SUMS, prefix=prefix), 30, best)
    assert any(goal.args.start == best.order for goal in goals) == used
    assert any(goal.args.start is None for goal in goals)
    for goal in goals:
        assert tuple(goal.args.prefix[: len(prefix)]) == prefix
        assert goal.parts[0].label == SUMS.board.moves_text(goal.args.prefix)


def test_a_prefix_that_does_well_gets_most_jobs_and_the_rest_keep_some():
    good, poor = SUMS.replay(range(36)), SUMS.replay([*range(1, 36), 0])
    assert good.score > poor.score
    goals, memo = goals_of(
        request_for("search", SUMS), 600, result=lambda goal: Closed(good if goal.args.prefix == (7,) else poor)
    )
    jobs = Counter(tuple(goal.args.prefix) for goal in goals if goal.args.prefix)
    assert set(jobs) == set(partition(SUMS))
    assert jobs.most_common(1)[0][0] == (7,)
    assert len(json.dumps(memo)) < 1500


def test_a_search_matches_the_published_six_by_six_score():
    run = run_plan(request_for("search", SUMS), until=lambda run: run.jobs == 3)
    assert run.best.score == 150941453


def random_games(count):
    """Unlike games of 6x6, best first."""
    rng = random.Random(0)
    return sorted((SUMS.replay(rng.sample(range(36), 36)) for _ in range(count)), key=lambda game: -game.score)


def test_the_population_keeps_the_best_unlike_games_and_no_more():
    population, games = Population(), random_games(200)
    for job, game in enumerate(reversed(games)):
        population.offer(game, job)
    scores = sorted({game.score for game in games}, reverse=True)[:MAX_MEMBERS]
    assert [int(member.score) for member in population.members] == scores


def test_a_game_replaces_the_member_that_it_improves_and_one_that_is_like_it():
    population, rows = Population(), SUMS.replay(range(36))
    mirrored = SUMS.replay([symmetries(SUMS.board)[3][cell] for cell in (*range(20), 21, 20, *range(22, 36))])
    better, worse = sorted((rows, mirrored), key=lambda game: -game.score)
    assert better.score > worse.score
    for job, game in enumerate((worse, better, worse, *random_games(1))):
        population.offer(game, job)
    assert [member.job for member in population.members] == [1, 3]
    population.offer(random_games(50)[0], 4, population.find(3))
    assert [member.job for member in population.members] == [1, 4]


def test_only_independent_starts_count_as_reaching_the_best_score():
    best, other, *_ = random_games(50)
    population = Population()
    population.offer(other, 0)
    population.offer(other, 1)
    assert population.at_best == 2
    population.offer(best, 2)
    population.offer(best, 3, population.find(2))
    population.offer(best, 4, independent=False)
    assert population.at_best == 1
    population.offer(best, 5, population.find(0))
    assert population.at_best == 2


def test_members_are_improved_and_combined_and_the_memo_stops_growing():
    problem, rng = Problem.parse("sums", "12x12"), random.Random(1)

    def result(goal):
        return Closed(problem.replay(rng.sample(range(144), 144)))

    goals, memo = goals_of(request_for("search", problem), 300, result=result)
    assert len({goal.args.start for goal in goals}) > 10
    assert any(len(goal.args.mates) == 3 and goal.args.start for goal in goals)
    assert len(json.dumps(memo)) < 20_000


def test_a_memo_and_goals_from_before_the_population_carry_on():
    best, memo = SUMS.replay(range(36)), {"jobs": 9, "effort": 1.2, "turn": 1, "leaders": [[0, "77"]]}
    closed = {"job-7": Closed(random_games(1)[0]), "job-6-prefix-1": Closed(random_games(9)[0])}
    decision = SearchPlan(request_for("search", SUMS)).decide(memo, closed, Situation(best, frozenset({"job-8"})))
    assert [goal.id for goal in decision.goals] == ["job-9"]
    kept = {member.order for member in decision.memo.population.members}
    assert kept == {goal.best.order for goal in closed.values()}


def test_a_prefix_rules_out_the_layout_search():
    problem = Problem.parse("sums", "12x12")
    for prefix, used in (((), True), ((5,), False)):
        goals, _ = goals_of(request_for("search", problem, prefix=prefix), 24)
        assert any(goal.solver == "sums.layout" for goal in goals) == used


def test_a_larger_boards_record_is_cut_down_to_start_a_minimising_search():
    problem, large = Problem.parse("sums-min", "5x6"), Problem.parse("sums-min", "7x7").replay(range(49))
    related = [large, Problem.parse("sums-min", "4x4").replay(range(16))]
    goals = SearchPlan(request_for("search", problem)).decide(None, {}, Situation(related=related)).goals
    (start,) = (goal.args.start for goal in goals if goal.args.start)
    assert problem.replay(start).score <= problem.replay(range(30)).score
