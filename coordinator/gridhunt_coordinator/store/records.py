"""Records and proofs. A game for two has one record: its line of best play."""

import json
import zlib
from typing import TYPE_CHECKING

from pydantic_core import from_json

from gridhunt_coordinator.schemas.views import Credit, Improvement, about
from gridhunt_coordinator.store.connection import Db
from gridhunt_puzzles.boards import Board, parse_board
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import quoted
from gridhunt_puzzles.puzzles import RULES, warn_once
from gridhunt_puzzles.referee import Game, Problem

if TYPE_CHECKING:
    from gridhunt_plans.manifest import Manifest

MAX_HISTORY = 1000  # improvements kept for one problem


def key(problem: Problem) -> str:
    rules, board = problem.rules, problem.board
    return f"{rules.name} {board.name} {board.neighbours}" + f" version {rules.version}" * (rules.version != 1)


def current_problem(name: str, puzzle: str, board: str, neighbours: str | None) -> Problem | None:
    """None if its plug-in is missing, or now has other rules. Its rows stay in the store."""
    if puzzle not in RULES:
        warn_once(f"the store keeps records of {quoted(puzzle)}, which are left out until its plug-in works here")
        return None
    version = int(name.partition(" version ")[2] or 1)
    return Problem.parse(puzzle, board, neighbours) if version == RULES[puzzle].version else None


def is_about_board(problem_key: str, board: Board) -> bool:
    """In any orientation."""
    _, name, neighbours, *_ = problem_key.split()
    turned = (parse_board(spec, board.neighbours).name for spec, _ in board.kind.turned(board))
    return neighbours == str(board.neighbours) and (name == board.name or name in turned)


def problems(db: Db) -> list[Problem]:
    return _parsed(db, "")


def problems_of(db: Db, puzzle: str) -> list[Problem]:
    return _parsed(db, "WHERE puzzle = ?", puzzle)


def shifted_problems(db: Db) -> list[Problem]:
    """Those on a shape that was drawn with a blank row above it or a blank column beside it."""
    return _parsed(db, "WHERE board LIKE '%[,%' OR (board LIKE '%[.%' AND board NOT LIKE '%,#%')")


def _parsed(db: Db, clauses: str, *values: object) -> list[Problem]:
    rows = db.execute(f"SELECT key, puzzle, board, neighbours FROM problems {clauses}", values)
    return [problem for row in rows if (problem := current_problem(*row))]


def _register(db: Db, problem: Problem) -> str:
    row = (key(problem), problem.rules.name, problem.board.spec, problem.board.neighbours)
    db.execute("INSERT OR IGNORE INTO problems VALUES (?, ?, ?, ?)", row)
    return row[0]


def best(db: Db, problem: Problem) -> tuple[Game, Credit] | None:
    query = "SELECT moves, credit FROM records WHERE problem = ? ORDER BY id DESC LIMIT 1"
    row = db.execute(query, (key(problem),)).fetchone()
    return (problem.replay(json.loads(row[0])), Credit.model_validate_json(row[1])) if row else None


def best_score(db: Db, problem: Problem) -> int | None:
    row = db.execute("SELECT score FROM records WHERE problem = ? ORDER BY id DESC LIMIT 1", (key(problem),)).fetchone()
    return from_text(row[0]) if row else None


def offer(db: Db, game: Game, credit: Credit) -> bool:
    """Keeps a game if it beats every stored one."""
    name = _register(db, game.problem)
    if not game.problem.better(game.score, best_score(db, game.problem)):
        return False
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
    """Names the finder of the stored record, if it is this game and was submitted without one."""
    stored = best(db, game.problem)
    if stored is None or stored[0].values != game.values or stored[1].finder or stored[1].search:
        return False
    known, credit = stored
    named = credit.model_copy(update={"finder": finder})
    moves = json.dumps(known.order, separators=(",", ":"))
    query = "UPDATE records SET credit = ? WHERE moves = ? AND credit = ?"  # with its copies under related puzzles
    return db.execute(query, (named.model_dump_json(), moves, credit.model_dump_json())).rowcount > 0


def last(db: Db) -> int:
    """A number that rises with each new record or proof."""
    query = "SELECT coalesce(max(id), 0) + (SELECT coalesce(max(rowid), 0) FROM proofs) FROM records"
    return int(db.execute(query).fetchone()[0])


def history(db: Db, problem: Problem, *others: Problem) -> list[Improvement]:
    """Oldest first, with those of the problem's other orientations among them."""
    keys = [key(each) for each in (problem, *others)]
    query = f"SELECT score, credit FROM records WHERE problem IN ({', '.join('?' * len(keys))}) ORDER BY id"
    return [_improvement(problem, *row) for row in db.execute(query, keys)]


def newest(db: Db, limit: int) -> list[Improvement]:
    """The standing records that were set last, newest first."""
    rows = db.execute(
        """SELECT key, puzzle, board, neighbours, score, credit FROM records JOIN problems ON key = problem
           WHERE id IN (SELECT (SELECT max(id) FROM records WHERE problem = key) FROM problems)
           ORDER BY id DESC LIMIT ?""",
        (limit,),
    )
    return [_improvement(problem, *row[4:]) for row in rows if (problem := current_problem(*row[:4]))]


def _improvement(problem: Problem, score: str, credit: str) -> Improvement:
    text = problem.rules.score_text(from_text(score))
    return Improvement(**about(problem), score=text, credit=Credit.model_validate_json(credit))


def proved(db: Db, problem: Problem) -> tuple[str, int] | None:
    """The version and bound of the stored proof."""
    row = db.execute("SELECT version, bound FROM proofs WHERE problem = ?", (key(problem),)).fetchone()
    return (row[0], from_text(row[1])) if row else None


def manifest(db: Db, problem: Problem) -> bytes:
    return zlib.decompress(db.execute("SELECT manifest FROM proofs WHERE problem = ?", (key(problem),)).fetchone()[0])


def proved_at(db: Db, problem: Problem) -> str:
    """From the start of the manifest alone, which may be long."""
    (stored,) = db.execute("SELECT manifest FROM proofs WHERE problem = ?", (key(problem),)).fetchone()
    return str(from_json(zlib.decompressobj().decompress(stored, 2**21), allow_partial=True).get("proved_at", ""))


def packed(proof: "Manifest") -> bytes:
    return zlib.compress(proof.model_dump_json().encode())


def put_proof(db: Db, proof: "Manifest") -> None:
    row = _register(db, proof.problem), proof.proof_version, to_text(proof.bound), packed(proof)
    db.execute("INSERT OR REPLACE INTO proofs VALUES (?, ?, ?, ?)", row)


def proved_problems(db: Db) -> list[Problem]:
    return _parsed(db, "WHERE key IN (SELECT problem FROM proofs)")


def proved_with(db: Db, worker: str) -> list[Problem]:
    """The problems whose stored proof rests on this worker's jobs."""
    return _parsed(db, "WHERE key IN (SELECT problem FROM proof_workers WHERE worker = ?)", worker)


def take_proof(db: Db, problem: Problem) -> bytes:
    """Deletes it, and returns its manifest as it was stored."""
    (stored,) = db.execute("SELECT manifest FROM proofs WHERE problem = ?", (key(problem),)).fetchone()
    db.execute("DELETE FROM proofs WHERE problem = ?", (key(problem),))
    return bytes(stored)
