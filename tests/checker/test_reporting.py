import json
import shutil

import pytest
from starlette.testclient import TestClient

from gridhunt_checker.errors import Refuted
from gridhunt_checker.runner import Limits, Runner
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import checks, shipped
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.web.app import create_app
from gridhunt_puzzles.referee import Problem
from scripts import confirm
from tests.checker.claims import claim_of

PROBLEM = Problem.parse("sums", "5x5", None)


@pytest.fixture
def data(tmp_path, ship):
    """A copy of one shipped proof, with no check."""
    files = [shipped.path(folder, PROBLEM).relative_to(shipped.DATA) for folder in ("atlas", "proofs")]
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True)
        shutil.copy(shipped.DATA / file, tmp_path / file)
    ship(tmp_path)


def level(bound="349712"):
    return checks.how_far(PROBLEM, bound).level


@pytest.mark.processes
def test_a_check_counts_for_its_own_bound_and_manifest_alone(data, work):
    assert level() == "gridhunt-only"
    confirm.confirm(shipped.entry(PROBLEM), Runner(work, Limits(1)))
    assert (level(), level("349711")) == ("confirmed", "gridhunt-only")
    manifest = shipped.path("proofs", PROBLEM)
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "proved_at": ""}))
    assert level() == "gridhunt-only"


@pytest.mark.processes
def test_an_unfinished_check_is_not_called_confirmed(data, work, tmp_path):
    confirm.confirm(shipped.entry(PROBLEM), Runner(work, Limits(1)))
    shipped.path("checks", PROBLEM).unlink()
    fresh = shutil.copytree(work, tmp_path / "work", ignore=shutil.ignore_patterns("answers"))
    confirm.confirm(shipped.entry(PROBLEM), Runner(fresh, Limits(1, seconds=0)))
    assert level() == "gridhunt-only"
    confirm.confirm(shipped.entry(PROBLEM), Runner(fresh, Limits(1, seconds=1e-9)))
    assert level() == "partly"
    assert "0 of 1 searches for the board" in checks.how_far(PROBLEM, "349712").text


@pytest.mark.processes
def test_a_refuted_bound_leaves_no_check(data, work):
    entry, false = shipped.entry(PROBLEM), claim_of(PROBLEM, 349711)
    confirm.confirm(entry, Runner(work, Limits(1)))
    with pytest.raises(Refuted):
        confirm.confirm(entry.model_copy(update=false), Runner(work, Limits(1)))
    assert not shipped.path("checks", PROBLEM).exists()


def test_the_results_page_lists_the_shipped_checks():
    page = confirm.RESULTS.read_text()
    assert "| `sums` | confirmed | 1x1, 2x2," in page
    assert page == confirm.results_page(), "a proof has changed: run python -m scripts.confirm on it"


def test_best_says_how_far_a_bound_is_checked_and_where_it_comes_from(machine):
    results = {(r["puzzle"], r["board"], r["neighbours"]): r for r in machine.json("best")}
    own, derived, unproved = (
        results[puzzle, board, "king"]
        for puzzle, board in [("sums", "7x7"), ("sums-two-seeds", "7x7"), ("sums", "32x32")]
    )
    assert (own["checked"]["level"], own["bound_from"]) == ("confirmed", None)
    assert (derived["checked"], derived["bound_from"]["puzzle"]) == (own["checked"], "sums")
    assert (unproved["checked"], unproved["bound_from"]) == (None, None)
    text = machine.run("best", "sums-two-seeds", "7x7").stdout
    assert "bound from: the proof for sums 7x7\nchecked: confirmed by the independent checker\n" in text
    assert machine.json("verify", "sums-two-seeds", stdin=text)["score"] == derived["score"]


def test_a_record_s_page_says_so_too():
    app = create_app(LocalClient(Home.find(None)), None, loopback=True)
    page = TestClient(app, base_url="http://localhost:8000").get("/records/sums-two-seeds/7x7").text
    assert "the proof for sums 7" in page and "confirmed by the independent checker" in page
