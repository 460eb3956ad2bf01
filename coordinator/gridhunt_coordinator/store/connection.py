"""Opening the store: many readers, and one writer, who must own the home."""

import os
import sqlite3
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path

from gridhunt_coordinator.store import Db
from gridhunt_coordinator.store.home import Home, size_of
from gridhunt_coordinator.store.migrations import FORMAT, format_of, migrate
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, Unavailable
from gridhunt_puzzles.puzzles import warn_once

MAX_LOG_BYTES = 96 * 2**20
_TIMEOUT_SECONDS = 30
_RESTORE = "restore a backup with gridhunt restore, or move it away to start afresh"
_WAITING = "waiting for another program, such as a database browser, to release the store's write lock"
_ROW_READERS = ("gridhunt_coordinator.store.", "gridhunt_coordinator.results.search_views")


@contextmanager
def reading(home: Home) -> Iterator[Db]:
    """One consistent view, which never waits for the writer. A store that does not exist reads as empty."""
    with explaining(home, "read"), closing(_reader(home)) as db, naming_damage(home, db):
        db.execute("BEGIN")
        yield db


@contextmanager
def writing(home: Home) -> Iterator[Db]:
    """Nothing is written until `commit`, so an error leaves the store as it was at the last one."""
    with explaining(home, "write"):
        if not exists(home):
            _create(home)
        with closing(sqlite3.connect(home.database, timeout=_TIMEOUT_SECONDS)) as db:
            _check_version(db, home)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA busy_timeout = 200")  # ms. It only waits to trim its log, or in `begin`, which retries
            if format_of(db) < FORMAT:
                begin(db)
                db.rollback()  # inside a transaction, SQLite would ignore that `migrate` turns foreign keys on
            migrate(db)
            with naming_damage(home, db):
                yield db


def begin(db: Db, waiting: Callable[[int], None] = lambda _: warn_once(_WAITING)) -> None:
    """Takes the write lock, for however long another program holds it. `waiting` gets each failed try's number."""
    for tries in takewhile(lambda _: not db.in_transaction, count()):
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            waiting(tries)


def trim_log(db: Db, home: Home) -> None:
    """SQLite starts its log afresh only at a moment with no reader, and a busy dashboard may never leave one."""
    if size_of(home.log) > MAX_LOG_BYTES:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()


@contextmanager
def naming_damage(home: Home, db: Db) -> Iterator[None]:
    """A damaged row can raise any error. So after an unexpected one, this looks for such a row and names it."""
    try:
        yield
    except Exception as error:
        if _may_be_damage(error):
            from gridhunt_coordinator.store import damage  # slow to import, and seldom needed

            db.rollback()
            if found := damage.find(db):
                raise Unavailable(f"the store {home.database} is damaged in {found[0]}: run gridhunt repair") from error
        raise


def _may_be_damage(error: Exception) -> bool:
    if isinstance(error, InputError | IllegalGame):  # the user's own, unless a row was being read
        modules = {frame.f_globals["__name__"] for frame, _ in traceback.walk_tb(error.__traceback__)} - {__name__}
        return any(module.startswith(_ROW_READERS) for module in modules)
    of_the_file = hasattr(error, "sqlite_errorcode") and not isinstance(error, sqlite3.IntegrityError)
    return not (of_the_file or isinstance(error, GridhuntError | OSError))


def exists(home: Home) -> bool:
    """Asked before SQLite opens the file, since it would delete the log of an emptied one."""
    if not os.path.isfile(home.database):  # noqa: PTH113 (Path.is_file raises in a folder that may not be entered)
        return False
    if (size := home.database.stat().st_size) < 512:  # under one page, which SQLite takes for a new database
        raise Unavailable(f"the store {home.database} has been cut to {size} bytes: {_RESTORE}")
    return True


def _create(home: Home) -> None:
    """Under another name until it is whole, so that an empty file is always a damaged one."""
    draft = home.database.with_suffix(".draft")
    with home.writing():
        for leftover in (draft, home.log):
            leftover.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            migrate(db)
            db.execute("PRAGMA journal_mode = WAL")
        draft.replace(home.database)


def _reader(home: Home) -> Db:
    stamp = None
    if exists(home):
        db = open_to_read(home)
        if _check_version(db, home) == FORMAT:
            return db
        db.close()
        files = (file.stat() for file in (home.database, home.log) if file.exists())
        stamp = tuple((file.st_ino, file.st_size, file.st_mtime_ns) for file in files)
    _migrated(home.folder, stamp).backup(copy := sqlite3.connect(":memory:"))
    return copy


@lru_cache(maxsize=1)
def _migrated(folder: Path, stamp: object) -> Db:
    """A reader may not migrate the file, so it migrates a copy, once for each state of the file."""
    copy = sqlite3.connect(":memory:", check_same_thread=False)
    if stamp:
        with closing(open_to_read(Home(folder))) as db:
            db.backup(copy)
    migrate(copy)
    return copy


def open_to_read(home: Home) -> Db:
    """Even a reader makes an index of the log. Where a full or read-only disk prevents that, no writer is at work."""
    try:
        return _open(home, "mode=ro")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise
    if size_of(home.log):
        return _open(home, "mode=rw", "EXCLUSIVE")  # under this lock, SQLite keeps the index in memory
    return _open(home, "immutable=1")


def _open(home: Home, options: str, locking: str = "NORMAL") -> Db:
    db = sqlite3.connect(f"{home.database.as_uri()}?{options}", uri=True, timeout=_TIMEOUT_SECONDS)
    try:
        db.execute(f"PRAGMA locking_mode = {locking}")
        format_of(db)
    except sqlite3.Error:
        db.close()
        raise
    return db


def _check_version(db: Db, home: Home) -> int:
    if (version := format_of(db)) > FORMAT:
        raise Unavailable(f"the store {home.database} has format {version}, from a newer gridhunt: upgrade this one")
    return version


@contextmanager
def explaining(home: Home, verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Unavailable(f"the store {home.database} is damaged ({error}): {_RESTORE}") from error
        hint = " (is its disk or quota full?)" if code == sqlite3.SQLITE_IOERR else ""
        raise Unavailable(f"cannot {verb} the store {home.database}: {error}{hint}") from error
