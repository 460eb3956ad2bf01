import sqlite3

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import known_bounds
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import home, records
from gridhunt_coordinator.store.connection import reading, writing
from gridhunt_coordinator.store.home import Home, network_file_system
from gridhunt_puzzles.errors import Unavailable
from gridhunt_puzzles.referee import Problem
from tests.reference import DATA, all_games

SMALL = Problem.parse("sums", "2x3")


@pytest.fixture
def here():
    found = Home.find()
    found.prepare()
    return found


def one_game_for_each_score(problem):
    return [game for _, game in sorted({game.score: game for game in all_games(problem)}.items())]


@pytest.mark.parametrize(("puzzle", "best"), [("sums", max), ("sums-min", min)])
def test_only_improvements_are_kept_and_scores_compare_as_numbers(here, puzzle, best):
    problem = Problem.parse(puzzle, "2x3")
    games = sorted(one_game_for_each_score(problem), key=lambda game: str(game.score))
    assert {len(str(game.score)) for game in games} == {1, 2}
    with writing(here) as db:
        kept = [game.score for game in games if records.offer(db, game, Credit())]
        assert records.best(db, problem)[0].score == best(game.score for game in games)
        assert [step.score for step in records.history(db, problem)] == kept


def test_a_long_history_loses_its_oldest_games(here, monkeypatch):
    monkeypatch.setattr(records, "MAX_HISTORY", 3)
    games = one_game_for_each_score(SMALL)
    with writing(here) as db:
        for game in games:
            records.offer(db, game, Credit())
        assert [step.score for step in records.history(db, SMALL)] == [game.score for game in games[-3:]]


def test_a_record_is_offered_to_the_related_puzzles_through_their_own_referee(here):
    client = LocalClient(here)
    client.submit(one_game_for_each_score(SMALL)[-1], Credit())
    related = client.record(Problem.parse("sums-two-seeds", "2x3"))
    assert int(related.score) == related.game.score
    assert not [result for result in client.records("sums-min") if result.board == "2x3"]


def test_a_store_from_a_newer_release_is_refused_untouched(here):
    with sqlite3.connect(here.database) as db:
        db.execute("PRAGMA user_version = 99")
    before = here.database.read_bytes()
    for opening in (reading, writing):
        with pytest.raises(Unavailable, match="newer gridhunt"), opening(here):
            pass
    assert here.database.read_bytes() == before


@pytest.fixture
def format_1(here):
    """Holds a submitted record, a proof, a solved game and an unfinished proof."""
    with sqlite3.connect(here.database) as db:
        db.executescript((DATA / "store-format-1.sql").read_text())
    return LocalClient(here)


def test_an_older_store_is_read_as_it_is_and_migrated_by_its_writer(format_1):
    for opening, version in ((reading, 1), (writing, 3)):
        with opening(format_1.home) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (3,)
            assert records.best(db, Problem.parse("sums", "3x4"))[1].finder == "Ada"
        assert sqlite3.connect(format_1.home.database).execute("PRAGMA user_version").fetchone() == (version,)


def test_a_format_1_store_opens_whole(format_1, machine):
    assert format_1.record(Problem.parse("sums", "3x4")).credit.finder == "Ada"
    assert format_1.record(Problem.parse("sums-duel", "3x2")).score == "-2"
    assert machine.json("audit", "sums", "2x5", "--all", "--workers", "1")["status"] == "optimal"
    (unfinished,) = [search for search in format_1.searches() if search.puzzle == "differences"]
    resumed = machine.json("resume", unfinished.id, "--workers", "1")
    assert (resumed["score"], resumed["status"]) == ("385", "optimal")


def test_a_withdrawn_proof_version_stops_counting(format_1, monkeypatch):
    problem = Problem.parse("sums", "2x5")
    assert format_1.record(problem).status == "optimal"
    with reading(format_1.home) as db:
        monkeypatch.setattr(known_bounds, "WITHDRAWN_VERSIONS", {records.proved(db, problem)[0]})
    result = format_1.record(problem)
    assert (result.status, result.bound, result.score) == ("best-known", None, "108")


def test_the_nearest_mount_says_whether_a_folder_is_on_the_network(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text(f"a / ext4 rw\nb {tmp_path}/my\\040home nfs4 rw\nc {tmp_path}/my\\040home/scratch xfs rw\n")
    assert network_file_system(tmp_path / "my home/store", mounts) == "nfs4"
    assert network_file_system(tmp_path / "my home/scratch/store", mounts) is None
    assert network_file_system(tmp_path / "my homework", mounts) is None


@pytest.mark.parametrize("kind", ["9p", "virtiofs", "fuse", "fuse.gcsfuse", "fuseblk", "fuse.fuse-overlayfs", "ext4"])
def test_shared_folders_and_fuse_count_as_the_network(tmp_path, kind):
    (mounts := tmp_path / "mounts").write_text(f"a / {kind} rw\n")
    is_local = kind in ("fuseblk", "fuse.fuse-overlayfs", "ext4")
    assert network_file_system(tmp_path, mounts) == (None if is_local else kind)


def test_a_store_on_the_network_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setattr(home, "network_file_system", lambda folder: "lustre")
    with pytest.raises(Unavailable, match=r"network file system \(lustre\).*GRIDHUNT_HOME"):
        LocalClient(Home.find()).submit(next(all_games(SMALL)), Credit())
