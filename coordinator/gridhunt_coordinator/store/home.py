"""The folder that holds a store, and the locks that say who is using it."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import platformdirs

from gridhunt_puzzles.errors import Unavailable

# With the folders that a virtual machine shares with its host. FUSE can be anything, so only what is known to lie on a
# local disk passes: a block device, and the overlay of a rootless container.
_NETWORK_FILE_SYSTEMS = re.compile(
    r"nfs4?|cifs|smb3|smbfs|afs|lustre|gpfs|beegfs|ceph|panfs|wekafs|glusterfs|9p|virtiofs|vboxsf|drvfs|prl_fs|fakeowner"
    r"|fuse(?!blk|\.fuse-overlayfs).*"
)


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder, self.mailbox, self.live = folder, folder / "mailbox", folder / "live.json"
        self.database = folder / "store.sqlite"
        self.log = folder / "store.sqlite-wal"  # SQLite's write-ahead log
        self.database_files = [self.database, self.log, folder / "store.sqlite-shm", folder / "store.sqlite-journal"]

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> "Home":
        chosen = folder or os.environ.get("GRIDHUNT_HOME") or platformdirs.user_data_path("gridhunt")
        return cls(Path(chosen).expanduser().absolute())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Turns a failure to write here into a clear error."""
        try:
            yield
        except OSError as error:
            raise Unavailable(f"cannot write the store in {self.folder}: {error.strerror or error}") from None

    def prepare(self) -> None:
        """Makes the folder ready for writing, or says why it cannot be."""
        if kind := network_file_system(self.folder):
            raise Unavailable(
                f"the store {self.folder} is on a shared or network file system ({kind}), where SQLite's locks and "
                "write-ahead log are not safe: set GRIDHUNT_HOME to a folder on a local disk"
            )
        with self.writing():
            self.mailbox.mkdir(parents=True, exist_ok=True)

    def owning(self) -> AbstractContextManager[bool]:
        """Tries for the right to write the store, which one thread of one process has at a time."""
        return self._trying("owner")

    @contextmanager
    def holder(self) -> Iterator[str]:
        """A name that stays held while this block runs, and is let go even if the process is killed."""
        name = secrets.token_hex(8)
        with self._trying(f"holder-{name}"):
            try:
                yield name
            finally:
                self.forget_holder(name)

    def is_held(self, name: str) -> bool:
        if not (self.folder / f"holder-{name}.lock").exists():
            return False
        with suppress(Unavailable), self._trying(f"holder-{name}") as free:
            return not free
        return True

    def forget_holder(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / f"holder-{name}.lock").unlink()

    @contextmanager
    def _trying(self, name: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f"{name}.lock")
        with self.writing(), suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()


def size_of(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_size
    return 0


def write_whole(path: Path, data: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def network_file_system(folder: Path, mounts: Path = Path("/proc/self/mounts")) -> str | None:
    """The kind of network file system that holds a folder. Only Linux says."""
    table = map(str.split, mounts.read_text(errors="replace").splitlines() if os.access(mounts, os.R_OK) else ())
    kinds = {Path(fields[1].replace("\\040", " ")): fields[2] for fields in table if len(fields) > 2}
    real = Path(os.path.realpath(folder))
    kind = next((kinds[place] for place in (real, *real.parents) if place in kinds), "")
    return kind if _NETWORK_FILE_SYSTEMS.fullmatch(kind) else None
