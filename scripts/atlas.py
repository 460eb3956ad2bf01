"""Maintains the shipped atlas. Run it in a checkout.

python -m scripts.atlas ship [PUZZLE [BOARD]]      copies the store's better games and proofs into the atlas
python -m scripts.atlas rebuild [PUZZLE [BOARD]]   reruns each entry's commands, cold, and ships what is as good
python -m scripts.atlas improve [PUZZLE [BOARD]]   searches from each unproved entry, and ships what is better
"""

import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator

from gridhunt import arguments
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.store import Db, records
from gridhunt_coordinator.store.connection import reading
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming, request_of
from gridhunt_puzzles.digits import number_or_none, to_text
from gridhunt_puzzles.orientations import canonical
from gridhunt_puzzles.referee import Problem

_BOUND_SECONDS = 600  # for a proof that is shipped unfinished
_IMPROVING_SECONDS = 60


def ship(db: Db, problem: Problem) -> bool:
    """Keeps the better game and the tighter proof. Of two equally tight proofs, the store's is the newer."""
    problem = canonical(problem).problem
    old, best = shipped.entry(problem), KnownGames(db).best(problem)
    if best is None:
        return False
    game, credit = best
    entry = shipped.AtlasEntry(
        **naming(problem),
        score=problem.rules.score_text(game.score),
        bound=old.bound if old else None,
        proof_version=old.proof_version if old else None,
        credit=credit.model_copy(update={"search": None, "job": None}),
        order=game.moves,
    )
    proved = records.proved(db, problem) if KnownBounds(db).stored_bound(problem) is not None else None
    if proved and problem.tightest(proved[1], number_or_none(entry.bound)) == proved[1]:
        if Manifest.read(manifest := records.manifest(db, problem)).problem != problem:
            sys.exit(f"the atlas keeps {problem} that way round, and the store's proof is of the other")
        entry.proof_version, entry.bound = proved[0], to_text(proved[1])
        _write("proofs", problem, manifest)
    _write("atlas", problem, entry.model_dump_json(exclude_defaults=True).encode())
    return entry != old


def _write(folder: str, problem: Problem, data: bytes) -> None:
    file = shipped.path(folder, problem)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data + b"\n")
    shipped.forget()


def commands(entry: shipped.AtlasEntry) -> Iterator[str]:
    """The command that found its game, unless the one that proves it finds it too."""
    if entry.bound != entry.score and entry.credit.origin:
        yield entry.credit.origin
    if entry.bound is not None:
        time = None if entry.bound == entry.score else _BOUND_SECONDS
        yield request_of(kind="prove", **naming(entry.problem), cold=True, time=time).command


def _run(command: str, home: str, *options: str) -> None:
    print(command, *options, flush=True)
    settings = {**os.environ, "GRIDHUNT_HOME": home, "GRIDHUNT_COORDINATOR": ""}
    words = [sys.executable, "-m", "gridhunt", *shlex.split(command)[1:], *options]
    done = subprocess.run(words, env=settings, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)


def rebuild(entries: Iterable[shipped.AtlasEntry]) -> None:
    for entry in entries:
        with tempfile.TemporaryDirectory() as home:
            for command in commands(entry):
                _run(command, home, "--cold")
            with reading(Home.find(home)) as db:
                found = records.best(db, entry.problem)
                ship(db, entry.problem)
        score = entry.problem.rules.score_text(found[0].score) if found else "nothing"
        print(f"{entry.problem}: {'the same score' if score == entry.score else f'{score}, not {entry.score}'}")


def improve(entry: shipped.AtlasEntry) -> bool:
    """Whether a warm search, which starts from the entry and from the related ones, beats it."""
    request = request_of(**naming(entry.problem), time=_IMPROVING_SECONDS, seed=secrets.randbits(31))
    with tempfile.TemporaryDirectory() as home:
        _run(request.command, home)
        with reading(Home.find(home)) as db:
            beaten = ship(db, entry.problem)
    print(f"{entry.problem}: {'beaten' if beaten else 'it stands'}", flush=True)
    return beaten


def main(action: str = "", puzzle: str | None = None, board: str | None = None) -> None:
    name = puzzle and board and canonical(arguments.problem(puzzle, board, None)).problem.board.name

    def chosen(problem: Problem) -> bool:
        return puzzle in (None, problem.rules.name) and name in (None, canonical(problem).problem.board.name)

    if action == "rebuild":
        rebuild([entry for entry in shipped.entries() if chosen(entry.problem)])
    elif action == "improve":
        unproved = [entry for entry in shipped.entries() if chosen(entry.problem) and entry.bound != entry.score]
        sys.exit(sum(map(improve, unproved)) > 0)
    elif action == "ship":
        with reading(Home.find()) as db:
            for problem in filter(chosen, dict.fromkeys([*records.problems(db), *records.proved_problems(db)])):
                if ship(db, problem):
                    print(f"shipped {problem}")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:4])
