"""The general engines on compiled rules, against plain enumeration by the referee."""

import random
from functools import cache
from pathlib import Path

import pytest

import gridhunt
from gridhunt_families.plugins import files
from gridhunt_kernels.general import exact, models, questions
from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import checker_for, family_of
from gridhunt_plans.tree_proof import walk
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.referee import Problem
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.plugins import compiled

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = [
    ("snake.py", "3x4"),
    ("forest.py", "2x3"),
    ("no_squares.py", "3x3"),
    ("stones.py:2", "2x3"),
    (compiled.Colours, "2x2"),
    (compiled.Guards, "3x3"),
    (compiled.Armies, "2x3"),
    (compiled.Medley, "2x3"),
]


def problem_of(what, board):
    return Problem.parse(files.load(str(EXAMPLES / what) if isinstance(what, str) else what), board)


@cache
def all_games(problem):
    games, pending = {}, [problem.rules.begin(problem.board)]
    while pending:
        play = pending.pop()
        pending += [play.copy().play(move) for move in play.moves()]
        if (score := play.score()) is not None:
            games[play.order] = score
    return games


def optimum(problem):
    return problem.loosest(all_games(problem).values())


def prove(problem):
    return run_plan(request_for("prove", problem, warm_start=False))


@pytest.mark.parametrize(("what", "board"), SMALL)
def test_each_pruning_rule_keeps_the_best_game_however_a_search_is_cut(what, board, monkeypatch):
    problem, rng = problem_of(what, board), random.Random(1)
    assert models.model_for(problem, "exact").warning == ""
    monkeypatch.setattr(walk, "STEP_WORK", 300_000)
    monkeypatch.setattr(exact, "_LOOK_UP_SECONDS", 0.0)
    rules = {"symmetry", "bound", "repeats"}
    for off in (set(), rules, *(rules - {rule} for rule in rules)):
        for aim in (999, 1 - optimum(problem) * (1 if problem.rules.maximise else -1)):
            args = {"aim": str(-aim if problem.rules.maximise else aim), "off": sorted(off)}
            scopes, outcomes = [Interval()], []
            while scopes:
                task = Task(problem, args, as_sent(scopes.pop(rng.randrange(len(scopes)))), 2**25)
                outcomes.append(run_job("general.exact", task, max_steps=2))
                scopes += [part.scope for part in outcomes[-1].rest]
            settled = [outcome for outcome in outcomes if outcome.bound is not None]
            check_tiling(outcome.settled for outcome in settled)
            assert problem.loosest(outcome.bound for outcome in settled) == optimum(problem)


@pytest.mark.parametrize(("what", "board"), SMALL)
def test_the_search_meets_every_game_once_and_answers_a_known_question(what, board):
    problem = problem_of(what, board)
    args = {"aim": "-999" if problem.rules.maximise else "999", "off": ["symmetry"], "ties": True}
    outcome = run_job("general.exact", Task(problem, args, as_sent(Interval())))
    assert not outcome.rest and sorted(outcome.games) == sorted(all_games(problem))
    order = max(all_games(problem), key=len)
    game = problem.replay(order[::-1] if problem.rules.is_placement else order)
    (known,) = checker_for(problem).known_answers(problem, "general.exact", game)
    assert run_job("general.exact", Task(problem, as_sent(known.args), as_sent(known.scope))).games


@pytest.mark.parametrize(("what", "board"), SMALL)
def test_each_record_search_finds_the_best_game_that_keeps_a_prefix(what, board):
    problem = problem_of(what, board)
    best = next(order for order, score in all_games(problem).items() if score == optimum(problem))
    family = family_of(problem.rules)
    for solver in (family.beam, family.anneal):
        for start in (None, best):
            args = {"seed": 1, "effort": 0.05, "prefix": best[:1], "start": start}
            game = problem.replay(run_job(solver, Task(problem, args)).games[-1])
            assert (game.score, game.order[:1]) == (optimum(problem), best[:1])


def test_states_with_one_hash_are_not_taken_for_each_other(monkeypatch):
    problem = problem_of(compiled.Medley, "2x3")
    model = models.model_for(problem, "exact")
    monkeypatch.setattr(exact, "_LOOK_UP_SECONDS", 0.0)
    task = Task(problem, {"aim": str(optimum(problem)), "off": ["bound"]}, as_sent(Interval()))
    search = exact.ExactSearch(Task(problem, walk.TreeArgs(**task.args), Interval()))
    table = search._general._searched.table
    while search.step(None):
        pass
    first = search.outcome().nodes
    table.states[:, : model.calls.key_words] ^= 1  # every hash still matches
    again = exact.ExactSearch(Task(problem, walk.TreeArgs(**task.args), Interval()))
    again._general._searched = search._general._searched
    while again.step(None):
        pass
    assert table.marks.any() and again.outcome().nodes >= first


@pytest.mark.parametrize(("bits", "warning"), [(20, ""), (64, "compiled.py, line 1")])
def test_an_overflow_changes_nothing_but_the_speed(bits, warning):
    problem = problem_of((compiled.Powers, bits), "3x3")
    outcome = run_job("general.exact", Task(problem, {"aim": "0"}, as_sent(Interval())))
    assert outcome.bound == 2**bits + 2 and not outcome.rest
    assert outcome.warning.startswith(warning) and bool(outcome.warning) == bool(warning)
    for aim in (2**bits + 1, -(2**63)):
        assert run_job("general.exact", Task(problem, {"aim": str(aim)}, as_sent(Interval()))).bound == 2**bits + 2
    found = run_job("general.beam", Task(problem, {"seed": 1, "effort": 0.5}))
    assert problem.replay(found.games[-1]).score == 2**bits + 2


def test_large_scores_keep_their_order():
    model = models.Model(problem_of(compiled.Line, "1x2"))
    scores = sorted(sign * (2**bits + step) for sign in (1, -1) for bits in (3, 61, 62, 64, 999) for step in (-1, 0, 1))
    answers = [model.answer_for(score) for score in scores]
    assert answers == sorted(answers) and answers[0] > questions.UNFINISHED and answers[-1] < questions.UNBOUNDED
    assert all(model.answer_for(score + 1) > model.limit_for(score) for score in scores)


@pytest.mark.parametrize(("definition", "text"), [(compiled.WithSet, "{1, self.last}"), (compiled.WithRounding, "/ 2")])
def test_rules_that_cannot_be_compiled_run_and_name_their_line(definition, text):
    problem = problem_of(definition, "2x2")
    line = next(n for n, code in enumerate(Path(compiled.__file__).read_text().splitlines(), 1) if text in code)
    outcome = run_job("general.anneal", Task(problem, {"seed": 1, "effort": 0.01}))
    assert outcome.warning.startswith(f"compiled.py, line {line}: ") and prove(problem).best.score == optimum(problem)


@pytest.mark.parametrize(
    ("what", "board", "cause"),
    [
        (
            (compiled.PastTheEnd, 1),
            "3x3",
            r'score\(\): IndexError.*compiled.py, line \d+\), after the moves "0,0 .* 2,2"',
        ),
        (compiled.Hopeful, "2x2", r"wrong bound\(\): it gives 2 after 0 moves.*scores 3 \(compiled.py, line"),
        (compiled.Meddling, "2x2", "changes the state"),
        (compiled.Refilling, "2x2", r'0 is not an empty cell.*after the moves "0,0"'),
        (compiled.Inexact, "2x2", "self.used holds numpy's numbers"),
        (compiled.Growing, "2x2", "fits in one order, and not in another"),
        (compiled.Forgetful, "3x3", r"does not undo add\(\)"),
        ((compiled.NearlySymmetric, 3), "3x3", "claims a false symmetry"),
    ],
)
def test_a_mistake_is_named_and_proves_nothing(what, board, cause):
    with pytest.raises(PluginError, match=cause):
        prove(problem_of(what, board))


def test_a_puzzle_with_only_dead_ends():
    problem = problem_of(compiled.Stuck, "1x3")
    assert "has no game" in prove(problem).decision.failure
    assert "none has been found" in run_plan(request_for("estimate", problem, warm_start=False)).decision.failure
    with pytest.raises(IllegalGame, match="counts for nothing"):
        problem.replay((0, 1, 2))


def test_a_proof_on_the_largest_board():
    problem, prefix = problem_of("snake.py", "32x32"), (*range(1023, 991, -1), 960, 928)
    scope = Interval(exact.key_of(prefix), exact.key_of((*prefix, 0)))
    outcome = run_job("general.exact", Task(problem, {"aim": "0", "off": ["symmetry"]}, as_sent(scope)))
    assert (outcome.bound, outcome.settled, outcome.games) == (34, scope, [prefix]) and scope.high < Interval().high


@pytest.mark.parametrize(("what", "board"), [("snake.py", "6"), ("forest.py", "4"), ("no_squares.py", "5")])
def test_proofs_give_the_published_values(what, board):
    problem = problem_of(what, board)
    run = prove(problem)
    assert checker_for(problem).conclude(problem, run.evidence) == problem.rules.published_for(problem.board)[0]


@pytest.mark.parametrize("file", sorted((EXAMPLES / "records").iterdir()), ids=lambda file: file.stem)
def test_the_forest_records_are_legal_and_no_worse_than_the_published_ones(file):
    game = gridhunt.verify(EXAMPLES / "forest.py", file)
    problem = problem_of("forest.py", game.board)
    cells, written = problem.board.order_of(game.order), {}
    for cell in cells:  # by the puzzle's statement, and not by the example's code
        total = sum(written.get(other, 0) for other in problem.board.adjacency[cell])
        written[cell] = total if len(written) >= 2 else len(written) + 1
    numbers = list(written.values())
    assert len(numbers) == problem.board.size and numbers == sorted(set(numbers))
    assert numbers[-1] == game.score <= (problem.rules.published_for(problem.board) or [game.score])[0]


def test_the_examples_are_short():
    assert all(len(file.read_text().splitlines()) <= 80 for file in EXAMPLES.glob("*.py"))


@pytest.mark.parametrize(("what", "board"), [("snake.py", "6"), ("forest.py", "4")])
def test_a_jobs_share_done_follows_its_nodes(what, board, monkeypatch):
    monkeypatch.setattr(walk, "STEP_WORK", 100_000)
    problem, seen = problem_of(what, board), []
    aim = problem.rules.published_for(problem.board)[0]
    search = exact.ExactSearch(Task(problem, walk.TreeArgs(aim=str(aim), off=("repeats",)), Interval()))
    while (outcome := search.outcome()).rest:
        assert sum(part.share for part in outcome.rest) == pytest.approx(1 - outcome.progress)
        seen.append((outcome.nodes, outcome.progress))
        search.step(None)
    assert len(seen) > 5 and all(abs(nodes / outcome.nodes - share) < 0.4 for nodes, share in seen)


def test_the_warm_up_is_no_part_of_a_proofs_share_done():
    run = run_plan(
        request_for("prove", problem_of("snake.py", "6")),
        until=lambda run: run.decision.goals and run.decision.goals[0].exact,
    )
    assert (run.decision.share, run.decision.goals[0].weight) == (0, 1)
