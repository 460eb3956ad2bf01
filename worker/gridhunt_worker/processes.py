"""Starting worker processes from a command or a notebook."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def start(module: str, argument: int, stdout: int | None = None, **settings: str) -> "subprocess.Popen[bytes]":
    """It imports from where this process does, and ends when its standard input closes.

    It has a process group of its own: Ctrl-C is for the command, which then stops its workers in good order.
    """
    users = (Path.cwd(), Path(sys.argv[0]).resolve().parent)  # last, so that a user's numba.py hides nothing
    folders = sorted((Path(folder).resolve() for folder in sys.path), key=lambda folder: folder in users)
    settings |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, folders))}
    flag = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", None)  # only Windows has it
    group: dict[str, Any] = {"process_group": 0} if flag is None else {"creationflags": flag}
    command = [sys.executable, "-P", "-m", module, str(argument)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, env={**os.environ, **settings}, **group)
