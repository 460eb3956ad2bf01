"""The store's room on its disk, its backups and its repair."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gridhunt_coordinator.store import Db, damage
from gridhunt_coordinator.store.connection import exists, explaining, open_to_read, writing
from gridhunt_coordinator.store.files import replacing
from gridhunt_coordinator.store.home import Home, size_of
from gridhunt_puzzles.errors import InputError, NotFound, Unavailable, quoted


def store_bytes(home: Home) -> int:
    return size_of(home.database) + size_of(home.log)


def free_bytes(home: Home) -> int:
    return shutil.disk_usage(next(folder for folder in home.database.parents if folder.exists())).free


def back_up(home: Home, file: Path) -> None:
    """It may replace an earlier backup of the same store. So a store that began afresh spares the old one's backup."""
    _check_exists(home)
    with explaining(home, "read"), closing(open_to_read(home)) as db:  # in whatever format it has

        def objection(earlier: Path) -> str | None:
            with earlier.open("rb") as opened:
                if opened.read(20)[18:] == b"\2\2":  # the mark of a write-ahead log
                    return "it is a working database, not a backup"
            with suppress(sqlite3.Error), closing(_open_copy(earlier)) as copy:
                return None if _identity(copy) in (None, _identity(db)) else "it is the backup of another store"
            return "it exists, and is no backup of a store"

        with replacing(file, objection) as draft:
            _copy(db, draft)


def restore(home: Home, file: Path) -> Path | None:
    """Makes a backup the store. Returns the folder to which the former store was moved, with its log, if any."""
    home.prepare()
    with _sole_use(home), home.writing(), tempfile.TemporaryDirectory(dir=home.folder) as folder:
        draft = Home(Path(folder))
        try:
            with closing(_open_copy(file)) as backup:
                _identity(backup)
                if backup.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("its pages are damaged")
                _copy(backup, draft.database)
        except sqlite3.Error as error:
            raise InputError(f"cannot restore {quoted(str(file), 200)}: {error}") from None
        with writing(draft):  # refuses a newer format, and migrates an older one
            pass
        former = None
        if present := [each for each in home.database_files if each.exists()]:
            (former := home.folder / f"replaced-{time.time_ns()}").mkdir()
            for each in present:
                each.rename(former / each.name)
        draft.database.rename(home.database)
    return former


def repair(home: Home) -> tuple[list[damage.Damage], Path | None]:
    """The rows that were removed, and the copy that still has them."""
    _check_exists(home)
    with _sole_use(home), writing(home) as db:
        if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Unavailable(f"the store {home.database} is damaged in its pages, not its rows: restore a backup")
        if not (found := damage.find(db)):
            return [], None
        back_up(home, copy := home.folder / f"damaged-{time.time_ns()}.sqlite")
        damage.remove(db, found)
    return found, copy


@contextmanager
def _sole_use(home: Home) -> Iterator[None]:
    with home.owning() as owned:
        if not owned:
            raise Unavailable(f"another gridhunt is using the store in {home.folder}: stop it first")
        yield


def _copy(db: Db, file: Path) -> None:
    try:
        db.execute("VACUUM INTO ?", (str(file),))
    except sqlite3.OperationalError as error:
        raise OSError(error) from None


def _open_copy(file: Path) -> Db:
    """It makes no file beside this one, unless that has a log, which is part of its content."""
    options = "mode=ro" if size_of(Path(f"{file}-wal")) else "mode=ro&immutable=1"
    return sqlite3.connect(f"{file.absolute().as_uri()}?{options}", uri=True)


def _identity(db: Db) -> str | None:
    """None for a format that had none. Raises sqlite3.Error if this is no store."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if not {"problems", "records", "proofs"} <= tables:
        raise sqlite3.DatabaseError("it is no store of gridhunt's")
    return db.execute("SELECT id FROM identity").fetchone()[0] if "identity" in tables else None


def _check_exists(home: Home) -> None:
    if not exists(home):
        raise NotFound(f"there is no store in {home.folder}: GRIDHUNT_HOME names its folder")
