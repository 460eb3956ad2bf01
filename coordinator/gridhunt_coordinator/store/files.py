"""Writing a file that a user has named: whole or not at all, and never over a store."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError, quoted


@contextmanager
def replacing(file: Path, objection: Callable[[Path], str | None]) -> Iterator[Path]:
    """A draft to write, which takes the file's place once it is whole and on the disk.

    `objection` says why the file that is there must stay. A link is followed, and stays a link.
    """
    with explained(file):
        target = Path(os.path.realpath(file))
        if target in (home := Home(target.parent)).database_files and home.mailbox.is_dir():
            raise OSError("it is part of a store")
        if target.exists():
            if not target.is_file():
                raise OSError("it is not a plain file")
            if not os.access(target, os.W_OK):  # a rename would not ask
                raise OSError("it is read-only")
            if target.stat().st_size and (why := objection(target)):
                raise OSError(f"{why}. Choose another name, or remove the file")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".gridhunt-") as folder:
            yield (draft := Path(folder, "draft"))
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {quoted(str(path), 200)}: {error.strerror or error}") from None
