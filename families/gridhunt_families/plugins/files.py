"""Adds the plug-in files and classes that the user names. Only the command line and the Python API call this."""

import ast
import hashlib
import inspect
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import platformdirs

from gridhunt_families.plugins import catalogue, modules
from gridhunt_families.plugins.modules import described
from gridhunt_families.plugins.rules import is_puzzle
from gridhunt_puzzles import puzzles
from gridhunt_puzzles.errors import InputError, PluginError, quoted

Named = str | os.PathLike[str] | type | tuple[type, int]

_FILE = re.compile(r"(.*\.py)(:[^/\\]*)?", re.DOTALL)


def is_file(text: str) -> bool:
    return bool(_FILE.fullmatch(text))


def load(what: Named) -> str:
    """Takes `rules.py`, `rules.py:4`, a class, or a class and its parameter. Returns the puzzle's name."""
    if modules.running:
        raise InputError('workers run this file too, so put its searches under `if __name__ == "__main__":`')
    if isinstance(what, type | tuple):
        definition, *parameter = what if isinstance(what, tuple) and what else (what,)
        name = ":".join([_load_class(definition), *map(str, parameter)])
    elif match := _FILE.fullmatch(os.fspath(what)):
        name, *others = load_all(match[1])
        if others:
            choice = f"give it with --plugin, and name one of {', '.join([name, *others])}"
            raise InputError(f"{quoted(match[1], 200)} defines several puzzles: {choice}")
        if not match[2]:
            return name
        name += match[2]
    else:
        raise InputError(f"{quoted(os.fspath(what), 200)} is not a plug-in: its name must end in .py")
    return puzzles.rules_of(name).name


def load_all(path: str | os.PathLike[str]) -> list[str]:
    """Returns the names of the file's puzzles, without parameters."""
    file = Path(_FILE.sub(r"\1", os.fspath(path))).expanduser().resolve()
    return [_add(name, definition, file) for definition, name in _puzzles_in(file).items()]


def _puzzles_in(file: Path) -> dict[str, str]:
    """Each class's puzzle name: the file's own, unless it has several."""
    try:
        module = modules.module_of(file)
    except (Exception, SystemExit) as error:
        raise PluginError(f"the plug-in {quoted(str(file), 200)} cannot be loaded: {described(error)}") from None
    own = {key: each for key, each in vars(module).items() if is_puzzle(each) and each.__module__ == module.__name__}
    whole = [key for key, each in own.items() if not inspect.isabstract(each)] or list(own)[-1:]
    if not whole:
        raise PluginError(f"{quoted(str(file), 200)} defines no subclass of gridhunt.Puzzle or gridhunt.Placement")
    return {key: _as_name(file.stem.lower() if len(whole) == 1 else key) for key in whole}


def _as_name(words: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_ .]+", "-", words).lower().strip("-")


def _add(name: str, definition: str, file: Path) -> str:
    if why := catalogue.check_name(name) or (os.pathsep in str(file) and f"its path holds {os.pathsep!r}"):
        raise PluginError(f"the plug-in {quoted(str(file), 200)} cannot be called {quoted(name)}: {why}")
    others = [each for each in os.environ.get(catalogue.FILES, "").split(os.pathsep) if each.partition("=")[0] != name]
    os.environ[catalogue.FILES] = os.pathsep.join(filter(None, [*others, f"{name}={definition}@{file}"]))
    catalogue.describe.cache_clear()  # the file may have been edited
    puzzles.forget(name)
    catalogue.describe(name)
    return name


def _load_class(definition: object) -> str:
    """Workers are other processes, so they need a file that defines it."""
    if not (isinstance(definition, type) and is_puzzle(definition)):
        raise InputError("a puzzle is a name, a file, or a subclass of gridhunt.Puzzle or gridhunt.Placement")
    for name, (entry, *_) in catalogue.names().items():
        if entry.place == f"{definition.__module__}:{definition.__qualname__}":
            return name
    module, own = sys.modules.get(definition.__module__), definition.__name__
    if module is None or getattr(module, own, None) is not definition:
        raise InputError(f"define {own} at the top level of a file or a notebook, so that workers can load it")
    file = Path(str(module.__file__)).resolve() if getattr(module, "__file__", None) else _from_notebook(module, own)
    if module.__name__ == "__main__":
        name = _add(_as_name(own), f"__main__.{own}", file)
    else:
        name = _add(_puzzles_in(file).get(own, _as_name(own)), own, file)
    loaded = catalogue.describe(name).source.definition
    for ours, theirs in ((definition, loaded), (module, sys.modules[loaded.__module__])):
        for key, value in vars(theirs).items():
            is_plain = isinstance(value, int | float | list | tuple) and not key.startswith("_")
            if is_plain and repr(value) != repr(getattr(ours, key, None)) and " at 0x" not in repr(value):
                raise InputError(f"{key} differs from what the source of {own} gives it: pass it as a parameter")
    return name


def _from_notebook(module: ModuleType, name: str) -> Path:
    """A file with the statements that the class needs."""
    statements: list[ast.stmt] = []
    for cell in vars(module).get("In", ()):
        with suppress(SyntaxError):
            statements += ast.parse(cell).body
    if not (text := "\n".join(map(ast.unparse, modules.needed_by(name, statements)))):
        raise InputError(f"the source of {name} is not at hand: define it in a file or a notebook")
    folder = platformdirs.user_cache_path("gridhunt") / f"rules-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    (file := folder / f"{name}.py").write_text(text, "utf-8")
    return file
