"""A store with a damaged row, a damaged file or a full disk."""

import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.archive import write_archive
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import damage, upkeep
from gridhunt_coordinator.store.connection import reading, writing
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError, NotFound, PluginError, Unavailable
from gridhunt_puzzles.referee import Problem
from tests.reference import DATA

ADAS = Problem.parse("sums", "3x4")
JUNK = ("'{\"cut'", "x'00ff'", "CAST(x'ff' AS TEXT)", "'[99]'")


@pytest.fixture
def store(small_atlas, monkeypatch):
    """Holds a submitted record, a proof, a solved game and an unfinished proof."""
    monkeypatch.setattr("gridhunt_coordinator.results.shipped.entries", list)
    (home := Home.find()).prepare()
    with closing(sqlite3.connect(home.database)) as db:
        db.executescript((DATA / "store-format-1.sql").read_text())
    with writing(home):
        return LocalClient(home)


def change(store, statement):
    with closing(sqlite3.connect(store.home.database)) as db, db:
        return db.execute(statement).rowcount


def read_everything(store):
    write_archive(store)
    with store.catalogue() as catalogue:
        catalogue.newest(50)
        for problem in catalogue.games.problems():
            catalogue.history(problem)
    for search in store.searches():
        store.search_detail(search.id)


def test_junk_in_any_column_is_harmless_or_named_and_then_repaired(store, tmp_path):
    assert upkeep.repair(store.home) == ([], None)
    sound = shutil.copy(store.home.database, tmp_path)
    with reading(store.home) as db:
        columns = db.execute(
            """SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
               WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"""
        ).fetchall()
    named = set()
    for table, column in columns:
        for junk in JUNK:
            for file in store.home.folder.glob("*.sqlite*"):
                file.unlink()
            shutil.copy(sound, store.home.database)
            changed = 0
            with suppress(sqlite3.IntegrityError):
                row = 1 if table == "proofs" else f"(SELECT max(rowid) FROM {table})"  # the last proof has no game
                changed = change(store, f"UPDATE {table} SET {column} = {junk} WHERE rowid = {row}")
            if not changed:
                continue
            try:
                read_everything(store)
            except (Unavailable, NotFound) as error:
                assert "run gridhunt repair" in str(error) or (table, column) == ("searches", "id"), (column, junk)
                named.add(table)
                upkeep.repair(store.home)
                read_everything(store)
                assert store.record(ADAS).credit.finder == "Ada"
    assert named >= {"problems", "records", "proofs", "searches", "timeline", "regions"}


@pytest.mark.parametrize("column", ["jobs.scope", "jobs.recheck", "goals.tally", "plans.memo", "results.scope"])
def test_an_unfinished_proof_with_a_damaged_row_is_removed_whole(store, column):
    (search,) = [search.id for search in store.searches() if search.puzzle == "differences"]
    table, name = column.split(".")
    change(store, f"INSERT INTO results SELECT id, '[]', '1', 1, NULL, NULL, 0 FROM goals WHERE search = '{search}'")
    change(store, f"UPDATE {table} SET {name} = '{{' WHERE rowid = (SELECT max(rowid) FROM {table})")
    others, records = len(store.searches()) - 1, store.records()
    (removed,), copy = upkeep.repair(store.home)
    assert (removed.table, len(store.searches()), store.records()) == (table, others, records)
    with reading(store.home) as db, closing(sqlite3.connect(copy)) as before:
        assert (damage.find(db), damage.find(before)) == ([], [removed])
        assert db.execute("SELECT count(*) FROM jobs").fetchone() == (0,)


def test_commands_name_the_row_and_work_after_its_repair(store, machine):
    game = store.record(ADAS).game
    change(store, "UPDATE records SET moves = '[0, 1' WHERE problem = 'sums 3x4 king'")
    with pytest.raises(Unavailable, match="gridhunt repair"):
        store.record(ADAS)
    done = machine.run("best")
    assert done.returncode == 2
    assert "damaged in row 1 of its table records (sums 3x4 king): run gridhunt repair" in done.stderr
    assert "removed row 1 of its table records" in machine.run("repair").stdout
    assert store.submit(game, Credit()).improved


def test_a_sound_store_is_not_blamed_and_the_rows_of_missing_or_changed_plug_ins_are_kept(store):
    change(store, "INSERT INTO problems VALUES ('gone 2x2 king', 'gone', '2x2', 'king', '2x2 ', 4, 2)")
    change(store, "INSERT INTO records (problem, score, moves, credit) VALUES ('gone 2x2 king', '1', '[0]', '{}')")
    change(store, "INSERT INTO problems VALUES ('sums 2x2 king version 7', 'sums', '2x2', 'king', '2x2 ', 4, 2)")
    change(store, "UPDATE records SET problem = 'sums 2x2 king version 7' WHERE id = 1")
    change(store, "UPDATE searches SET ledger = json_set(ledger, '$.rules_version', 7, '$.best', json('[0, 0]'))")
    with pytest.raises(ZeroDivisionError), reading(store.home):
        raise ZeroDivisionError
    assert upkeep.repair(store.home) == ([], None)


@pytest.mark.parametrize(
    ("size", "cause"), [(0, "cut to 0 bytes"), (1, "cut to 1"), (600, "damaged"), (8192, "damaged")]
)
def test_a_store_that_was_cut_short_is_refused_untouched(store, size, cause):
    store.home.database.write_bytes(left := store.home.database.read_bytes()[:size])
    for opening in (reading, writing):
        with pytest.raises(Unavailable, match=f"{cause}.*restore a backup"), opening(store.home) as db:
            db.execute("SELECT * FROM records").fetchall()
    assert store.home.database.read_bytes() == left


def without_room(machine, *arguments):
    """No file can grow, as on a full disk."""
    return subprocess.run(
        [sys.executable, *arguments],
        env=machine.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )


@pytest.mark.processes
@pytest.mark.parametrize("in_the_log", [False, True])
def test_a_store_on_a_full_disk_can_be_read(store, machine, in_the_log):
    statement = "UPDATE records SET credit = replace(credit, 'Ada', 'Eve')"
    if in_the_log:  # as a killed coordinator leaves it
        script = "import os, sqlite3, sys; (db := sqlite3.connect(sys.argv[1])).executescript(sys.argv[2]); os._exit(0)"
        subprocess.run([sys.executable, "-c", script, store.home.database, statement], check=True)
    else:
        change(store, statement)
    assert store.home.log.exists() == in_the_log
    for command in ("best", "export"):
        done = without_room(machine, "-m", "gridhunt", command, "sums", "3x4")
        assert "found by: Eve" in done.stdout, done.stderr
    assert store.record(ADAS).credit.finder == "Eve"


@pytest.mark.processes
def test_a_new_store_that_finds_no_room_leaves_no_empty_file(machine):
    (home := Home.find()).prepare()
    script = "from gridhunt_coordinator.store.connection import Home, writing\nwith writing(Home.find()): pass"
    assert "cannot write the store" in without_room(machine, "-c", script).stderr
    with writing(home) as db:
        assert damage.find(db) == []


@pytest.mark.processes
def test_a_backup_that_fails_keeps_the_one_before(store, machine):
    upkeep.back_up(store.home, file := machine.folder / "backup.sqlite")
    before = file.read_bytes()
    done = without_room(machine, "-m", "gridhunt", "backup", file)
    assert (done.returncode, file.read_bytes()) == (2, before)
    assert "cannot write" in done.stderr
    for wrong in (store.home.database, store.home.log, machine.folder, machine.folder / "no/folder"):
        with pytest.raises(InputError):
            upkeep.back_up(store.home, wrong)
    with pytest.raises(NotFound):
        upkeep.back_up(Home(machine.folder / "nowhere"), file)


def test_a_plug_in_that_raises_costs_no_rows(store, monkeypatch):
    def fail(*_):
        raise PluginError("its play raised ZeroDivisionError")

    monkeypatch.setattr(Problem, "replay", fail)
    assert upkeep.repair(store.home) == ([], None)
