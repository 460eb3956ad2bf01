"""Which gridhunt this is."""

import json
import subprocess
import tomllib
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

_CHECKOUT = Path(__file__).parents[3]


def version() -> str:
    try:
        return metadata.version("gridhunt")
    except metadata.PackageNotFoundError:  # run from a checkout that was not installed
        return str(tomllib.loads((_CHECKOUT / "pyproject.toml").read_text())["project"]["version"])


@cache
def commit() -> str | None:
    """Of this checkout, or of the repository that pip installed from. A plain wheel does not know."""
    with suppress(OSError, subprocess.SubprocessError, metadata.PackageNotFoundError, KeyError):
        if (_CHECKOUT / ".git").exists():
            describe = ["git", "-C", str(_CHECKOUT), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(describe, capture_output=True, text=True, check=True, timeout=10).stdout.strip()
        origin = json.loads(metadata.distribution("gridhunt").read_text("direct_url.json") or "{}")
        return str(origin["vcs_info"]["commit_id"])
    return None
