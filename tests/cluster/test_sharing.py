"""Running jobs give work to idle workers, and each part is settled once, whatever happens to the messages."""

import json
import random

import pytest

from benchmarks import simulated_cluster
from gridhunt_plans.request import request_of
from gridhunt_plans.tree_proof import walk
from gridhunt_worker.messages import Split, Stop
from tests.cluster import toy


def asked(stage):
    return [token for message in stage.controls if isinstance(message, Split) for token in message.tokens]


def start_row(stage, workers):
    """Each of the row's four pieces goes to a worker, the first to w0. The other workers join after that."""
    stage.join("w0", "w1", "w2", "w3")
    search = stage.launch(warm_start=False)
    stage.take("w0")
    stage.finish("w0")
    jobs = [stage.take(f"w{number}") for number in range(4)]
    stage.controls.clear()
    stage.join(*(f"w{number}" for number in range(4, workers)))
    return search, jobs


def split(stage, job, successor="next"):
    """Keeps the first half of a piece. Returns the job that the worker goes on with."""
    low, high = job.scope
    rest = [{"scope": [low, low + 1], "share": 0.5}, {"scope": [low + 1, high], "share": 0.5}]
    stage.say("final", "w0", job, rest=rest, successor=successor)
    return job.model_copy(update={"token": successor, "scope": rest[0]["scope"]})


def finish_all(stage, search):
    """The scopes in the manifest."""
    while stage.client.search(search).state == "running":
        for worker, job in list(stage.running.items()):
            if job:
                stage.finish(worker)
        stage.work("w1")
        stage.wait()
    ended = stage.client.search(search)
    assert (ended.state, ended.result.bound) == ("done", str(toy.OPTIMUM))
    return sorted(job["scope"] for job in json.loads(stage.client.manifest(ended.problem))["goals"][0]["jobs"])


SPLIT_ROW = [[0, 1], [1, 2], [2, 4], [4, 6], [6, 8]]


def test_nobody_is_asked_while_every_worker_is_busy(stage):
    start_row(stage, 4)
    stage.wait(2)
    assert asked(stage) == []


def test_of_equal_jobs_the_oldest_is_asked_first_and_the_others_if_it_does_not_split(stage):
    _, jobs = start_row(stage, 5)
    assert asked(stage) == [jobs[0].token]
    stage.wait(1)
    assert set(asked(stage)) == {job.token for job in jobs}


def test_a_job_that_is_nearly_done_is_not_the_one_to_split(stage):
    _, jobs = start_row(stage, 4)
    for number, progress in enumerate([0.9, 0.6, 0.1, 0.4]):
        del stage.running[f"w{number}"]
        stage.say("beat", f"w{number}", jobs[number], progress=progress)
    stage.join("w4")
    assert asked(stage) == [jobs[2].token]


@pytest.mark.parametrize("mishap", ["none", "repeated", "restart"])
def test_a_worker_goes_on_with_the_part_that_it_kept(stage, mishap):
    search, jobs = start_row(stage, 5)
    stage.running["w0"] = split(stage, jobs[0])
    stage.wait()
    if mishap == "repeated":
        split(stage, jobs[0])
    if mishap == "restart":
        stage.restart()
    stage.wait()
    assert [job.scope for job in stage.queue] == [[1, 2]]
    assert Stop(token="next") not in stage.controls
    assert finish_all(stage, search) == SPLIT_ROW


def test_a_lost_split_stops_its_worker_and_the_whole_job_is_sent_again(stage):
    search, jobs = start_row(stage, 5)
    stage.running["w0"] = split(stage, jobs[0])
    stage.inbox.clear()
    stage.wait()
    assert Stop(token="next") in stage.controls
    assert finish_all(stage, search) == [[0, 2], *SPLIT_ROW[2:]]


def test_a_split_that_arrives_after_its_successor_has_ended_loses_only_time(stage):
    search, jobs = start_row(stage, 5)
    stage.running["w0"] = split(stage, jobs[0])
    late = stage.inbox.pop()
    stage.finish("w0")
    stage.inbox.append(late)
    assert finish_all(stage, search) == SPLIT_ROW


def test_a_split_that_crosses_a_pause_is_kept_and_its_worker_stopped(stage):
    search, jobs = start_row(stage, 5)
    stage.steer(search, "pause")
    split(stage, jobs[0])
    stage.running["w0"] = None
    stage.wait()
    assert Stop(token="next") in stage.controls
    stage.steer(search, "resume")
    assert finish_all(stage, search) == SPLIT_ROW


def test_a_running_jobs_progress_counts_in_the_share_done(stage):
    search, jobs = start_row(stage, 4)
    del stage.running["w0"]
    stage.say("beat", "w0", jobs[0], progress=0.5)
    stage.wait()
    assert stage.client.search(search).share_done == pytest.approx(0.5 / toy.PIECES)


PROOF = request_of(kind="prove", puzzle="differences", board="7x7", cold=True, warm_start=False)


def test_a_real_proof_survives_lost_and_repeated_reports(monkeypatch):
    """The scheduler stores a bound only if its manifest tiles the space."""
    rng, send, splits = random.Random(1), simulated_cluster.SimulatedTransport.report, []

    def unreliably(cluster, report):
        splits.append(getattr(report, "successor", None))
        for delay in rng.choices([(0,), (), (0, 0.01), (0.02,)], [16, 1, 2, 1])[0]:
            cluster.after(delay, lambda: send(cluster, report))

    monkeypatch.setattr(walk, "STEP_WORK", 200_000)
    monkeypatch.setattr(simulated_cluster.SimulatedTransport, "report", unreliably)
    run = simulated_cluster.simulate(PROOF, 8)
    assert (run.result.status, run.result.score) == ("optimal", "1078")
    assert any(splits)


def test_the_time_left_follows_the_pace_of_the_goal_that_is_most_of_the_work(stage):
    stage.join("w0")
    search = stage.launch(warm_start=False)
    stage.take("w0")
    stage.wait(20)  # on the table, which the plan takes to cost nothing
    stage.finish("w0")
    stage.take("w0")
    stage.wait(1.5)
    stage.finish("w0")
    assert stage.client.search(search).seconds_left == pytest.approx(2 * (toy.PIECES - 1), rel=0.2)
