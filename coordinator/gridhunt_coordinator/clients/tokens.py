"""The token that a coordinator makes when it is given none, and how its owner's commands find it."""

import json
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from gridhunt_coordinator.store.home import Home


@contextmanager
def own_token(home: Home, port: int) -> Iterator[str]:
    """The store's token, which outlasts a restart. While the block runs, `find_token` gives it for this port."""
    home.prepare()
    with home.writing():
        if not (token := _read_private(home.folder / "token")):
            _write_private(home.folder / "token", token := secrets.token_hex(24))
    with home.holder() as holder, ExitStack() as removals:
        for note in _notes(home, port):
            with suppress(OSError):  # a service may have no folder of its own
                _write_private(note, json.dumps([str(home.folder), holder]))
                removals.callback(note.unlink, missing_ok=True)
        yield token


def find_token(port: int) -> str | None:
    """Only while this user's coordinator runs on that port of this machine, since anyone may take the port after it."""
    for note in _notes(Home.find(), port):
        with suppress(ValueError):
            folder, holder = json.loads(_read_private(note))
            if (home := Home(Path(folder))).is_held(holder):
                return _read_private(home.folder / "token")
    return None


def _notes(home: Home, port: int) -> list[Path]:
    """Each says which store is served on the port. The second is for a command that has another GRIDHUNT_HOME."""
    name = f"serving-{socket.gethostname()}-{port}"
    return [home.folder / name, platformdirs.user_state_path("gridhunt") / name]


def _read_private(file: Path) -> str:
    """Nothing, if another user could have read or written it."""
    with suppress(OSError, UnicodeError), file.open(encoding="ascii") as opened:
        status = os.fstat(opened.fileno())
        if os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077):
            return opened.read().strip()
    return ""


def _write_private(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as opened:
        print(text, file=opened)
