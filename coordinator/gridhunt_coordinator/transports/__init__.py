"""How jobs reach workers and reports come back. Any message may be lost, late or repeated."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from gridhunt_worker.messages import Control, Job, Sender

MAX_BATCH = 2000  # a transport that gives this many reports at once has more waiting


class Death(NamedTuple):
    """A worker is known to be gone, so its lease need not run out."""

    worker: str
    cause: str


class Purge(NamedTuple):
    """No job that has been sent to this plug-in's queue, and is still there, is wanted any more."""

    plugin: str | None


class Evict(NamedTuple):
    """A frozen worker is to be replaced, if that is in the transport's power."""

    worker: str


Departure = Job | Control | Purge | Evict
Arrival = Sender | Death | None  # None stands for a malformed message


class Transport(Protocol):
    name: Literal["local", "redis"]

    @property
    def trouble(self) -> str | None:
        """Why nothing can be sent or heard now."""

    def send(self, messages: Sequence[Departure]) -> None: ...

    def receive(self, timeout: float) -> list[Arrival]:
        """The caller has committed all that it received before."""

    def close(self) -> None: ...
