"""What /metrics says."""

import math

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from gridhunt_coordinator.store.mailbox import Launch
from gridhunt_coordinator.web import metrics
from gridhunt_coordinator.web.app import create_app
from gridhunt_plans.request import request_of
from gridhunt_puzzles.referee import Problem
from tests.cluster import toy


def scrape(stage):
    """Each sample's value, by its name and its labels' values."""
    page = TestClient(create_app(stage.client, None, loopback=True), base_url="http://localhost").get("/metrics")
    samples = [sample for family in text_string_to_metric_families(page.text) for sample in family.samples]
    values = {" ".join((s.name.removeprefix("gridhunt_"), *s.labels.values())): s.value for s in samples}
    assert len(values) == len(samples)
    return values


def test_a_running_proof_is_counted(stage, proof):
    stage.take("a")
    stage.finish("a", seconds=2)
    stage.take("b")
    stage.inbox.append("junk")
    stage.wait()
    expected = {
        **{"jobs waiting": toy.PIECES - 2, "jobs running": 1, "jobs done": 2, "jobs failed": 0, "queue_depth": 2},
        **{"workers_live": 2, "workers busy": 1, "nodes_total": 20, "messages_malformed_total": 1},
        **{"job_duration_seconds_bucket 1.0": 1, "job_duration_seconds_bucket 3.0": 2, "job_duration_seconds_sum": 2},
        **{"best_score 3x3 prove king sums": 57, "bound 3x3 prove king sums": 1000},
        "gap_ratio 3x3 prove king sums": pytest.approx(1000 / 57 - 1),
    }
    values = scrape(stage)
    assert {name: values[name] for name in expected} == expected


def test_a_score_past_a_doubles_range_keeps_its_logarithm(stage):
    problem = Problem.parse("differences-product", "32x32")
    game = problem.replay(32 * row + (31 - step if row % 2 else step) for row in range(32) for step in range(32))
    stage.ask(Launch(request=request_of(puzzle="differences-product", board="32x32", start=game.moves, cold=True)))
    values, labels = scrape(stage), "32x32 search edge differences-product"
    assert values[f"best_score {labels}"] == math.inf
    assert values[f"best_score_log10 {labels}"] == pytest.approx(math.log10(game.score))


def test_series_do_not_multiply_with_searches_or_workers(stage, monkeypatch):
    monkeypatch.setattr(metrics, "MAX_PROBLEMS", 2)
    stage.launch(board="1x2")
    stage.launch(board="1x3")
    few = len(scrape(stage))
    for board in ("1x4", "1x5"):
        stage.launch(board=board)
    stage.launch(board="1x5", warm_start=False)
    stage.join(*"abcdef")
    assert len(scrape(stage)) == few


def test_it_answers_with_no_scheduler(stage):
    stage.home.live.unlink(missing_ok=True)
    assert scrape(stage)["scheduler_up"] == 0
