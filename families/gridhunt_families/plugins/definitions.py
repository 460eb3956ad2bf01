"""A plug-in's class as Rules."""

import inspect
import operator
from typing import Any

from gridhunt_families.plugins.api import GameForTwo, Placement, Puzzle, Solitaire
from gridhunt_families.plugins.modules import digest_of, source_files
from gridhunt_families.plugins.plays import defines
from gridhunt_families.plugins.rules import PluginGame, PluginSolitaire
from gridhunt_puzzles.boards import check_neighbours
from gridhunt_puzzles.rules import Published, Rules, Source


def is_puzzle(definition: object) -> bool:
    return isinstance(definition, type) and issubclass(definition, Puzzle | Solitaire | GameForTwo)


def as_rules(name: str, definition: Any) -> Rules:
    """The name may end in a parameter. Raises TypeError or InputError if the class is not a whole puzzle."""
    if not is_puzzle(definition):
        raise TypeError("it must name a subclass of gridhunt.Puzzle, Placement, Solitaire or GameForTwo")
    if missing := sorted(definition.__abstractmethods__):
        raise TypeError(f"{definition.__name__} lacks the abstract method {', '.join(missing)}")
    puzzle = definition if issubclass(definition, Puzzle) else definition()
    check_neighbours(str(puzzle.neighbours))
    summary, _, rest = inspect.cleandoc(definition.__doc__ or name).partition("\n")
    facts: dict[str, Any] = {
        "name": name,
        "puzzle": puzzle,
        "summary": summary.rstrip("."),
        "how_to_play": " ".join(rest.split()),
        "default_neighbours": puzzle.neighbours,
        "plugin": True,
        "version": operator.index(puzzle.version),
        "digest": digest_of(definition),
        "source": Source(definition, source_files(definition)),
    }
    if isinstance(puzzle, GameForTwo):
        return PluginGame(**facts)
    if isinstance(puzzle, Solitaire):
        return PluginSolitaire(maximise=bool(puzzle.maximise), **facts)
    is_placement = issubclass(definition, Placement)
    if is_placement and defines(definition, "add") != defines(definition, "remove"):
        raise TypeError("a Placement must define both add() and remove(), or neither")
    if is_placement and (defines(definition, "moves") or defines(definition, "play")):
        raise TypeError("a Placement defines fits(), add() and remove() in place of moves() and play()")
    if not all(isinstance(each, Published) for each in puzzle.published):
        raise TypeError("published must be a list of gridhunt.Published")
    return PluginSolitaire(
        maximise=bool(puzzle.maximise),
        sequence=puzzle.sequence,
        published=tuple(puzzle.published),
        takes_parameter=len(inspect.signature(definition).parameters) > 1,
        parameter=int(name.partition(":")[2]) if ":" in name else None,
        chooses_values=len(inspect.signature(puzzle.fits if is_placement else puzzle.play).parameters) > 2,
        is_placement=is_placement,
        **facts,
    )
