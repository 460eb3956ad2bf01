"""For maintainers: `python -m gridhunt.ship [PUZZLE [BOARD]]` copies the store's games and proofs into the atlas."""

import sys

from gridhunt import arguments
from gridhunt_coordinator import shipped
from gridhunt_coordinator.catalogue import Catalogue
from gridhunt_coordinator.home import Home
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import Db, reading
from gridhunt_puzzles.digits import number_or_none, to_text
from gridhunt_puzzles.referee import Problem


def ship(db: Db, problem: Problem) -> bool:
    """Keeps the better game and the tighter proof. Of two equally tight proofs, the store's is the newer."""
    catalogue, old = Catalogue(db), shipped.entry(problem)
    best = catalogue.best(problem)
    if best is None:
        return False
    game, credit = best
    entry = shipped.AtlasEntry(
        puzzle=problem.rules.name,
        board=problem.board.spec,
        neighbours=problem.board.neighbours,
        score=problem.rules.score_text(game.score),
        bound=old.bound if old else None,
        proof_version=old.proof_version if old else None,
        credit=credit.model_copy(update={"search": None, "job": None}),
        order=game.moves,
    )
    proved = records.proved(db, problem)
    if proved and problem.tightest(proved[1], number_or_none(entry.bound)) == proved[1]:
        entry.proof_version, entry.bound = proved[0], to_text(proved[1])
        _write("proofs", problem, records.manifest(db, problem))
    _write("atlas", problem, entry.model_dump_json(exclude_defaults=True).encode())
    return entry != old


def _write(shelf: str, problem: Problem, data: bytes) -> None:
    file = shipped.path(shelf, problem)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data + b"\n")


def main(puzzle: str | None = None, board: str | None = None) -> None:
    name = puzzle and board and arguments.problem(puzzle, board, None).board.name
    with reading(Home.find()) as db:
        for problem in records.problems(db):
            if puzzle in (None, problem.rules.name) and name in (None, problem.board.name) and ship(db, problem):
                print(f"shipped {problem}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
