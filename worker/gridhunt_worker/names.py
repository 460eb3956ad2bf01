"""The names of workers and of the plug-ins that they have.

A worker process is HOST-INSTALLATION-NUMBER/PROCESS. All but the last part outlives a restart.
"""

import hashlib
import itertools
import os
import re
import secrets
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from platformdirs import user_cache_path

from gridhunt_puzzles.puzzles import plugins
from gridhunt_puzzles.rules import Rules

_held = ExitStack()  # until the process ends


def identity_of(worker: str) -> str:
    """What is trusted, suspected or found faulty."""
    return worker.partition("/")[0]


def levels_of(worker: str) -> tuple[str, str, str]:
    """Its machine, its installation and its identity."""
    identity = identity_of(worker)
    return identity.rsplit("-", 2)[0], identity.rsplit("-", 1)[0], identity


def is_among(worker: str, names: Sequence[str]) -> bool:
    return any(level in names for level in levels_of(worker))


def passing_name() -> str:
    """For a process that ends with its command, and has no next life to answer for."""
    return f"{socket.gethostname()[:100]}-{secrets.token_hex(2)}-0/{os.getpid()}"


def lasting_name() -> str:
    """Its number is the lowest that no other process of its installation holds on this machine."""
    from filelock import FileLock, Timeout

    source = repr((os.getuid(), sys.prefix, os.environ.get("PYTHONPATH"), __file__))
    given = re.sub(r"\W", "_", os.environ.get("GRIDHUNT_WORKER_NAME", ""))[:20]
    installation = f"{socket.gethostname()[:100]}-{given or hashlib.sha256(os.fsencode(source)).hexdigest()[:4]}"
    with suppress(OSError, NotImplementedError):  # where no lock can be made, its processes share a number
        for number in itertools.count(1):
            with suppress(Timeout):
                lock = FileLock(user_cache_path("gridhunt") / "workers" / f"{installation}-{number}.lock")
                _held.enter_context(lock.acquire(blocking=False))
                break
    return f"{installation}-{number}/{os.getpid()}.{secrets.token_hex(2)}"


def plugin_of(rules: Rules) -> str | None:
    """The puzzle's name without its parameter, and the digest of its source. None if every worker has it."""
    return f"{rules.name.partition(':')[0]}@{rules.digest}" if rules.plugin else None


def installed_plugins() -> list[str]:
    return [plugin for rules in plugins() if (plugin := plugin_of(rules))]
