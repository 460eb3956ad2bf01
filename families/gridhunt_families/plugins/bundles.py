"""A plug-in's rules in a bundle: its source, with as much of gridhunt as replays a game with the standard library."""

import os
import sys
from importlib import import_module
from pathlib import Path

import gridhunt_puzzles
from gridhunt_checker.claims import Claim, Played
from gridhunt_checker.errors import Refuted, Unusable
from gridhunt_families.plugins.modules import module_of
from gridhunt_families.plugins.rules import as_rules
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.errors import GridhuntError, IllegalGame
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

_API = b"""from gridhunt_families.plugins.api import *
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import *

def __getattr__(name):  # a script may import the searches too, but its rules do not call them
    pass
"""
_REFEREE = "from gridhunt_families.plugins import bundles\n\nreplay = lambda claim: bundles.replay(claim, *{!r})\n"


def rule_files(rules: Rules) -> dict[str, bytes]:
    """By their paths in the bundle's folder `rules`. The checker imports `referee` from there."""
    if rules.source is None:
        return {}
    name, (definition, sources) = rules.name.partition(":")[0], rules.source
    main = Path(str(sys.modules[definition.__module__].__file__)).resolve()
    is_script = f"{name}=__main__." in os.environ.get("GRIDHUNT_PLUGINS", "")
    in_package = "." in definition.__module__ or main.stem == "__init__"
    place = (name, definition.__module__ if in_package else main.name, definition.__name__, is_script)
    ours = [*Path(gridhunt_puzzles.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
    return {
        **{str(file.relative_to(_import_root(file))): file.read_bytes() for file in ours},
        **{f"source/{file.relative_to(_import_root(file, main.parent))}": file.read_bytes() for file in sources},
        "gridhunt_families/__init__.py": b"",
        "gridhunt/__init__.py": _API,
        "referee.py": _REFEREE.format(place).encode(),
    }


def played(game: Game) -> Played:
    rules = game.problem.rules
    values = {cell: rules.value_text(value) for cell, value in enumerate(game.values) if value is not None}
    return Played(rules.score_text(game.score), values)


def replay(claim: Claim, name: str, module: str, definition: str, is_script: bool) -> Played:
    """Runs inside a bundle."""
    if claim.puzzle.partition(":")[0] != name:
        raise Unusable(f"the bundle has the rules of {name} alone")
    sys.path.insert(0, str(source := Path(__file__).parents[2] / "source"))
    loaded = module_of(source / module, definition * is_script) if module.endswith(".py") else import_module(module)
    try:
        rules = as_rules(claim.puzzle, getattr(loaded, definition))
        board = rules.prepare(parse_board(claim.board_name, claim.neighbours))
        return played(Problem(rules, board).replay(board.order_of(claim.moves)))
    except GridhuntError as error:
        raise (Refuted if isinstance(error, IllegalGame) else Unusable)(error) from None


def _import_root(file: Path, beside: Path | None = None) -> Path:
    """The folder on Python's path. Below a file that is in no package, a folder needs no __init__.py."""
    roots = [folder for folder in file.parents if not (folder / "__init__.py").exists()]
    return beside if beside in roots else roots[0]
