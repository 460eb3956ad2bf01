"""The proof that follows from a line of best play, and its audit."""

import random

import pytest

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_kernels.games.strategy import Strategy
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import FlawedProof
from gridhunt_plans.request import naming, request_of
from gridhunt_puzzles.referee import Problem
from tests.games.twins import plain_value, random_position
from tests.inline import run_plan


def solved(problem):
    return problem.replay(run_plan(request_of(kind="solve", **naming(problem))).decision.line)


def failure(manifest):
    request = request_of(kind="audit", **naming(manifest.problem), manifest=manifest.model_dump())
    return run_plan(request).decision.failure


@pytest.mark.parametrize(
    "game", ["sums-duel", "differences-duel", "nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"]
)
def test_a_solved_game_passes_and_a_random_one_does_not(game):
    problem, rng = Problem.parse(game, "3x3"), random.Random(1)
    line = solved(problem)
    assert failure(Manifest.of_solved(line)) is None
    while (other := problem.replay(random_position(problem, rng).order)).score == line.score:
        pass
    assert "a job run again gives" in failure(Manifest.of_solved(other))


def test_exactly_the_lines_of_best_play_pass():
    problem, rng, verdicts = Problem.parse("sums-duel", "2x3"), random.Random(2), set()
    for _ in range(25):
        line = problem.replay(random_position(problem, rng).order)
        is_best = all(plain_value(problem, line.order[:played]) == line.score for played in range(6))
        assert (failure(Manifest.of_solved(line)) is None) == is_best
        verdicts.add(is_best)
    assert verdicts == {True, False}


def test_a_changed_manifest_is_refused():
    problem = Problem.parse("sums-duel", "2x3")
    line = solved(problem)
    mirrored = [(1 - row, column) for row, column in line.moves]
    for change in ({"order": mirrored}, {"bound": "0"}, {"order": None, "score": None}, {"goals": []}):
        with pytest.raises(FlawedProof):
            Manifest.of_solved(line).model_copy(update=change).check()
    short = Manifest.of_solved(line)
    short.goals[0].jobs.pop()
    with pytest.raises(FlawedProof, match="not the turns that leave its line"):
        short.check()


def test_the_referee_does_not_believe_a_bad_strategy(monkeypatch):
    def first_empty_cell(self, position):
        return problem.rules.after(problem.board, position, (position.values.index(None),))

    problem = Problem.parse("nz-swapway", "3x3")
    manifest = Manifest.of_solved(solved(problem))
    monkeypatch.setattr(Strategy, "suggested", first_empty_cell)
    monkeypatch.setattr("gridhunt_kernels.games.strategy._held", lambda *_: set())
    assert "a job run again gives" in failure(manifest)


@pytest.mark.processes
def test_a_value_is_audited_exported_and_imported(machine, tmp_path):
    value = machine.json("solve", "differences-duel", "2x4", "--workers", 1)["score"]
    assert machine.json("audit", "differences-duel", "2x4", "--all", "--workers", 1)["passed"]
    file = tmp_path / "proof.json"
    file.write_text(machine.run("export", "differences-duel", "2x4", "--format", "proof").stdout)
    machine.env["GRIDHUNT_HOME"] = str(tmp_path / "other")
    assert machine.run("import", file, "--workers", 1).returncode == 0
    assert machine.json("best", "differences-duel", "2x4")["score"] == value


@pytest.mark.processes
def test_a_stored_value_that_fails_its_audit_is_withdrawn_but_not_for_anothers_file(machine, tmp_path):
    problem, rng = Problem.parse("differences-duel", "2x4"), random.Random(1)
    truth = solved(problem)
    while (false := problem.replay(random_position(problem, rng).order)).score <= truth.score:
        pass
    (home := Home(machine.home)).prepare()
    with writing(home) as db:
        records.offer(db, false, Credit())
        db.commit()
    (tmp_path / "false.json").write_text(Manifest.of_solved(false).model_dump_json())
    names = "differences-duel", "2x4"
    assert "withdrawn" in machine.run("audit", *names, "--all", "--workers", 1).stderr
    assert machine.run("best", *names).returncode == 1
    assert machine.json("solve", *names, "--workers", 1)["score"] == str(truth.score)
    assert machine.run("audit", "false.json", "--all", "--workers", 1).returncode == 1
    assert machine.json("best", *names)["score"] == str(truth.score)
