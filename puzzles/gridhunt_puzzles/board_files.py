"""Shapes and graphs as people keep them in files."""

from pathlib import Path

from gridhunt_puzzles.errors import InputError


def inline_spec(board: str) -> str:
    """Replaces the FILE of `shape:FILE` or `graph:FILE` by its content. Other boards pass through."""
    kind, _, name = board.partition(":")
    if kind not in ("shape", "graph") or (name.startswith("[") and name.endswith("]")):
        return board
    try:
        lines = Path(name).read_text().splitlines()
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if kind == "shape":
        return "shape:[" + ",".join(line.replace(" ", ".") for line in lines) + "]"
    return "graph:[" + ",".join("-".join(line.split()) for line in lines if line.strip()) + "]"
