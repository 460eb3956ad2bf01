"""Records and proofs. A game for two has one record: its line of best play."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import Db
from gridhunt_coordinator.store.problems import key as key
from gridhunt_coordinator.store.problems import other_sources, register, select
from gridhunt_plans.protocol import Settled
from gridhunt_plans.registry import with_sisters
from gridhunt_puzzles.boards import Board, parse_board
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.orientations import canonical, placed_within, turned
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

if TYPE_CHECKING:
    from gridhunt_plans.manifest import Manifest

MAX_HISTORY = 1000  # improvements kept for one problem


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


def is_about_board(problem_key: str, board: Board) -> bool:
    """In any orientation."""
    _, name, neighbours, *_ = problem_key.split()
    others = (parse_board(spec, board.neighbours).name for spec, _ in board.kind.turned(board))
    return neighbours == str(board.neighbours) and (name == board.name or name in others)


def _records(db: Db, name: str, limit: int = -1) -> list[Record]:
    query = "SELECT id, score, credit, board, moves FROM records JOIN problems ON key = problem WHERE key = ?"
    rows = db.execute(f"{query} ORDER BY id DESC LIMIT ?", (name, limit))
    return [Record(number, from_text(score), *rest) for number, score, *rest in rows]


@lru_cache(maxsize=4 * MAX_HISTORY)
def _rescored(record: Record, problem: Problem) -> Record | None:
    with suppress(IllegalGame):
        return record._replace(score=record.game(problem).score)
    return None


def history(db: Db, problem: Problem, limit: int = -1) -> Iterator[Record]:
    """Oldest first. Games that were stored under a plug-in's other source are replayed, and the legal ones count."""
    found = _records(db, key(problem), limit)
    for name in other_sources(db, problem) if problem.rules.has_records else ():
        found += filter(None, (_rescored(record, problem) for record in _records(db, name)))
    score = None
    for record in sorted(found):
        if problem.better(record.score, score):
            score = record.score
            yield record


def standing(db: Db, problem: Problem) -> Record | None:
    return max(history(db, problem, 1), default=None)


def best(db: Db, problem: Problem) -> tuple[Game, Credit] | None:
    return (record.game(problem), record.credit) if (record := standing(db, problem)) else None


def offer(db: Db, game: Game, credit: Credit) -> bool:
    """Keeps a game if it beats every stored one."""
    name, held = key(game.problem), standing(db, game.problem)
    if held and not game.problem.better(game.score, held.score):
        return False
    game = turned(game, register(db, game.problem))
    row = (name, to_text(game.score), to_json(game.order).decode(), credit.model_dump_json())
    db.execute("INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", row)
    oldest = "SELECT id FROM records WHERE problem = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM records WHERE id IN ({oldest})", (name, MAX_HISTORY))
    return True


def forget(db: Db, problem: Problem) -> None:
    db.execute("DELETE FROM records WHERE problem = ?", (key(problem),))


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
    """A number that rises with each new record or proof."""
    query = "SELECT coalesce(max(id), 0) + (SELECT coalesce(max(rowid), 0) FROM proofs) FROM records"
    return int(db.execute(query).fetchone()[0])


def problems(db: Db, limit: int = -1) -> list[Problem]:
    """Those with a game, the one whose record was set last first."""
    clauses = """records AS r CROSS JOIN problems ON key = r.problem
                 WHERE id = (SELECT max(id) FROM records WHERE problem = r.problem) ORDER BY id DESC LIMIT ?"""
    return list(select(db, clauses, limit).values())


_cleared: dict[tuple[str, Problem, Rules, int], int] = {}  # the last record at which `better_around` found none


def better_around(db: Db, problem: Problem, rules: Rules, score: int) -> tuple[Problem, int] | None:
    """A game of these rules that beats a score on a board that contains the problem's. It reads only new records."""
    store, last_id = db.execute("SELECT id, (SELECT coalesce(max(id), 0) FROM records) FROM identity").fetchone()
    board, question = problem.board, (store, problem, rules, score)
    query = """SELECT score, board FROM records CROSS JOIN problems ON key = problem
               WHERE id > ? AND puzzle = ? AND neighbours IS ? AND cells >= ? AND height >= ?"""
    limits = (_cleared.get(question, 0), rules.name, board.neighbours, board.size, min(canonical(problem).extent))
    for text, spec in db.execute(query, limits):
        found = from_text(text)
        if problem.better(found, score) and placed_within(problem, large := parse_board(spec, board.neighbours)):
            return Problem(rules, large), found
    if not db.total_changes:  # a writer's rows may yet be rolled back
        _cleared[question] = last_id
    return None


def proved(db: Db, problem: Problem) -> tuple[str, int] | None:
    """The version and bound of the stored proof."""
    row = db.execute("SELECT version, bound FROM proofs WHERE problem = ?", (key(problem),)).fetchone()
    return (row[0], from_text(row[1])) if row else None


def was_proved_by_other_source(db: Db, problem: Problem) -> bool:
    query = f"SELECT 1 FROM {'proofs' if problem.rules.has_records else 'records'} WHERE problem = ?"
    return any(db.execute(query, (name,)).fetchone() for name in other_sources(db, problem))


def packed_manifest(db: Db, problem: Problem) -> bytes:
    return bytes(db.execute("SELECT manifest FROM proofs WHERE problem = ?", (key(problem),)).fetchone()[0])


def manifest(db: Db, problem: Problem) -> bytes:
    """It keeps the orientation in which it was proved."""
    return zlib.decompress(packed_manifest(db, problem))


def proved_at(db: Db, problem: Problem) -> str:
    """From the start of the manifest alone, which may be long."""
    start = zlib.decompressobj().decompress(packed_manifest(db, problem), 2**21)
    return str(from_json(start, allow_partial=True).get("proved_at", ""))


def packed(proof: "Manifest") -> bytes:
    packer = zlib.compressobj(level=1)
    return b"".join(map(packer.compress, _as_json(proof))) + packer.flush()


def _as_json(proof: "Manifest") -> Iterator[bytes]:
    """In pieces, since a search's own jobs would not fit in memory."""
    write = TypeAdapter(Settled).serializer.to_json
    yield proof.model_dump_json(exclude={"goals"}).encode()[:-1] + b',"goals":['
    for number, goal in enumerate(proof.goals):
        yield b"," * bool(number) + to_json({"id": goal.id, "solver": goal.solver, "args": goal.args})[:-1]
        yield b',"jobs":['
        yield from (b"," * bool(index) + write(job) for index, job in enumerate(goal.jobs))
        yield b"]}"
    yield b"]}"


def put_proof(db: Db, proof: "Manifest") -> None:
    row = key(register(db, proof.problem)), proof.proof_version, to_text(proof.bound), packed(proof)
    db.execute("INSERT OR REPLACE INTO proofs VALUES (?, ?, ?, ?)", row)


def proved_problems(db: Db, puzzle: str | None = None, worker: str | None = None) -> list[Problem]:
    """Those with a stored proof: all, or of this puzzle, or that rest on this worker's jobs."""
    clauses = """proofs CROSS JOIN problems ON key = problem WHERE (?1 IS NULL OR puzzle = ?1)
                 AND (?2 IS NULL OR key IN (SELECT problem FROM proof_workers WHERE worker = ?2))"""
    return [problem for name, problem in select(db, clauses, puzzle, worker).items() if key(problem) == name]


def forget_proof(db: Db, problem: Problem) -> None:
    db.execute("DELETE FROM proofs WHERE problem = ?", (key(problem),))
