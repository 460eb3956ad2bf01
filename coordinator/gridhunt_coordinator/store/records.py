"""Records and proofs. A game for two has one record: its line of best play.

All orientations of a problem have one key, and its games are kept in the orientation that was stored first. The key of
a plug-in's problem ends with a digest of its source, so nothing that was proved under other source counts.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pydantic_core import from_json

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import Db
from gridhunt_plans.sisters import with_sisters
from gridhunt_puzzles.boards import Board, parse_board
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import IllegalGame, InputError, quoted
from gridhunt_puzzles.orientations import canonical, orientations, turned
from gridhunt_puzzles.puzzles import RULES, warn_once
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

if TYPE_CHECKING:
    from gridhunt_plans.manifest import Manifest

MAX_HISTORY = 1000  # improvements kept for one problem

_SOURCE = " source "
_RECORDS = "SELECT id, score, credit, board, moves FROM records JOIN problems ON key = problem"


class Record(NamedTuple):
    """A stored game, not yet replayed."""

    id: int
    score: int
    credit_json: str
    board: str
    moves: str

    @property
    def credit(self) -> Credit:
        return Credit.model_validate_json(self.credit_json)

    def game(self, problem: Problem) -> Game:
        written = Problem(problem.rules, parse_board(self.board, problem.board.neighbours))
        return turned(written.replay(json.loads(self.moves)), problem)


class Listed(NamedTuple):
    """What a listing needs of a problem, with no board built."""

    name: str
    spec: str
    neighbours: str | None
    cells: int
    rows: int

    def problem(self, rules: Rules) -> Problem:
        return Problem.parse(rules.name, self.spec, self.neighbours)


# Problems


@lru_cache(maxsize=4096)
def key(problem: Problem) -> str:
    rules, digest = problem.rules, problem.rules.digest
    version = f" version {rules.version}" * (rules.version != 1)
    return f"{rules.name} {canonical(problem).name} {problem.board.neighbours}{version}" + (digest and _SOURCE + digest)


def _is_current(name: str, rules: Rules) -> bool:
    """Whether a key is of this version of the rules, whatever their source."""
    return int(name.partition(_SOURCE)[0].partition(" version ")[2] or 1) == rules.version


def _rules(puzzle: str) -> Rules | None:
    if (rules := RULES.get(puzzle)) is None:
        warn_once(f"the store keeps records of {quoted(puzzle)}, which are left out until its plug-in works here")
    return rules


def current_problem(name: str, puzzle: str, board: str, neighbours: str | None) -> Problem | None:
    """None if its plug-in is missing, has another version or now refuses the board. Its rows stay in the store."""
    if (rules := _rules(puzzle)) and _is_current(name, rules):
        with suppress(*[InputError] * rules.plugin):
            return Problem.parse(puzzle, board, neighbours)
    return None


def is_about_board(problem_key: str, board: Board) -> bool:
    """In any orientation."""
    _, name, neighbours, *_ = problem_key.split()
    others = (parse_board(spec, board.neighbours).name for spec, _ in board.kind.turned(board))
    return neighbours == str(board.neighbours) and (name == board.name or name in others)


def puzzles(db: Db) -> list[Rules]:
    return [rules for (name,) in db.execute("SELECT DISTINCT puzzle FROM problems") if (rules := _rules(name))]


def with_parameters(db: Db, puzzle: str) -> list[str]:
    """Such as stones:4 and stones:10 for stones, ascending."""
    query = "SELECT DISTINCT puzzle FROM problems WHERE instr(puzzle, ?) = 1 ORDER BY length(puzzle), puzzle"
    return [name for (name,) in db.execute(query, (f"{puzzle}:".encode(errors="replace").decode(),))]


def listed(db: Db, rules: Rules) -> dict[str, Listed]:
    """A puzzle's problems that have a game, by their keys."""
    rows = db.execute(
        """SELECT key, substr(names, 1, instr(names, ' ') - 1), board, neighbours, cells, height FROM problems
           WHERE puzzle = ? AND EXISTS (SELECT 1 FROM records WHERE problem = key) ORDER BY rowid DESC""",
        (rules.name,),
    )
    found = {row[0]: Listed._make(row[1:]) for row in rows if _is_current(row[0], rules)}
    if not rules.plugin:
        return found
    parsed = ((current_problem(name, rules.name, *each[1:3]), each) for name, each in found.items())
    return {key(problem): each for problem, each in parsed if problem}


def spec_named(db: Db, name: str) -> str | None:
    """The shape or graph with this digest, if it is stored in some orientation."""
    query = "SELECT key, puzzle, board, neighbours FROM problems WHERE instr(names, ?)"
    problems = filter(None, (current_problem(*row) for row in db.execute(query, (f"{name} ",))))
    return next((way.spec for problem in problems for way in orientations(problem) if way.name == name), None)


def description(problem: Problem) -> tuple[str, int, int]:
    """The columns `names`, `cells` and `height`."""
    return "".join(f"{way.name} " for way in orientations(problem)), problem.board.size, problem.board.rows


def _register(db: Db, problem: Problem) -> Problem:
    """Returns it in the orientation in which it is stored."""
    rules, board = problem.rules, problem.board
    if row := db.execute("SELECT board FROM problems WHERE key = ?", (key(problem),)).fetchone():
        return Problem(rules, parse_board(row[0], board.neighbours))
    row = (key(problem), rules.name, board.spec, board.neighbours, *description(problem))
    db.execute("INSERT INTO problems VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return problem


def other_sources(db: Db, problem: Problem) -> list[str]:
    """The problem's keys from before or after an edit of its plug-in."""
    if not problem.rules.plugin:
        return []
    query = "SELECT key FROM problems WHERE puzzle = ? AND board = ? AND neighbours IS ?"
    rules, neighbours = problem.rules, problem.board.neighbours
    rows = (row for way in orientations(problem) for row in db.execute(query, (rules.name, way.spec, neighbours)))
    return [name for (name,) in rows if name != key(problem) and _is_current(name, rules)]


# Records


def _records(db: Db, name: str, limit: int = -1) -> list[Record]:
    rows = db.execute(f"{_RECORDS} WHERE key = ? ORDER BY id DESC LIMIT ?", (name, limit))
    return [Record(number, from_text(score), *rest) for number, score, *rest in rows]


@lru_cache(maxsize=4 * MAX_HISTORY)
def _rescored(record: Record, problem: Problem) -> Record | None:
    with suppress(IllegalGame):
        return record._replace(score=record.game(problem).score)
    return None


def _improvements(db: Db, problem: Problem, limit: int) -> Iterator[Record]:
    """Oldest first. Games that were stored under a plug-in's other source are replayed, and the legal ones count."""
    found = _records(db, key(problem), limit)
    for name in other_sources(db, problem) if problem.rules.has_records else ():
        found += filter(None, (_rescored(record, problem) for record in _records(db, name)))
    score = None
    for record in sorted(found):
        if problem.better(record.score, score):
            score = record.score
            yield record


def history(db: Db, problem: Problem) -> list[Record]:
    return list(_improvements(db, problem, -1))


def standing(db: Db, problem: Problem) -> Record | None:
    return max(_improvements(db, problem, 1), default=None)


def best(db: Db, problem: Problem) -> tuple[Game, Credit] | None:
    return (record.game(problem), record.credit) if (record := standing(db, problem)) else None


def offer(db: Db, game: Game, credit: Credit) -> bool:
    """Keeps a game if it beats every stored one."""
    name, held = key(game.problem), standing(db, game.problem)
    if held and not game.problem.better(game.score, held.score):
        return False
    game = turned(game, _register(db, game.problem))
    db.execute(
        "INSERT INTO records (problem, score, moves, credit) VALUES (?, ?, ?, ?)",
        (name, to_text(game.score), json.dumps(game.order, separators=(",", ":")), credit.model_dump_json()),
    )
    db.execute(
        "DELETE FROM records WHERE id IN (SELECT id FROM records WHERE problem = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (name, MAX_HISTORY),
    )
    return True


def forget(db: Db, problem: Problem) -> None:
    """For a problem that has no stored proof."""
    db.execute("DELETE FROM records WHERE problem = ?", (key(problem),))
    db.execute("DELETE FROM problems WHERE key = ?", (key(problem),))


def add_finder(db: Db, game: Game, finder: str) -> bool:
    """Names the finder of each stored record that is this game, and was submitted without one."""
    added = False
    for each in with_sisters(game):
        held = standing(db, each.problem)
        if held and not (held.credit.finder or held.credit.search) and held.game(each.problem).values == each.values:
            named = held.credit.model_copy(update={"finder": finder})
            db.execute("UPDATE records SET credit = ? WHERE id = ?", (named.model_dump_json(), held.id))
            added = True
    return added


def last(db: Db) -> int:
    """A number that rises with each change to a record or a proof, and with each fault."""
    return int(db.execute("SELECT revision FROM identity").fetchone()[0])


def problems(db: Db, limit: int = -1) -> list[Problem]:
    """Those with a game, the one whose record was set last first."""
    rows = db.execute(
        """SELECT key, puzzle, board, neighbours FROM records AS r CROSS JOIN problems ON key = r.problem
           WHERE id = (SELECT max(id) FROM records WHERE problem = r.problem) ORDER BY id DESC LIMIT ?""",
        (limit,),
    )
    return [problem for row in rows if (problem := current_problem(*row))]


def rivals(db: Db, problem: Problem, puzzle: str, score: int) -> list[tuple[int, str, str | None]]:
    """The score, board and neighbours of a puzzle's games that may beat a score, on boards no smaller than this one."""
    query = f"""SELECT score, board, neighbours FROM records CROSS JOIN problems ON key = problem
                WHERE CAST(score AS REAL) {">=" if problem.rules.maximise else "<="} CAST(? AS REAL)
                AND puzzle = ? AND cells >= ?"""
    rows = db.execute(query, (to_text(score), puzzle, problem.board.size))
    return [(from_text(found), board, neighbours) for found, board, neighbours in rows]


# Proofs


def proved(db: Db, problem: Problem) -> tuple[str, int] | None:
    """The version and bound of the stored proof."""
    row = db.execute("SELECT version, bound FROM proofs WHERE problem = ?", (key(problem),)).fetchone()
    return (row[0], from_text(row[1])) if row else None


def was_proved_by_other_source(db: Db, problem: Problem) -> bool:
    query = f"SELECT 1 FROM {'proofs' if problem.rules.has_records else 'records'} WHERE problem = ?"
    return any(db.execute(query, (name,)).fetchone() for name in other_sources(db, problem))


def _stored_manifest(db: Db, problem: Problem) -> bytes:
    stored: bytes = db.execute("SELECT manifest FROM proofs WHERE problem = ?", (key(problem),)).fetchone()[0]
    return stored


def manifest(db: Db, problem: Problem) -> bytes:
    """It keeps the orientation in which it was proved."""
    return zlib.decompress(_stored_manifest(db, problem))


def proved_at(db: Db, problem: Problem) -> str:
    """From the start of the manifest alone, which may be long."""
    start = zlib.decompressobj().decompress(_stored_manifest(db, problem), 2**21)
    return str(from_json(start, allow_partial=True).get("proved_at", ""))


def packed(proof: "Manifest") -> bytes:
    return zlib.compress(proof.model_dump_json().encode())


def put_proof(db: Db, proof: "Manifest") -> None:
    row = key(_register(db, proof.problem)), proof.proof_version, to_text(proof.bound), packed(proof)
    db.execute("INSERT OR REPLACE INTO proofs VALUES (?, ?, ?, ?)", row)


def proved_problems(db: Db, puzzle: str | None = None) -> list[Problem]:
    return _proved(db, "?1 IS NULL OR puzzle = ?1", puzzle)


def proved_with(db: Db, worker: str) -> list[Problem]:
    """The problems whose stored proof rests on this worker's jobs."""
    return _proved(db, "key IN (SELECT problem FROM proof_workers WHERE worker = ?)", worker)


def _proved(db: Db, condition: str, value: object) -> list[Problem]:
    query = f"SELECT key, puzzle, board, neighbours FROM proofs CROSS JOIN problems ON key = problem WHERE {condition}"
    rows = db.execute(query, (value,))
    return [problem for row in rows if (problem := current_problem(*row)) and key(problem) == row[0]]


def take_proof(db: Db, problem: Problem) -> bytes:
    """Deletes it, and returns its manifest as it was stored."""
    stored = _stored_manifest(db, problem)
    db.execute("DELETE FROM proofs WHERE problem = ?", (key(problem),))
    return stored
