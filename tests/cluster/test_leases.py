"""Workers, Redis and the coordinator fail, and the work carries on."""

import logging
import sqlite3

import pytest

from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_coordinator.store import connection, upkeep
from gridhunt_coordinator.store.connection import reading
from gridhunt_coordinator.store.open_goals import MAX_ATTEMPTS
from gridhunt_coordinator.transports import Evict
from gridhunt_puzzles.errors import InputError
from tests.cluster import toy


def attempts(stage, search):
    return [job.attempts for job in stage.client.search_detail(search).troubled_jobs]


def test_a_silent_workers_job_is_sent_again_after_ten_seconds(stage, proof):
    job = stage.take("a")
    stage.take("b")
    del stage.running["a"]
    stage.wait(9.5)
    assert job.scope not in [queued.scope for queued in stage.queue]
    stage.wait(1)
    assert job.scope in [queued.scope for queued in stage.queue]
    assert (attempts(stage, proof), stage.counters.leases_expired) == ([1], 1)
    assert {worker.name: worker.state for worker in stage.client.workers()} == {"a": "lost", "b": "busy"}


def test_a_long_job_keeps_its_lease_and_a_stalled_one_does_not(stage, proof):
    stalled, long = stage.take("a"), stage.take("b")
    stage.stuck.add("a")
    stage.wait(119)
    assert not stage.stopped(stalled)
    stage.wait(2)
    assert stage.stopped(stalled) and not stage.stopped(long)
    assert [told.worker for told in stage.controls if isinstance(told, Evict)] == ["a"]
    assert "no progress" in stage.client.search_detail(proof).troubled_jobs[0].error


def test_a_job_that_kills_every_worker_is_set_aside(stage):
    search = stage.launch()
    for worker in map(str, range(MAX_ATTEMPTS)):
        stage.join(worker)
        stage.take(worker)
        del stage.running[worker]
        stage.wait(10.5)
    assert stage.client.search(search).state == "failed"
    assert "was silent" in stage.client.search(search).reason


def test_a_lost_queue_is_sent_again_and_costs_no_attempt(stage, proof):
    stage.queue.clear()
    stage.wait(3.5)
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"
    assert stage.counters.jobs_failed == 0


def test_a_lost_job_is_missed_even_when_no_worker_is_idle(stage):
    stage.launch("search")
    stage.join("a", "b")
    lost = stage.queue.pop(0)
    del stage.running["b"]
    for _ in range(40):
        stage.take("a")
        stage.finish("a")
    assert stage.stopped(lost)


def test_a_lost_final_report_costs_no_attempt(stage, proof):
    stage.take("a")
    stage.running["a"] = None
    stage.wait(10.5)
    assert attempts(stage, proof) == []
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_time_without_redis_counts_against_no_worker(stage, proof):
    job = stage.take("a")
    beating, stage.running, stage.trouble = stage.running, {}, "waiting for Redis"
    stage.wait(30)
    stage.running, stage.trouble = beating, None
    stage.wait(1)
    assert not stage.stopped(job)


def test_a_restarted_coordinator_keeps_running_attempts_and_counts_their_work_once(stage, proof):
    job = stage.take("a")
    stage.say("beat", "a", job, nodes=6)
    stage.wait()
    stage.restart()
    stage.say("beat", "a", job, nodes=6)
    stage.finish("a")
    assert job.scope not in [other.scope for other in stage.work("a")]
    result = stage.client.search(proof).result
    assert (result.status, result.nodes) == ("optimal", 10 * (1 + toy.PIECES))


def test_a_coordinator_may_restart_between_any_two_turns(stage):
    search = stage.launch()
    stage.join("a")
    while stage.queue:
        stage.restart()
        stage.take("a")
        stage.restart()
        stage.finish("a")
    assert stage.client.search(search).result.status == "optimal"
    assert stage.client.search(search).jobs.done == 1 + toy.PIECES


def test_a_turn_that_cannot_commit_sends_nothing_and_leaves_the_store_whole(stage, proof):
    job, queued = stage.take("a"), list(stage.queue)
    stage.db.execute("PRAGMA max_page_count = 1")  # no more than it has
    with pytest.raises(sqlite3.OperationalError, match="disk is full"):
        stage.finish("a", data="x" * 100_000)
    assert stage.queue == queued
    stage.restart()
    assert stage.client.search(proof).jobs.done == 1
    stage.running["a"] = job
    stage.finish("a")
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_a_leaving_worker_is_logged_once_and_its_hand_back_is_taken(stage, proof, caplog):
    caplog.set_level(logging.INFO, "gridhunt")
    job = stage.take("a")
    for _ in range(3):
        stage.say("beat", "a", job, leaving=True)
        stage.wait()
    stage.finish("a", settled=[0, 1], rest=[{"scope": [1, 2], "share": 0.5}])
    assert [record.msg["event"] for record in caplog.records] == ["worker left"]
    assert [worker.name for worker in stage.client.workers()] == ["b"]
    assert stage.client.search(proof).jobs.done == 2


def test_a_long_search_does_not_grow_the_store(stage):
    stage.launch("search")
    stage.join(*map(str, range(20)))
    sizes = []
    for _ in range(3):
        for _ in range(40):
            while stage.queue:
                stage.say("final", "0", stage.queue.pop(), games=[toy.POOR])
            stage.wait()
        sizes.append(stage.db.execute("PRAGMA page_count").fetchone()[0])
    assert stage.counters.jobs_finished > 3000
    assert sizes[2] <= sizes[0] + 2


def test_the_log_is_trimmed_once_a_long_reader_has_gone(stage, proof, monkeypatch):
    stage.take("a")
    with reading(stage.home) as db:
        db.execute("SELECT * FROM searches").fetchall()
        stage.wait(5)
    grown = upkeep.store_bytes(stage.home)
    monkeypatch.setattr(connection, "MAX_LOG_BYTES", 0)
    stage.wait()
    assert upkeep.store_bytes(stage.home) == stage.home.database.stat().st_size < grown


@pytest.mark.parametrize("text", ["soon", "1", "-5", "nan", "inf"])
def test_a_bad_lease_time_is_refused(monkeypatch, text):
    monkeypatch.setenv("GRIDHUNT_LEASE_SECONDS", text)
    with pytest.raises(InputError, match="GRIDHUNT_LEASE_SECONDS"):
        Settings.from_environment()
