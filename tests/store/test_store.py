import sqlite3

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import home, records
from gridhunt_coordinator.store.connection import reading, writing
from gridhunt_coordinator.store.home import Home, network_file_system
from gridhunt_puzzles.errors import Unavailable
from gridhunt_puzzles.orientations import turned
from gridhunt_puzzles.referee import Problem
from tests.reference import all_games

SMALL = Problem.parse("sums", "shape:[##,###,#]")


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
    related = client.record(Problem.parse("sums-two-seeds", SMALL.board.spec))
    assert int(related.score) == related.game.score
    assert not [result for result in client.records("sums-min") if result.board == SMALL.board.name]


def test_a_store_from_a_newer_release_is_refused_untouched(here):
    with sqlite3.connect(here.database) as db:
        db.execute("PRAGMA user_version = 99")
    before = here.database.read_bytes()
    for opening in (reading, writing):
        with pytest.raises(Unavailable, match="newer gridhunt"), opening(here):
            pass
    assert here.database.read_bytes() == before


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


def test_a_game_stored_after_a_reader_looked_refutes_the_bound_of_a_board_within_its_own(here):
    small, large = (Problem.parse("sums-min", board, "edge") for board in ("2x3", "4x2"))
    game = Problem.parse("sums-min", "2x4", "edge").replay(range(8))
    with writing(here) as writer:
        for expected in (None, (large, game.score)):
            with reading(here) as db:
                assert records.better_around(db, small, small.rules, game.score + 1) == expected
            with writer:
                records.offer(writer, turned(game, large), Credit())
