"""Proofs by real solvers, beside a worker that settles its jobs without searching them."""

import json
from contextlib import closing

import pytest

from gridhunt_coordinator.scheduler import rechecks
from gridhunt_coordinator.store import faults, proofs, records
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.mailbox import Launch
from gridhunt_plans.protocol import Task
from gridhunt_plans.request import request_of
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.messages import Job, Restart
from gridhunt_worker.names import is_among
from tests.cluster import toy
from tests.cluster.scripted import Stage, honest
from tests.inline import as_sent, run_job


@pytest.fixture
def cluster():
    with closing(Stage(Home.find(), recheck_share=0.02)) as stage:
        yield stage


def searched(job):
    task = Task(Problem.parse(job.puzzle, job.board), job.args, job.scope, claim=job.claim)
    outcome = run_job(job.solver, task, job.to_beat)
    return {
        "games": [list(map(int, game)) for game in outcome.games],
        "bound": None if outcome.bound is None else str(outcome.bound),
        "settled": as_sent(outcome.settled),
        "rest": [{"scope": as_sent(part.scope), "share": part.share} for part in outcome.rest],
        "data": as_sent(outcome.data),
        "nodes": int(outcome.nodes),
    }


def skipped(job):
    return {"bound": job.claim or job.args["aim"], "settled": job.scope}


def run(stage, search, workers):
    """The workers take turns, until the search ends."""
    stage.join(*workers)
    for _ in range(500):
        if (found := stage.client.search(search)).state != "running":
            return found
        stage.wait()
        for name, report in workers.items():
            if stage.queue:
                job = stage.take(name)
                stage.running[name] = None
                stage.say("final", name, job, **({"untouched": True} if is_among(name, job.avoid) else report(job)))
                stage.wait()
    raise AssertionError("the search does not end")


def prove(stage, puzzle, board):
    request = request_of(kind="prove", puzzle=puzzle, board=board, cold=True, warm_start=False)
    return stage.ask(Launch(request=request))


def test_a_lying_worker_is_named_and_refused_and_its_work_is_redone(cluster):
    ended = run(cluster, prove(cluster, "differences", "3x7"), {"liar": skipped, "honest": searched})
    assert (ended.outcome, ended.result.score) == ("proved", "166")
    assert "the worker liar is faulty" in cluster.client.faults()[0].text
    assert any("liar" in warning for warning in ended.warnings)
    cluster.restart()
    cluster.wait(2)
    assert {each.name: each.state for each in cluster.client.workers()} == {"liar": "refused", "honest": "idle"}


@pytest.mark.parametrize(
    ("puzzle", "board", "optimum"), [("differences", "3x7", "166"), ("sums", "4x4", "2473"), ("sums-min", "4x4", "13")]
)
def test_honest_workers_are_rechecked_and_never_blamed(cluster, puzzle, board, optimum):
    rechecks = []

    def counting(job):
        rechecks.extend(job.avoid)
        return searched(job)

    ended = run(cluster, prove(cluster, puzzle, board), {"a": counting, "b": counting})
    assert (ended.outcome, ended.result.score, ended.warnings, cluster.client.faults()) == ("proved", optimum, [], [])
    assert rechecks


def test_a_bound_that_a_stored_game_beats_is_never_proved_even_by_a_lone_liar(cluster):
    ended = run(cluster, prove(cluster, "differences", "4x4"), {"liar": skipped})
    assert (ended.state, ended.result.bound) == ("failed", None)
    assert "keep reporting false bounds" in ended.reason
    assert cluster.client.record(ended.problem).bound == "92"


def claiming(bound):
    """For the toy proof: no game backs any of these claims."""
    return lambda job: {"data": "an entry"} if job.scope is None else {"bound": str(bound), "settled": job.scope}


@pytest.fixture
def rechecking(stage):
    stage.recheck_share = 1
    stage.restart()
    return stage


@pytest.mark.parametrize(("odd", "usual"), [(60, 70), (70, 60)])
def test_with_no_game_to_tell_a_third_worker_decides(rechecking, odd, usual):
    search = rechecking.launch()
    rechecking.join("odd", "b", "c")
    rechecking.take("b")
    rechecking.finish("b")
    first, second = ("odd", "b") if odd < usual else ("b", "odd")
    reports = {"odd": claiming(odd), "b": claiming(usual), "c": claiming(usual)}
    while rechecking.client.search(search).state == "running":
        job = rechecking.queue[0]
        known = rechecking.client.faults()
        name = "c" if known or len(job.avoid) == 2 else second if job.avoid else first
        name = "b" if name in job.avoid else name
        rechecking.take(name)
        rechecking.finish(name, **{"games": [], **reports[name](job)})
    assert [fault.text.split()[2] for fault in rechecking.client.faults()] == ["odd"]
    assert rechecking.client.search(search).result.bound == str(usual)


def test_two_workers_that_disagree_without_a_game_get_the_looser_bound(rechecking):
    search = rechecking.launch()
    rechecking.join("low", "high")
    while rechecking.client.search(search).state == "running":
        name = "high" if rechecking.queue[0].avoid == ["low"] else "low"
        job = rechecking.take(name)
        rechecking.finish(name, **{"games": [], **claiming(70 if name == "high" else 60)(job)})
    ended = rechecking.client.search(search)
    assert (ended.result.bound, rechecking.client.faults()) == ("70", [])
    assert "check both machines" in ended.warnings[0]


def test_a_worker_that_must_leave_the_jobs_to_another_has_not_stalled(rechecking):
    stage, search = rechecking, rechecking.launch()
    stage.join("a", "b")
    stage.running["b"] = Job(
        token="other", search="", solver="", puzzle="", board="", neighbours=None, args=0, memory=0
    )
    for _ in range(100):
        job = stage.take("a")
        stage.finish("a", **({"untouched": True} if job.avoid else {}))
    assert not any(isinstance(message, Restart) for message in stage.controls)
    assert (stage.client.health().level, stage.client.search(search).state) == ("good", "running")


def test_a_suspect_does_not_recheck_its_own_jobs_after_a_restart(rechecking):
    stage, search = rechecking, rechecking.launch()
    stage.join("host-x-1/100", "host-y-1/200")
    while not stage.queue[0].avoid:
        stage.take("host-x-1/100")
        stage.finish("host-x-1/100")
    stage.take("host-y-1/200")
    stage.finish("host-y-1/200", seconds=60)
    for worker in stage.running:
        stage.say("beat", worker, None, leaving=True)
    stage.running = {"host-x-1/101": None}
    while stage.queue:
        job = stage.take("host-x-1/101")
        stage.finish("host-x-1/101", **({"untouched": True} if is_among("host-x-1/101", job.avoid) else {}))
    stage.wait(40)
    assert stage.client.search(search).waiting_for.startswith("another worker")
    assert not any(isinstance(message, Restart) for message in stage.controls)
    assert run(stage, search, {"host-y-1/201": honest, "host-x-1/101": honest}).outcome == "proved"


def test_a_worker_that_gets_a_known_answer_wrong_stays_refused_after_a_restart(stage, proof):
    stage.join("host-x-1/100")
    stage.take("host-x-1/100")
    stage.finish("host-x-1/100", error="it reported no game", blame="worker")
    stage.restart()
    stage.join("host-x-1/101")
    assert "got a known answer wrong: it reported no game" in stage.client.faults()[0].text
    assert {each.state for each in stage.client.workers() if each.name.startswith("host")} == {"refused"}


def test_a_proof_starts_again_if_a_faulty_worker_gave_parts_to_others(stage, proof):
    job = stage.take("a")
    stage.finish("a", games=[], bound=None, settled=None, rest=[{"scope": job.scope, "share": 1}])
    stage.take("a")
    stage.finish("a", error="it reported no game", blame="worker")
    assert "where the faulty worker a left off" in stage.client.search(proof).warnings[-1]
    assert stage.work("b")[0].scope is None  # the table
    assert stage.client.search(proof).outcome == "proved"


@pytest.fixture
def repeating(stage, monkeypatch):
    """The search that repeats a proof whose four jobs `a` ran, with the bound 60. One was rechecked."""
    monkeypatch.setattr(rechecks, "_FIRST_SECONDS", rechecks._LEAST_JOB_SECONDS)
    stage.recheck_share = 1e-9
    stage.restart()
    proof = stage.launch()
    stage.join("a", "b")
    while stage.client.search(proof).state == "running":
        job = stage.take(name := "b" if stage.queue[0].avoid else "a")
        stage.finish(name, **{"games": [], **claiming(60)(job)})
    assert not stage.queue  # another proof may follow at once
    stage.wait(1.5)
    return stage.client.searches()[0]


def test_idle_workers_repeat_the_rest_of_a_proof_that_has_ended(stage, repeating):
    shares = [proofs.share_repeated(stage.db, repeating.problem)]
    stage.restart()
    while stage.queue:
        assert stage.take("b").avoid == ["a"]
        stage.finish("b")
        shares.append(proofs.share_repeated(stage.db, repeating.problem))
    assert shares == [0.25, 0.5, 0.75, 1]
    assert stage.client.search(repeating.id).outcome == "passed"


def test_repeats_give_way_to_any_other_search_and_wait_for_another_worker(stage, repeating):
    job, other = stage.take("b"), stage.launch(board="3x4")
    assert stage.stopped(job) and {each.search for each in stage.queue} == {other}
    stage.running = {"a": None}
    stage.wait(12)
    stage.steer(other, "cancel")
    stage.wait(2)
    assert (stage.queue, stage.client.search(repeating.id).waiting_for[:14]) == ([], "another worker")


@pytest.mark.parametrize("third", [None, 60, 70])
def test_a_repeat_that_disagrees_withdraws_the_proof_unless_a_third_worker_upholds_it(stage, repeating, third):
    stage.join(*["c"] * bool(third))
    job = stage.take("b")
    stage.finish("b", games=[], **claiming(70)(job))
    while third and stage.client.search(repeating.id).state == "running":
        job = stage.take("c")
        stage.finish("c", **{"games": [], **claiming(third if len(job.avoid) == 2 else 60)(job)})
    assert (records.proved(stage.db, repeating.problem) is not None) == (third == 60)
    assert list(faults.faulty_workers(stage.db)) == {None: [], 60: ["b"], 70: ["a"]}[third]


def test_the_stored_proofs_of_a_faulty_worker_are_audited(stage):
    stage.launch()
    stage.join("a", "b")
    stage.work("a")
    stage.recheck_share = 1
    stage.restart()
    stage.join("a", "b")
    search = stage.launch(board="3x4")
    while not stage.client.faults():
        name = "b" if stage.queue[0].avoid else "a"
        job = stage.take(name)
        better = {"games": [list(range(12))], "bound": "900", "settled": job.scope}
        stage.finish(name, **({"games": [], **claiming(1)(job)} if name == "a" else better))
        assert stage.client.search(search).state == "running"
    (audit,) = [each for each in stage.client.searches() if each.kind == "audit"]
    assert audit.board == "3x3"
    assert json.loads(stage.client.manifest(audit.problem))["bound"] == str(toy.OPTIMUM)
