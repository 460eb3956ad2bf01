"""Installs plug-ins into a folder of their own, as pip would."""

import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

from gridhunt_families.plugins import catalogue
from gridhunt_puzzles import puzzles

EXAMPLE = Path(__file__).parents[2] / "examples" / "grundy"
WORKING = {
    **tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"][catalogue.GROUP],
    **{name: f"samples:{name.title()}" for name in ("path", "debt", "duel", "kayles")},
}


def install(folder, entries):
    """Returns the folders to put on Python's path."""
    info = folder / "samples-1.0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: samples\nVersion: 1.0\n")
    lines = [f"[{catalogue.GROUP}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return [str(folder), str(Path(__file__).parent), str(EXAMPLE)]


@contextmanager
def installed(folder, entries):
    """In this process."""
    before = list(sys.path)
    sys.path += install(folder, entries)
    _forget()
    try:
        yield
    finally:
        sys.path[:] = before
        _forget()


def _forget():
    for name in [name for name, rules in puzzles._added.items() if rules.plugin]:
        del puzzles._added[name]
    for cached in (catalogue._installed, catalogue.describe, puzzles.warn_once):
        cached.cache_clear()
