"""One worker process's side of a job, with no transport."""

import ctypes
import gc
import weakref
from dataclasses import replace

import pytest

from gridhunt_kernels.differences.exact.solver import ExactSearch
from gridhunt_plans import registry
from gridhunt_plans.protocol import Outcome, Part, as_json
from gridhunt_plans.tree_proof.intervals import Interval
from gridhunt_puzzles.errors import PluginError
from gridhunt_puzzles.referee import Problem
from gridhunt_worker import runner
from gridhunt_worker.messages import MAX_MESSAGE_BYTES, Better, Job, Split, Stop, read_report

JOB = Job(token="t", search="s", solver="x", puzzle="differences", board="1x2", neighbours=None, args={}, memory=2**40)


class Bench(runner.Runner):
    """A runner, and its solver too. Each step does the next thing in `script`."""

    def __init__(self):
        super().__init__("worker", 2**20, ctypes.c_bool())
        self.reports, self.script, self.heard = [], [], []
        self.result, self.down = Outcome(), False

    def send(self, report, *, insist):
        if insist or not self.down:
            self.reports.append(read_report(report))
        return insist or not self.down

    def build(self, task):
        self.task = task
        return self

    def step(self, to_beat):
        self.heard.append(to_beat)
        self.script.pop(0)()
        return bool(self.script)

    def outcome(self):
        return self.result

    def run(self, *script, job=JOB):
        self.script = list(script)
        super().run(job)
        return self.reports[-1]


@pytest.fixture
def bench(monkeypatch):
    bench = Bench()
    monkeypatch.setattr(registry, "solver_class", lambda name, problem: bench.build)
    return bench


@pytest.mark.parametrize("loses", [None, "games", "everything"])
def test_a_worker_runs_a_proofs_job_only_if_it_gets_known_answers_right(monkeypatch, loses):
    def outcome(self, true=ExactSearch.outcome):
        found = true(self)
        return replace(found, games=(), bound=0 if loses == "everything" else found.bound) if loses else found

    monkeypatch.setattr(ExactSearch, "outcome", outcome)
    problem = Problem.parse("differences", "3x3")
    terms = {"board": "3x3", "solver": "paths.exact", "args": {"aim": "1000"}, "scope": as_json(Interval())}
    final = Bench().run(job=JOB.model_copy(update={**terms, "proof_version": registry.checker_for(problem).version}))
    assert (final.blame, final.bound) == (("worker", None) if loses else (None, 1000))


def test_a_mistake_in_a_plugins_rules_is_blamed_on_them(bench):
    def mistake():
        raise PluginError("forest.py, line 12")

    final = bench.run(mistake)
    assert (final.blame, final.error) == ("rules", "forest.py, line 12")


def nothing():
    pass


def test_a_stop_hands_the_rest_back_after_the_present_step(bench):
    bench.result = Outcome(bound=7, settled=[0, 1], rest=[Part([1, 2], 0.5)])
    final = bench.run(nothing, lambda: bench.hear(Stop(token="t")), nothing)
    assert (len(bench.heard), final.bound, [part.scope for part in final.rest]) == (2, 7, [[1, 2]])


@pytest.mark.parametrize("asked", [True, False])
def test_a_split_is_reported_and_the_job_goes_on_under_a_new_token(bench, asked):
    answers = [None, Outcome(nodes=30, rest=[Part([0, 1], 0.5), Part([1, 2], 0.5)])]
    bench.split = lambda parts: answers.pop(0)
    bench.result = Outcome(nodes=30, wants_split=not asked)

    def ask():
        bench.hear(Split(tokens=["t" if asked else "another"], parts=2))

    def settle():
        bench.result = Outcome(nodes=50, bound=7, settled=[0, 1])
        bench.hear(Stop(token="t"))  # too late to count

    bench.run(ask, nothing, settle, nothing)
    first, second = (report for report in bench.reports if report.kind == "final")
    assert (first.token, first.nodes, len(first.rest), len(bench.heard)) == ("t", 30, 2, 4)
    assert (second.token, second.nodes, second.bound, second.successor) == (first.successor, 20, 7, None)


def test_a_solver_that_cannot_split_goes_on(bench):
    final = bench.run(lambda: bench.hear(Split(tokens=["t"], parts=2)), nothing, nothing)
    assert (len(bench.heard), final.token, final.successor) == (3, "t", None)


def test_a_job_that_was_stopped_in_the_queue_is_answered_and_not_run(bench):
    bench.hear(Stop(token="t"))
    assert bench.run(nothing).untouched
    assert bench.heard == []


def test_only_a_better_score_of_its_own_search_is_taken(bench):
    news = [("s", "5"), ("s", "4"), ("other", "9")]
    bench.run(*(lambda s=s, score=score: bench.hear(Better(search=s, score=score)) for s, score in news), nothing)
    assert bench.heard == [None, 5, 5, 5]


def test_a_game_that_could_not_be_streamed_is_sent_with_a_later_beat(bench):
    bench.result, bench.down = Outcome(games=[(0, 1)]), True
    bench.run(nothing, lambda: setattr(bench, "down", False), nothing, nothing)
    assert [(report.kind, report.games) for report in bench.reports] == [("beat", [[0, 1]]), ("final", [[0, 1]])]


def test_a_solver_in_a_cycle_is_freed_before_the_next_job(bench, monkeypatch):
    def build(task):
        solver = Bench()
        solver.itself = solver
        solver.script = [gc.collect]  # which makes it too old to be collected soon
        solvers.append(weakref.ref(solver))
        return solver

    solvers = []
    monkeypatch.setattr(registry, "solver_class", lambda name, problem: build)
    assert bench.run().error is None
    assert solvers[0]() is None


def test_a_job_gets_no_more_memory_than_its_worker_has(bench):
    bench.run(nothing)
    assert bench.task.memory == 2**20


def test_errors_and_overlong_reports_become_errors_in_the_report(bench):
    assert bench.run(lambda: 1 / 0).error == "ZeroDivisionError: division by zero"
    bench.result = Outcome(data="x" * MAX_MESSAGE_BYTES)
    assert "past the limit" in bench.run(nothing).error


def test_a_job_of_another_proof_version_is_not_run(bench):
    assert "proof version tree-0" in bench.run(nothing, job=JOB.model_copy(update={"proof_version": "tree-0"})).error
    assert bench.heard == []
