"""Whatever workers say, and however often, a result stays true."""

import json

import pytest

from gridhunt_coordinator.scheduler.search import MAX_SET_ASIDE
from gridhunt_coordinator.store.charts import MAX_REGIONS
from gridhunt_coordinator.store.open_goals import MAX_ATTEMPTS
from gridhunt_plans.manifest import Manifest
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.messages import MAX_MESSAGE_BYTES, PROTOCOL, Better, Refusal
from tests.cluster import toy
from tests.cluster.scripted import honest

PROBLEM = Problem.parse("sums", "3x3")


def test_a_proof_ends_optimal_with_a_manifest_of_its_jobs(stage, proof):
    stage.work("a")
    search = stage.client.search(proof)
    assert (search.state, search.result.status, search.result.score) == ("done", "optimal", "57")
    assert (search.jobs.done, search.result.nodes) == (1 + toy.PIECES, 10 * (1 + toy.PIECES))
    manifest = Manifest.read(stage.client.manifest(PROBLEM))
    assert manifest.check().score == toy.OPTIMUM
    assert [job.scope for job in manifest.goals[0].jobs] == [[0, 2], [2, 4], [4, 6], [6, 8]]


def test_a_repeated_report_counts_once(stage, proof):
    job = stage.take("a")
    stage.finish("a")
    stage.say("final", "a", job, **honest(job))
    stage.work("a")
    assert stage.client.search(proof).jobs.done == 1 + toy.PIECES
    assert stage.counters.reports_stale == 1


def test_a_late_report_counts_for_nothing_and_its_streamed_record_stays(stage, proof):
    job = stage.take("a")
    stage.say("beat", "a", job, games=[toy.POOR])
    del stage.running["a"]
    stage.take("b")
    stage.wait(11)
    stage.say("final", "a", job, bound="999", settled=job.scope)
    stage.wait()
    assert stage.client.search(proof).result.score == "36"
    stage.finish("b")
    stage.work("b")
    assert stage.client.search(proof).result.bound == "57"


def test_only_the_worker_that_started_an_attempt_can_finish_it(stage, proof):
    job = stage.take("a")
    stage.say("final", "b", job, **honest(job))
    stage.wait()
    assert stage.client.search(proof).jobs.done == 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"kind": "final"',
        '{"kind": "poem", "worker": "a"}',
        '{"kind": "beat", "worker": "a", "nodes": -1}',
        '{"kind": "beat", "worker": "a", "seconds": NaN}',
        '{"kind": "beat", "worker": "\\ud800"}',
        '{"kind": "final", "worker": "a", "bound": 57.0}',
        '{"kind": "final", "worker": "a", "rest": [{"scope": 0, "share": 1e308}]}',
        pytest.param("[" * 100_000, id="deep"),
        pytest.param(json.dumps({"kind": "final", "worker": "a", "data": "x" * MAX_MESSAGE_BYTES}), id="long"),
    ],
)
def test_a_malformed_message_is_counted_and_dropped(stage, proof, text):
    stage.inbox.append(text)
    stage.work("a")
    assert stage.counters.messages_malformed == 1
    assert stage.client.search(proof).result.status == "optimal"


@pytest.mark.parametrize(
    "lie", [{"games": [toy.BEST, [0, 0, 1]]}, {"games": [toy.BEST[:-1]]}, {"games": [[99]]}, {"bound": None}]
)
def test_a_bad_report_is_void_and_its_job_runs_again(stage, proof, lie):
    job = stage.take("a")
    stage.finish("a", **lie)
    assert stage.client.search(proof).result.score is None
    assert stage.counters.reports_rejected == 1
    assert job.scope in [again.scope for again in stage.work("b")]
    assert stage.client.search(proof).result.status == "optimal"


def test_a_game_outside_the_prefix_is_no_result(stage):
    search = stage.launch("search", prefix=[(1, 1)])
    stage.join("a")
    stage.take("a")
    stage.finish("a", games=[toy.BEST])
    assert stage.client.search(search).result is None


def test_jobs_that_leave_a_hole_prove_nothing(stage, proof):
    stage.take("a")
    stage.finish("a", settled=[0, 1])
    stage.work("a")
    search = stage.client.search(proof)
    assert (search.state, search.result.status, search.result.bound) == ("failed", "best-known", None)
    assert "do not cover" in search.reason


def test_a_bound_below_a_known_game_proves_nothing(stage, proof):
    while stage.queue:
        stage.take("a")
        stage.finish("a", bound="50")
    assert "the bound 50, but a known game of sums 3x3 scores 57" in stage.client.search(proof).reason


def test_work_that_is_handed_back_is_done_before_the_proof_ends(stage, proof):
    stage.take("a")
    stage.finish("a", settled=[0, 1], rest=[{"scope": [1, 2], "share": 0.5}])
    assert stage.client.search(proof).share_done == pytest.approx(0.5 / toy.PIECES)
    assert [1, 2] in [job.scope for job in stage.work("a")]
    assert stage.client.search(proof).result.status == "optimal"


def test_a_streamed_record_is_stored_and_reaches_running_jobs_until_they_know_it(stage, proof):
    stage.say("beat", "a", stage.take("a"), games=[toy.POOR])
    stage.wait()
    assert stage.db.execute("SELECT score FROM records").fetchone() == ("36",)
    stage.controls.clear()
    stage.wait()  # a beat that does not know it
    assert stage.controls == [Better(search=proof, score="36")]


def test_a_worker_of_another_version_is_told_why_and_is_no_slot(stage):
    stage.launch()
    for _ in range(40):
        stage.inbox.append(json.dumps({"worker": "old", "protocol": PROTOCOL + 1, "kind": "whatever it says"}))
        stage.wait()
    assert stage.queue == []
    assert 2 <= len(stage.controls) <= 5
    assert all(isinstance(told, Refusal) and f"protocol {PROTOCOL + 1}" in told.reason for told in stage.controls)
    assert [worker.state for worker in stage.client.workers()] == ["refused"]


def fail_piece(stage, scope):
    """Two workers do what they can. Returns how often the piece was tried."""
    tries = 0
    while stage.queue:
        worker = "ab"[tries % 2]
        doomed = stage.take(worker).scope == scope
        stage.finish(worker, error="Overflow: too big" if doomed else None)
        tries += doomed
    return tries


def test_a_job_that_always_fails_is_set_aside_shown_and_blocks_optimal(stage, proof):
    assert fail_piece(stage, [2, 4]) in (MAX_ATTEMPTS, MAX_ATTEMPTS + 1)  # a new worker's first failure is its own
    search = stage.client.search_detail(proof)
    assert (search.state, search.jobs.failed, search.jobs.done) == ("failed", 1, toy.PIECES)
    assert (search.result.score, search.result.status, search.result.bound) == ("57", "best-known", "1000")
    assert "Overflow: too big" in search.reason
    assert [(job.label, job.set_aside) for job in search.troubled_jobs] == [("piece 1", True)]
    stage.steer(proof, "resume")
    stage.wait(2)
    assert [job.scope for job in stage.work("a")] == [[2, 4]]
    assert stage.client.search(proof).result.status == "optimal"


def test_a_search_whose_every_job_fails_stops_early(stage, monkeypatch):
    monkeypatch.setattr(toy, "PIECES", 10 * MAX_SET_ASIDE)
    stage.name = "local"
    stage.restart()
    search = stage.launch()
    stage.join(*map(str, range(50)))
    stage.take("0")
    stage.finish("0")
    while stage.queue:
        while stage.queue:
            stage.say("final", "0", stage.queue.pop(), error="no")
        stage.wait()
    assert MAX_SET_ASIDE <= stage.client.search(search).jobs.failed < 2 * MAX_SET_ASIDE
    assert stage.client.search(search).state == "failed"


def test_a_broken_worker_rests_and_uses_up_no_attempts(stage, proof):
    stage.take("a")
    for _ in range(4 * MAX_ATTEMPTS):
        stage.take("b")
        stage.finish("b", error="ImportError: no numba")
    assert stage.client.search_detail(proof).troubled_jobs == []
    rests = [told.seconds for told in stage.controls if isinstance(told, Refusal) and told.worker == "b"]
    assert rests[:3] == [1, 2, 4]
    assert "no numba" in next(worker.note for worker in stage.client.workers() if worker.state == "refused")
    stage.finish("a")
    stage.work("a")
    assert stage.client.search(proof).result.status == "optimal"


def test_the_map_counts_every_job_in_a_bounded_number_of_regions(stage, proof):
    stage.take("a")
    rest = [{"scope": [0, 1], "share": 0.001, "label": f"part {number}"} for number in range(MAX_REGIONS + 10)]
    stage.finish("a", games=[], bound=None, rest=rest)
    stage.take("b")
    stage.finish("b")
    stage.take("a")
    search = stage.client.search_detail(proof)
    assert (len(search.regions), search.regions[-1].label) == (MAX_REGIONS + 1, "elsewhere")
    totals = [sum(getattr(region, count) for region in search.regions) for count in ("waiting", "running", "done")]
    assert totals == [search.jobs.waiting, 1, search.jobs.done]
    assert {region.best for region in search.regions} == {None, str(toy.OPTIMUM)}
