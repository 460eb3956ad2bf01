"""The problems that a store has met, and their keys.

All orientations of a problem have one key, and its games are kept in the orientation that was stored first. The key of
a plug-in's problem ends with a digest of its source, so nothing that was proved under other source counts.
"""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from gridhunt_coordinator.store import Db
from gridhunt_puzzles.boards import KINDS, parse_board
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.orientations import canonical, orientations
from gridhunt_puzzles.puzzles import RULES, warn_once
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Rules

_SOURCE = " source "
_KIND_ORDER = {kind: number for number, kind in enumerate(KINDS)}


class Name(NamedTuple):
    """A problem in a listing, with no board built."""

    board_name: str
    spec: str
    neighbours: str | None
    place: tuple[object, ...] = ()  # listings are in this order

    @classmethod
    def of(cls, rules: Rules, names: str, cells: int, rows: int, spec: str, neighbours: str | None) -> "Name":
        name, kind = names.partition(" ")[0], _KIND_ORDER.get(spec.partition(":")[0], 0)  # a rectangle has no prefix
        is_unusual = neighbours not in (None, rules.default_neighbours)
        return cls(name, spec, neighbours, (kind, is_unusual, cells, rows, name))

    def problem(self, rules: Rules) -> Problem:
        return Problem.parse(rules.name, self.spec, self.neighbours)


@lru_cache(maxsize=4096)
def key(problem: Problem) -> str:
    rules = problem.rules
    edition = f" version {rules.version}" * (rules.version != 1) + (rules.digest and _SOURCE + rules.digest)
    return f"{rules.name} {canonical(problem).name} {problem.board.neighbours}{edition}"


def description(problem: Problem) -> tuple[str, int, int]:
    """The columns `names`, `cells` and `height`."""
    return "".join(f"{way.name} " for way in orientations(problem)), problem.board.size, problem.board.rows


def register(db: Db, problem: Problem) -> Problem:
    """Returns it in the orientation in which it is stored."""
    rules, board = problem.rules, problem.board
    row = (key(problem), rules.name, board.spec, board.neighbours, *description(problem))
    db.execute("INSERT OR IGNORE INTO problems VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    (spec,) = db.execute("SELECT board FROM problems WHERE key = ?", row[:1]).fetchone()
    return Problem(rules, parse_board(spec, board.neighbours))


def _is_current(name: str, rules: Rules) -> bool:
    """Whether a key is of this version of the rules, whatever their source."""
    return int(name.partition(_SOURCE)[0].partition(" version ")[2] or 1) == rules.version


def select(db: Db, clauses: str, *values: object) -> dict[str, Problem]:
    """By key. It leaves out those whose plug-in is missing, has another version or now refuses the board."""
    found = {}
    for name, puzzle, *board in db.execute(f"SELECT key, puzzle, board, neighbours FROM {clauses}", values):
        if (rules := RULES.get(puzzle)) and _is_current(name, rules):
            with suppress(*[InputError] * rules.plugin):
                found[name] = Problem.parse(puzzle, *board)
    return found


def puzzles(db: Db, start: str = "") -> list[Rules]:
    """Those whose names begin so. It says which are left out."""
    names = [name for (name,) in db.execute("SELECT DISTINCT puzzle FROM problems") if name.startswith(start)]
    for name in (name for name in names if name not in RULES):
        warn_once(f"the store keeps records of {quoted(name)}, which are left out until its plug-in works here")
    found = filter(None, map(RULES.get, names))
    return sorted(found, key=lambda rules: (rules.name.partition(":")[0], rules.parameter or 0))


_listed: dict[Rules, tuple[str, int, int, dict[str, Name]]] = {}  # with the store's id, its rows and the last of them


def listed(db: Db, rules: Rules) -> dict[str, Name]:
    """A puzzle's problems by their keys. A page asks at each refresh, so this reads only the rows that are new."""
    query = "SELECT (SELECT id FROM identity), count(*), coalesce(max(rowid), 0) FROM problems WHERE puzzle = ?"
    store, count, last = db.execute(query, (rules.name,)).fetchone()
    store_then, count_then, last_then, found = _listed.get(rules, ("", 0, 0, {}))
    query = "SELECT key, names, cells, height, board, neighbours FROM problems WHERE +puzzle = ? AND rowid > ?"
    rows = db.execute(query, (rules.name, last_then)).fetchall()
    if (store_then, count_then + len(rows)) != (store, count):
        rows, found = db.execute(query, (rules.name, 0)).fetchall(), {}
    if rows:
        # A plug-in's problem has a row for each source under which it was stored.
        parsed = select(db, "problems WHERE puzzle = ?", rules.name) if rules.plugin else {}
        keys = {name: key(problem) for name, problem in parsed.items()}
        new = {
            keys.get(name, name): Name.of(rules, *row)
            for name, *row in reversed(rows)
            if (name in keys if rules.plugin else _is_current(name, rules))
        }
        found = dict(sorted((new | found).items(), key=lambda item: item[1].place))
    if not db.total_changes:  # a writer's rows may yet be rolled back
        _listed[rules] = store, count, last, found
    return found


def spec_named(db: Db, name: str) -> str | None:
    """The shape or graph with this digest, if it is stored in some orientation."""
    found = select(db, "problems WHERE instr(names, ?)", f"{name} ").values()
    return next((way.spec for problem in found for way in orientations(problem) if way.name == name), None)


def other_sources(db: Db, problem: Problem) -> list[str]:
    """The problem's keys from before or after an edit of its plug-in."""
    clauses, rules = "problems WHERE puzzle = ? AND board = ? AND neighbours IS ?", problem.rules
    ways = orientations(problem) if rules.plugin else ()
    names = (name for way in ways for name in select(db, clauses, rules.name, way.spec, problem.board.neighbours))
    return [name for name in names if name != key(problem)]
