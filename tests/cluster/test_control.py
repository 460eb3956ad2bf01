"""Priorities, pausing, time limits and reuse."""

import json
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest

from gridhunt_coordinator.scheduler import decisions, withdrawals
from gridhunt_coordinator.store import records, searches
from gridhunt_coordinator.store.mailbox import Steer
from gridhunt_plans.protocol import Decision, Goal, Part
from gridhunt_puzzles.errors import GridhuntError, InputError
from gridhunt_puzzles.referee import Problem
from tests.cluster import toy
from tests.processes import wait_until


def hand_back(stage, worker):
    job = stage.running[worker]
    assert stage.stopped(job)
    stage.finish(worker, games=[], bound=None, rest=[{"scope": job.scope, "share": 1}])


def test_a_higher_priority_takes_the_workers_at_once_and_gives_them_back(stage, proof):
    stage.take("a")
    stage.take("b")
    urgent = stage.launch("search", priority=1)
    hand_back(stage, "a")
    hand_back(stage, "b")
    assert {job.search for job in stage.queue} == {urgent}
    stage.steer(urgent, "cancel")
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_a_higher_priority_takes_only_the_workers_that_it_needs(stage):
    stage.launch("search")
    stage.join("a", "b", "c")
    running = [stage.take(worker) for worker in "abc"]
    urgent = stage.launch(priority=1)  # of one job, for now
    stage.wait(2)
    assert [stage.stopped(job) for job in running] == [False, False, True]
    assert stage.queue[0].search == urgent


def test_a_lower_priority_disturbs_nothing(stage, proof):
    running = [stage.take("a"), stage.take("b")]
    stage.launch("search", priority=-1)
    stage.wait(2)
    assert not any(map(stage.stopped, running))
    assert {job.search for job in stage.queue} == {proof}


@pytest.mark.parametrize("searches", [2, 3])
def test_equal_priorities_share_even_one_worker(stage, searches):
    names = [stage.launch("search") for _ in range(searches)]
    stage.join("a")
    turns = Counter()
    for _ in range(10 * searches):
        turns[stage.take("a").search] += 1
        stage.finish("a")
    assert [turns[name] for name in names] == [10] * searches


@pytest.mark.parametrize("restart", [False, True])
def test_a_pause_stops_all_jobs_and_keeps_what_they_hand_back(stage, proof, restart):
    job = stage.take("a")
    stage.steer(proof, "pause")
    assert stage.stopped(job) and stage.queue == []
    stage.finish("a", settled=[0, 1], rest=[{"scope": [1, 2], "share": 0.5}])
    stage.wait(5)
    paused = stage.client.search(proof)
    assert (paused.state, paused.jobs.done, paused.jobs.waiting, stage.queue) == ("paused", 2, toy.PIECES, [])
    if restart:
        stage.restart()
    stage.steer(proof, "resume")
    assert sorted(job.scope for job in stage.work("a")) == [[1, 2], [2, 4], [4, 6], [6, 8]]
    assert stage.client.search(proof).result.status == "optimal"


def test_a_resume_may_come_before_the_hand_back(stage, proof):
    stage.take("a")
    stage.steer(proof, "pause")
    stage.steer(proof, "resume")
    hand_back(stage, "a")
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_a_resume_does_not_wait_for_attempts_from_before_a_restart(stage, proof):
    stage.take("a")
    stage.steer(proof, "pause")
    stage.running["a"] = None
    stage.restart()
    stage.steer(proof, "resume")
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_a_cancel_stops_all_jobs_and_leaves_none(stage, proof):
    job = stage.take("a")
    stage.steer(proof, "cancel")
    assert stage.stopped(job) and stage.queue == []
    stage.finish("a")
    assert stage.client.search(proof).state == "cancelled"
    stage.wait(2)
    assert stage.db.execute("SELECT count(*) FROM jobs").fetchone() == (0,)
    assert stage.db.execute("SELECT name FROM goals").fetchall() == [("table",)]


def test_the_clock_leaves_out_waiting_compiling_and_pauses(stage):
    search = stage.launch("search")
    stage.wait(5)  # with no worker
    stage.join("a")
    job = stage.take("a")
    del stage.running["a"]
    for _ in range(20):
        stage.say("beat", "a", job, compiling=True)
        stage.wait()
    stage.running["a"] = job
    stage.wait(3)
    stage.steer(search, "pause")
    stage.wait(5)
    assert stage.client.search(search).seconds == pytest.approx(3, abs=0.6)


def test_a_proof_that_ran_out_of_time_resumes_with_a_new_limit(stage):
    search = stage.launch(time=3)
    stage.join("a")
    stage.take("a")
    stage.finish("a")
    stage.take("a")
    stage.wait(3)
    assert (stage.client.search(search).state, stage.client.search(search).reason) == ("done", "time")
    stage.finish("a")
    assert stage.launch(time=100) == search
    assert len(stage.work("a")) == toy.PIECES - 1
    assert stage.client.search(search).result.status == "optimal"


@pytest.mark.parametrize("paused", [True, False])
def test_under_another_proof_version_a_proof_is_kept_and_not_resumed(stage, proof, monkeypatch, paused):
    stage.take("a")
    stage.finish("a")
    if paused:
        stage.steer(proof, "pause")
    with monkeypatch.context() as upgraded:
        upgraded.setattr(toy.ProofChecker, "version", "toy-2")
        stage.restart()
        stage.wait()
        with pytest.raises(InputError, match="begun with proof version toy,"):
            stage.steer(proof, "resume")
        afresh = stage.launch()
        assert afresh != proof
        stage.steer(afresh, "cancel")
    stage.restart()
    assert stage.launch() == proof
    assert len(stage.work("a")) == toy.PIECES - 1
    assert stage.client.search(proof).outcome == "proved"


@pytest.mark.parametrize("place", [(toy.ProofPlan, "decide"), (toy.ProofChecker, "conclude")])
def test_an_error_in_a_plan_loses_no_work(stage, proof, monkeypatch, place):
    def fail(*_):
        raise MemoryError

    for _ in range(toy.PIECES - 1):
        stage.take("a")
        stage.finish("a")
    with monkeypatch.context() as short_of_memory:
        short_of_memory.setattr(*place, fail)
        stage.work("a")
    failed = stage.client.search(proof)
    assert (failed.state, failed.resumable, "MemoryError" in failed.reason) == ("failed", True, True)
    assert stage.launch() == proof
    assert (stage.queue, stage.client.search(proof).outcome) == ([], "proved")


@pytest.mark.parametrize("parts", [(), (Part([0, 1]),)])
def test_no_plan_opens_goals_that_lead_nowhere_for_ever(stage, monkeypatch, parts):
    def decide(self, memo, closed, situation):
        number = (memo or 0) + 1
        return Decision(number, [] if situation.open else [Goal(str(number), "sums.exact", {}, parts, exact=True)])

    monkeypatch.setattr(toy.ProofPlan, "decide", decide)
    monkeypatch.setattr(decisions, "_MAX_FUTILE_GOALS", 5)
    search = stage.launch()
    stage.join("a")
    for _ in range(30):
        if stage.queue:
            stage.take("a")
            stage.finish("a", games=[])
    ended = stage.client.search(search)
    assert (ended.state, "led nowhere" in ended.reason) == ("failed", True)


def test_it_waits_for_a_write_lock_and_says_so(stage, proof):
    seen = []

    def browse():
        with closing(sqlite3.connect(stage.home.database)) as browser:
            browser.execute("BEGIN IMMEDIATE")
            locked.set()
            seen.append(wait_until(lambda: stage.client.live().trouble and stage.client.health()))

    stage.take("a")
    locked = threading.Event()
    (thread := threading.Thread(target=browse)).start()
    locked.wait()
    stage.finish("a")
    thread.join()
    assert (seen[0].title, "write lock" in seen[0].advice) == ("The store is locked", True)
    assert len(stage.work("a")) == toy.PIECES - 1
    assert stage.client.search(proof).outcome == "proved"


def test_time_between_spells_of_compiling_leaves_a_short_search_its_game(stage):
    search = stage.launch("search", time=1)
    stage.join("a")
    job = stage.take("a")
    del stage.running["a"]
    for compiling in [True] * 4 + [False] * 8 + [True] * 4 + [False] * 2:
        stage.say("beat", "a", job, compiling=compiling)
        stage.wait()
    stage.say("beat", "a", job, games=[toy.POOR], seconds=0.2)
    stage.wait()
    assert stage.client.search(search).state == "running"
    stage.running["a"] = job
    stage.wait(1)
    assert (stage.client.search(search).reason, stage.client.search(search).result.score) == ("time", "36")


@pytest.mark.parametrize(("options", "limit"), [({}, None), ({"sets_time": True, "time": 60}, 60)])
def test_the_limit_that_a_resumed_search_shows_is_the_one_that_holds(stage, options, limit):
    search = stage.launch(time=1)
    stage.join("a")
    stage.take("a")
    stage.wait(1)
    spent = stage.client.search(search).seconds
    stage.ask(Steer(id=search, action="resume", **options))
    resumed = stage.client.search(search)
    assert resumed.time_limit == (limit and pytest.approx(spent + limit))
    assert ("--time" in resumed.command, "--time 60s" in resumed.command) == (bool(limit), bool(limit))


def test_a_cold_search_notes_that_it_equalled_the_optimum_and_goes_on(stage):
    search = stage.launch("search")
    stage.join("a")
    stage.take("a")
    stage.finish("a", games=[toy.BEST])
    row = searches.get(stage.db, search)
    assert (row.equalled, row.state, row.known_bound) == ("optimum", "running", None)


def test_the_failed_audit_of_a_doctored_copy_leaves_the_proof(stage, proof):
    stage.work("a")
    problem = stage.client.search(proof).problem
    doctored = json.loads(stage.client.manifest(problem))
    doctored["order"][1], doctored["order"][5] = doctored["order"][5], doctored["order"][1]
    assert stage.client.search(stage.launch("audit", manifest=doctored)).state == "failed"
    assert (records.proved(stage.db, problem), stage.client.faults()) == (("toy", toy.OPTIMUM), [])


def test_searches_are_listed_by_when_they_ended(stage):
    first, second, third = (stage.launch("search") for _ in range(3))
    for search in (second, third, first):
        stage.steer(search, "cancel")
    assert [search.id for search in stage.client.searches()] == [first, third, second]


def test_a_table_is_reused_unless_the_proof_is_cold(stage, proof):
    stage.steer(proof, "cancel")
    warm = stage.launch(cold=False, warm_start=False)
    assert {str(job.args) for job in stage.queue} == {"{'table': ['an entry']}"}
    stage.steer(warm, "cancel")
    stage.launch()
    assert [job.args for job in stage.queue] == [{"table": 1}]


def test_a_proof_that_is_withdrawn_in_another_orientation_takes_its_tables_with_it(stage):
    stage.launch(board="3x4")
    stage.join("a")
    while stage.queue:
        stage.take("a")
        stage.finish("a", games=[], **({"bound": "999"} if stage.running["a"].scope else {}))
    tables = "SELECT count(*) FROM goals WHERE reuse_key IS NOT NULL"
    assert stage.db.execute(tables).fetchone() == (1,)
    withdrawals.withdraw_stored(stage.db, Problem.parse("sums", "4x3"), "a game beats it")
    assert stage.db.execute(tables).fetchone() == (0,)


def test_a_cold_search_prunes_with_no_stored_score(stage, proof):
    stage.work("a")
    warm = stage.launch("search", "24x24", cold=False)
    assert {str(job.to_beat) for job in stage.queue} == {stage.client.record(Problem.parse("sums", "24x24")).score}
    stage.steer(warm, "cancel")
    stage.launch("search")
    assert {job.to_beat for job in stage.queue} == {None}


def test_a_bug_in_a_plan_fails_its_own_command_or_search_alone(stage, monkeypatch):
    other = stage.launch("search")
    with monkeypatch.context() as broken, pytest.raises(GridhuntError, match="ZeroDivisionError"):
        broken.setattr(toy.ProofPlan, "__init__", lambda *_: 1 / 0)
        stage.launch()
    monkeypatch.setattr(toy.ProofPlan, "decide", lambda *_: 1 / 0)
    search = stage.client.search(stage.launch())
    assert search.state == "failed" and "ZeroDivisionError" in search.reason
    assert stage.client.search(other).state == "running"
