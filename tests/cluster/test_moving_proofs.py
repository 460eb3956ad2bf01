"""An unfinished proof goes from one store to another."""

import json
import sqlite3
from contextlib import closing

import pytest

from gridhunt_coordinator.exports.archive import read_archive, write_progress
from gridhunt_coordinator.exports.merging import merge
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.mailbox import ImportProgress
from gridhunt_coordinator.store.progress import Progress
from tests.cluster import toy
from tests.cluster.scripted import Stage
from tests.reference import DATA


@pytest.fixture
def begun(stage, proof):
    """The file of a toy proof with one piece done and one running."""
    stage.take("a")
    stage.finish("a")
    stage.take("b")
    return write_progress(stage.client, stage.client.search(proof).problem)


def test_it_goes_on_where_it_stood(begun, tmp_path):
    with closing(Stage(Home(tmp_path / "other"))) as other:
        search = other.ask(ImportProgress(progress=Progress.model_validate_json(begun), trust=True))
        assert other.client.search(search).state == "paused"
        assert other.launch() == search
        other.join("c")
        assert [job.scope for job in other.work("c")] == [[2, 4], [4, 6], [6, 8]]
        ended = other.client.search(search)
    assert (ended.outcome, ended.result.bound, ended.jobs.done) == ("proved", str(toy.OPTIMUM), 5)
    assert "on trust" in ended.warnings[0]


def test_without_trust_only_its_game_counts(begun, tmp_path):
    file = json.loads(begun)
    file["goals"][1]["finished"][0]["bound"] = "1"
    with closing(Stage(Home(tmp_path / "other"))) as other:
        search = other.ask(ImportProgress(progress=Progress.model_validate(file)))
        paused = other.client.search(search)
        assert (paused.result.score, paused.result.bound, paused.jobs.done) == (str(toy.OPTIMUM), None, 0)
        assert other.launch() == search
        other.join("c")
        assert [job.scope for job in other.work("c")] == [None, [0, 2], [2, 4], [4, 6], [6, 8]]
        assert other.client.search(search).outcome == "proved"


def test_a_forged_file_from_the_last_release_proves_nothing(no_atlas):
    entries = read_archive((DATA / "sums-10x10-forged-progress.json").read_bytes())
    with closing(Stage(Home.find())) as stage:
        stage.client._answer_if_unowned = stage.wait
        (outcome,) = merge(stage.client, entries, auditor=print)
        search = outcome.detail.split()[-1]
        stage.join("a")
        stage.steer(search, "resume")
        stage.wait(2)
        resumed = stage.client.search(search)
        assert (resumed.state, resumed.result.status) == ("running", "best-known")
        assert stage.db.execute("SELECT count(*) FROM results").fetchone() == (0,)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda file: file["goals"][0]["waiting"].pop(), "lost or gained jobs"),
        (lambda file: file["search"].update(best=[0, 0]), "already filled"),
        (lambda file: file["search"]["details"].update(proof_version="other"), "another proof version"),
        (lambda file: file.update(format_version=3), "newer gridhunt"),
        (lambda file: file["goals"].append(file["goals"][0]), "stands twice"),
    ],
)
def test_a_damaged_file_is_refused(begun, tmp_path, damage, complaint):
    file = json.loads(begun)
    file["goals"].reverse()
    damage(file)
    with closing(Stage(Home(tmp_path / "other"))) as other:
        other.close()
        (outcome,) = merge(other.client, read_archive(json.dumps(file).encode()), auditor=print)
        assert (outcome.verdict, other.client.searches()) == ("refused", [])
    assert complaint in outcome.detail


@pytest.mark.processes
def test_a_released_stores_proof_moves_to_a_coordinator_and_ends_right(machine, tmp_path):
    machine.home.mkdir()
    with closing(sqlite3.connect(machine.home / "store.sqlite")) as db:
        db.executescript((DATA / "store-format-1.sql").read_text())
    (old,) = [search for search in machine.json("status")["searches"] if search["puzzle"] == "differences"]
    machine.run("export", "differences", old["board"], "--format", "progress", "--output", "progress.json")
    assert "cancel it first" in machine.run("import", "progress.json").stderr
    machine.env["GRIDHUNT_HOME"] = str(tmp_path / "other")
    machine.env["GRIDHUNT_COORDINATOR"] = machine.serve("--workers", "1").url
    assert machine.json("import", "progress.json")["added"] == 1
    again = machine.json("export", "differences", old["board"], "--format", "progress")
    assert again["goals"] == json.loads((tmp_path / "progress.json").read_text())["goals"]
    machine.json("resume", again["search"]["id"])
    machine.run("status", again["search"]["id"], "--watch")
    assert machine.json("audit", "differences", old["board"], "--all")["score"] == "385"
