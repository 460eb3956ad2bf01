"""Exports, backups and restoring destroy nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import gridhunt
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.output import write_export, write_folder
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import upkeep
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError, Unavailable
from gridhunt_puzzles.referee import Problem
from tests.reference import DATA

PROBLEM = Problem.parse("sums", "2x13")


def store_with(finder, folder):
    LocalClient(home := Home(folder)).submit(PROBLEM.replay(range(26)), Credit(finder=finder))
    return home


def finder(home):
    return LocalClient(home).record(PROBLEM).credit.finder


@pytest.fixture
def home(tmp_path):
    return store_with("Ada", tmp_path / "home")


@pytest.mark.parametrize(
    ("form", "boards"),
    [(form, ("hex:2", "32x32")) for form in ("text", "json", "csv", "svg", "sheet")]
    + [("proof", ("hex:2", "4x4"))]
    + [(form, ("nxn", "mxn")) for form in ("csv", "markdown", "bfile", "oeis")],
)
def test_a_repeated_export_replaces_its_earlier_file(tmp_path, form, boards):
    for board in (*boards, boards[0]):
        write_export(file := tmp_path / "out", text := gridhunt.export("sums", board, format=form))
        assert file.read_text() == text


@pytest.mark.parametrize(
    "content",
    [b"My thesis\n", b"1,2\n3,4\n", b'{"format": "gridhunt-export"}', b'{"format":"gridhunt-progress"}', b"\xff\0"],
)
def test_an_export_spares_any_other_file(tmp_path, content):
    (file := tmp_path / "out").write_bytes(content)
    with pytest.raises(InputError, match="Choose another name"):
        write_export(file, gridhunt.export("sums", "3x3"))
    assert file.read_bytes() == content


def test_nothing_is_written_over_a_store(home, tmp_path):
    other = store_with("Bo", tmp_path / "other")
    (link := tmp_path / "link").symlink_to(other.database)
    copy = Path(shutil.copy(other.database, tmp_path / "copy"))
    for file in (*home.database_files, other.database, link, copy):
        with pytest.raises(InputError, match="cannot write"):
            write_export(file, gridhunt.export("sums", "3x3"))
        with pytest.raises(InputError, match="cannot write"):
            upkeep.back_up(home, file)
    assert (finder(home), finder(other), copy.read_bytes()) == ("Ada", "Bo", other.database.read_bytes())


def test_an_export_keeps_a_link_and_a_mode_and_a_failed_one_keeps_the_file(tmp_path, monkeypatch):
    (file := tmp_path / "out").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_export(link, "1 1\n")
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o600)
    monkeypatch.setattr(os, "fsync", lambda _: Path("/dev/full").write_text("x"))
    with pytest.raises(InputError, match="No space"):
        write_export(link, "1 1\n2 4\n")
    assert (file.read_text(), sorted(tmp_path.iterdir())) == ("1 1\n", [link, file])
    write_export(Path(os.devnull), "1 1\n")


def test_a_folder_is_written_whole_or_not_at_all(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_folder(folder := tmp_path / "new/bundle", {"a": b"", "a/b": b""})
    write_folder(folder, {"a/b": b"1"})
    with pytest.raises(InputError, match="not empty"):
        write_folder(folder, {"a/b": b"2"})
    assert [file.read_bytes() for file in folder.rglob("b")] == [b"1"]


def test_a_backup_replaces_only_an_earlier_one_of_its_store(home, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "backup")) as db:
        db.executescript((DATA / "store-format-1.sql").read_text())
    upkeep.back_up(home, file)
    upkeep.back_up(home, file)
    with pytest.raises(InputError, match="backup of another store"):
        upkeep.back_up(store_with("Bo", tmp_path / "other"), file)
    (notes := tmp_path / "notes").write_text("My thesis\n" * 100)
    with pytest.raises(InputError, match="is no backup"):
        upkeep.back_up(home, notes)


@pytest.mark.processes
def test_restoring_sets_the_store_aside_with_the_log_that_a_killed_owner_left(home, tmp_path):
    upkeep.back_up(home, file := tmp_path / "backup")
    script = "import os, sqlite3, sys; (db := sqlite3.connect(sys.argv[1])).executescript(sys.argv[2]); os._exit(0)"
    change = "UPDATE records SET credit = replace(credit, 'Ada', 'Eve')"
    subprocess.run([sys.executable, "-c", script, home.database, change], check=True)
    assert home.log.stat().st_size
    former = Home(upkeep.restore(home, file))
    assert (finder(home), finder(former)) == ("Ada", "Eve")
    upkeep.back_up(home, file)
    assert upkeep.restore(fresh := Home(tmp_path / "fresh"), former.database) is None
    assert finder(fresh) == "Eve"


def test_a_bad_backup_or_a_store_in_use_is_not_restored(home, tmp_path):
    upkeep.back_up(home, good := tmp_path / "backup")
    with home.owning(), pytest.raises(Unavailable, match="stop it first"):
        upkeep.restore(home, good)
    for content in (b"", b"My thesis\n" * 100, good.read_bytes()[:9000], None):
        file = tmp_path / "missing"
        if content is not None:
            (file := tmp_path / "bad").write_bytes(content)
        with pytest.raises(InputError, match="cannot restore"):
            upkeep.restore(home, file)
    assert (finder(home), list(home.folder.glob("replaced-*"))) == ("Ada", [])


def test_the_owner_opens_a_store_whose_write_lock_is_held(home):
    with closing(sqlite3.connect(home.database)) as browser:
        browser.execute("BEGIN IMMEDIATE")
        with writing(home) as db:
            assert db.execute("SELECT count(*) > 0 FROM records").fetchone() == (1,)
