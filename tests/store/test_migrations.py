"""Stores that the releases wrote.

The one of format 2 holds records in both orientations, shapes, a plug-in's records, solved games, withdrawn bounds, a
batch, an open search, paused proofs of each family, and proofs that were made there or imported, one of them false.
"""

import sqlite3
import threading
from contextlib import closing

import pytest

from gridhunt_coordinator.clients.base import follow
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import known_bounds, shipped
from gridhunt_coordinator.store import connection, damage, records
from gridhunt_coordinator.store.connection import reading, writing
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from tests.plugins.installing import WORKING, installed
from tests.reference import DATA


def released(version, *changes):
    (home := Home.find()).prepare()
    with closing(sqlite3.connect(home.database)) as db:
        db.executescript((DATA / f"store-format-{version}.sql").read_text() + ";".join(changes))
    return LocalClient(home)


@pytest.fixture(params=["read", "written"])
def store(request):
    """A reader migrates a copy, and the owner the file."""
    client = released(2)
    if request.param == "written":
        with writing(client.home):
            pass
    return client


def record(client, puzzle, board):
    result = client.record(Problem.parse(puzzle, board))
    return result.score, result.status, result.credit.finder


def test_every_record_is_there_once_under_its_first_finder(store):
    for board in ("13x4", "4x13"):
        assert (
            record(store, "sums", board) == record(store, "sums-one-seed", board) == ("641303833", "best-known", "Ada")
        )
    assert record(store, "sums", "shape:[.###,##,.#]") == ("5", "best-known", "Bo")
    assert record(store, "sums", "shape:[.#,.##,###]")[0] == "7"
    history = store.history(Problem.parse("sums", "2x13"))
    assert [(step.score, step.credit.finder) for step in history] == [("37", "Cy"), ("708588", "Di")]
    assert record(store, "sums-two-seeds", "4x5") == ("22634", "optimal", None)
    assert record(store, "differences-product", "2x13")[2] == "Eve"
    assert record(store, "sums-duel", "2x5") == ("-5", "optimal", None)
    boards = [result.board for result in store.records("sums")]
    assert [boards.count(board) for board in ("13x4", "4x13", "2x13", "13x2")] == [1, 0, 1, 0]
    with reading(store.home) as db:
        assert damage.find(db) == []


def test_earned_proofs_count_and_withdrawn_ones_are_still_told_of(store):
    earned = {"differences 2x11": "141", "sums-min 3x5": "8", "differences 9x3": "270", "sums 2x14": "2125764"}
    for problem, score in earned.items():
        assert record(store, *problem.split())[:2] == (score, "optimal")
    assert record(store, "sums-two-seeds", "shape:[###,####,##]")[:2] == ("57", "optimal")
    assert sum("a known game of differences" in fault.text for fault in store.faults()) == 2


def test_proofs_of_both_orientations_leave_the_tighter():
    client = released(
        2,
        "INSERT INTO problems VALUES ('differences 2x11 edge', 'differences', '2x11', 'edge')",
        "INSERT INTO proofs SELECT 'differences 2x11 edge', version, '150', manifest FROM proofs WHERE bound = '141'",
        "INSERT INTO proof_workers VALUES ('differences 2x11 edge', 'loose'), ('differences 11x2 edge', 'tight')",
    )
    assert record(client, "differences", "2x11")[:2] == ("141", "optimal")
    with reading(client.home) as db:
        workers = db.execute("SELECT problem, worker FROM proof_workers WHERE problem LIKE '%11%'").fetchall()
    assert workers == [("differences 2x11 edge", "tight")]


def test_a_damaged_row_does_not_stop_the_migration():
    client = released(
        2,
        "UPDATE records SET moves = '[' WHERE problem = 'sums 4x13 king'",
        "UPDATE problems SET board = x'00' WHERE key = 'sums 2x13 king'",
        "UPDATE proofs SET manifest = x'00' WHERE bound = '270'",
    )
    with writing(client.home) as db:
        assert {each.table for each in damage.find(db)} == {"records", "problems", "proofs"}


def test_a_plug_ins_games_count_and_its_proofs_wait_since_their_source_is_not_known(store, tmp_path):
    with installed(tmp_path, WORKING):
        assert record(store, "grundy", "2x3") == ("4", "best-known", "Flo")
        assert record(store, "grundy", "2x2") == ("4", "best-known", None)
        assert [result.board for result in store.records("grundy")] == ["2x2", "3x2", "3x4"]


def test_a_migration_waits_for_a_held_write_lock_and_says_so(monkeypatch):
    home, said = released(2).home, threading.Event()
    with closing(sqlite3.connect(home.database)) as browser:
        browser.execute("PRAGMA journal_mode = WAL")
        browser.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(connection, "warn_once", lambda line: (said.set(), browser.rollback()))
        with writing(home) as db:
            assert (said.is_set(), db.execute("PRAGMA user_version").fetchone()) == (True, (3,))
            assert db.execute("PRAGMA foreign_keys").fetchone() == (1,)


def test_a_bound_that_was_not_earned_stops_counting_and_its_proof_is_kept(store):
    false, trusted = (store.record(Problem.parse(*name)) for name in (("sums", "5x9"), ("differences", "7x9")))
    assert "19730684511" not in (false.bound, store.search("ppqhzz").result.bound)
    assert (trusted.score, trusted.status) == ("1814", "best-known")
    assert "gridhunt resume" in trusted.warnings[0]
    with reading(store.home) as db:
        kept = db.execute("SELECT bound FROM faults WHERE manifest IS NOT NULL").fetchall()
    assert {("19730684511",), ("1814",)} <= set(kept)


def test_every_search_is_still_listed(store, tmp_path):
    with closing(sqlite3.connect(":memory:")) as db, installed(tmp_path, WORKING):
        db.executescript((DATA / "store-format-2.sql").read_text())
        before = dict(db.execute("SELECT id, state FROM searches"))
        assert {name: store.search_detail(name).state for name in before} == before


def resumed(client, search):
    return follow(client, client.steer(search, "resume"))


@pytest.mark.processes
def test_the_unfinished_work_of_format_2_goes_on_to_the_right_values():
    client = released(2)
    audits = {
        search.board: search.id for search in client.searches() if (search.kind, search.state) == ("audit", "paused")
    }
    with client.attending(1):
        for search in ("mcbhh7", "9dwk9d", "wdd9eu", "uxdzx8", "krq92p", "6ee582"):
            result = resumed(client, search).result
            assert (result.score, result.status) == (shipped.own(result.problem).score, "optimal")
        assert (resumed(client, audits["5x9"]).state, resumed(client, audits["9x7"]).state) == ("failed", "done")
    assert record(client, "differences", "7x9")[:2] == ("1814", "optimal")


@pytest.mark.processes
def test_a_format_1_store_opens_whole_and_its_proof_goes_on():
    client = released(1)
    assert record(client, "sums", "2x5")[:2] == ("108", "optimal")
    assert record(client, "sums-duel", "3x2")[0] == "-2"
    for opening, version in ((reading, 1), (writing, 3)):
        with opening(client.home) as db:
            assert records.best(db, Problem.parse("sums", "3x4"))[1].finder == "Ada"
            assert records.proved(db, Problem.parse("sums", "2x5"))[1] == 108
        with closing(sqlite3.connect(client.home.database)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (version,)
    (unfinished,) = [search for search in client.searches() if search.puzzle == "differences"]
    with client.attending(1):
        result = resumed(client, unfinished.id).result
    assert (result.score, result.status) == ("385", "optimal")


def test_a_withdrawn_proof_version_stops_counting(monkeypatch):
    monkeypatch.setattr(known_bounds, "WITHDRAWN_VERSIONS", {"sums-1"})
    result = released(2).record(Problem.parse("sums", "2x14"))
    assert (result.status, result.bound, result.score) == ("best-known", None, "2125764")
    assert "does not count" in result.warnings[0]


def test_a_plug_ins_unfinished_proof_of_unknown_source_is_kept_and_proves_nothing(tmp_path):
    client = released(2)
    with installed(tmp_path, WORKING):
        with pytest.raises(InputError, match="Its work is kept"):
            client.steer("u6u3wy", "resume")
        assert client.record(Problem.parse("grundy", "3x4")).bound is None
    with reading(client.home) as db:
        assert db.execute("SELECT count(*) FROM jobs WHERE search = 'u6u3wy'").fetchone() == (16,)
