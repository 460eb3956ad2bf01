"""Jobs wait beside idle workers, and what the cluster's health says of that and of lost workers."""

import pytest
from fastapi.testclient import TestClient

from gridhunt_coordinator.transports import Purge
from gridhunt_coordinator.web.app import create_app
from gridhunt_worker.messages import Restart


@pytest.fixture
def web(stage):
    return TestClient(create_app(stage.client, None, loopback=True), base_url="http://localhost")


def restarted(stage):
    return {message.worker for message in stage.controls if isinstance(message, Restart)}


def test_a_stall_restarts_the_workers_and_shows_everywhere_until_jobs_run(stage, proof, web, machine):
    stage.wait(9)
    assert Purge(None) in stage.controls and not restarted(stage)
    stage.wait(2)
    assert restarted(stage) == {"a", "b"}
    stage.wait(18)
    assert web.get("/healthz").json() == {"ok": True, "trouble": None}
    stage.wait(2)
    answer = web.get("/healthz")
    assert (answer.status_code, answer.json()["ok"]) == (503, False)
    pages = [web.get(path).text for path in ("/", f"/searches/{proof}", "/workers", "/api/v1/health")]
    statuses = [machine.run("status", *words).stdout for words in ([], [proof], ["--json"])]
    for text in (answer.text, *statuses, *pages):
        assert "obs have waited beside idle workers for 31 s" in text
    assert "gridhunt_stall_seconds 31.0" in web.get("/metrics").text
    stage.take("a")
    stage.take("b")
    assert (web.get("/healthz").status_code, stage.client.health().level) == (200, "good")


def test_a_stall_outlasts_the_new_names_that_restarted_workers_have(stage, proof):
    for generation in range(3):
        stage.wait(11)
        for worker in stage.running:
            stage.say("beat", worker, None, leaving=True)
        stage.running = {}
        stage.wait(2)
        stage.join(f"new {generation}")
    assert stage.client.health().title == "Stalled"


def test_one_worker_that_takes_nothing_is_noticed_while_another_keeps_the_queue_moving(stage):
    stage.launch("search")
    stage.join("a", "b")
    for _ in range(64):
        stage.take("a")
        stage.finish("a")
    assert (restarted(stage), stage.client.health().title) == ({"b"}, "Stalled")


def test_idle_workers_are_not_blamed_when_there_is_nothing_for_them(stage):
    stage.launch()
    stage.join("a", "b")
    stage.take("a")
    stage.wait(40)
    assert (restarted(stage), stage.client.health().level) == (set(), "good")


def test_a_worker_that_is_busy_with_an_unwanted_job_is_not_taken_for_idle(stage):
    cancelled = stage.launch()
    stage.join("a")
    job = stage.queue[0]
    stage.steer(cancelled, "cancel")
    stage.running["a"] = job
    stage.launch(board="3x4")
    stage.wait(40)
    assert (restarted(stage), stage.client.live().stall_seconds) == (set(), 0)


def test_time_without_redis_is_no_stall_and_a_workers_age_stays_true(stage, proof):
    stage.take("a")
    beating, stage.running, stage.trouble = stage.running, {}, "waiting for Redis"
    stage.wait(40)
    assert [worker.seconds_since_seen for worker in stage.client.workers()] == [40, 40]
    stage.running, stage.trouble = beating, None
    stage.wait(1)
    assert (restarted(stage), stage.client.health().level) == (set(), "good")
    assert [worker.seconds_since_seen for worker in stage.client.workers()] == [0, 0]


def test_the_cluster_is_healthy_once_a_lost_workers_job_runs_again_and_the_loss_is_listed(stage, web):
    stage.launch()
    stage.join("killed")
    stage.take("killed")
    stage.running = {"restarted": None}
    stage.wait(10.5)
    assert stage.client.health().title == "1 worker lost"
    stage.take("restarted")
    assert stage.client.health().level == "good"
    assert [(loss.worker, loss.cause) for loss in stage.client.live().losses] == [("killed", "silent for 10 s")]
    assert "silent for 10 s" in web.get("/workers").text.partition("losses")[2]
