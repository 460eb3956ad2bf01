"""The source files behind a plug-in's class, and their digest, to which its proofs and searches are tied."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path


def source_files(definition: type) -> list[Path]:
    """Of the class and its bases: their modules or whole packages, and whatever they import from beside them."""
    pending, found = [], set[Path]()
    for base in definition.__mro__:
        if file := getattr(sys.modules.get(base.__module__), "__file__", None):
            path = Path(file).resolve()
            depth = base.__module__.count(".") + (path.stem == "__init__")
            pending.append(path.parents[depth - 1] if depth else path)
    while pending:
        top = pending.pop()
        for path in top.rglob("*.py") if top.is_dir() else [top]:
            if path not in found and path.suffix == ".py" and not _is_library(top):
                found.add(path)
                pending += _imported(path, top.parent)
    return sorted(found)


def digest_of(definition: type) -> str:
    """The same wherever the files lie, and whichever line endings they have."""
    texts = sorted(path.read_bytes().splitlines() for path in source_files(definition))
    return hashlib.sha256(repr((definition.__qualname__, texts)).encode()).hexdigest()[:12]


def _is_library(top: Path) -> bool:
    ours = ("gridhunt", "gridhunt_families")
    return (top.is_dir() and top.name in ours) or top == Path(ast.__file__).resolve().with_name(top.name)


def _imported(file: Path, folder: Path) -> Iterator[Path]:
    """Another installed package is a library, and no part of the rules."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            for name in filter(None, (name.partition(".")[0] for name in names)):
                if (folder / f"{name}.py").is_file():
                    yield folder / f"{name}.py"
                elif (folder / name).is_dir() and not folder.name.endswith("-packages"):
                    yield folder / name
