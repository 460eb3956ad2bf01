"""The data that comes with gridhunt: published scores, the atlas of best games, and their proofs."""

import json
import os
from functools import cache, lru_cache
from pathlib import Path

from gridhunt_coordinator.schemas.views import Credit, Published
from gridhunt_plans.registry import played_as, sisters
from gridhunt_plans.request import Named, naming
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.orientations import canonical, turned
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

PACKAGED = Path(__file__).parents[1] / "data"
DATA = Path(os.environ.get("GRIDHUNT_DATA") or PACKAGED)


class AtlasEntry(Named):
    score: str
    bound: str | None = None
    proof_version: str | None = None
    credit: Credit
    order: list[list[int]]

    @property
    def value(self) -> int:
        """Its score as a number. That of a game for two may be written as the winner's name."""
        return from_text(self.score) if self.score.lstrip("-").isdecimal() else self.game.score

    @property
    def game(self) -> Game:
        """Replayed, like any other."""
        return self.problem.replay(self.problem.board.order_of(self.order))


def path(folder: str, problem: Problem) -> Path:
    """A problem's file in the folder `atlas` or `proofs`."""
    name = "-".join(filter(None, (*problem.board.name.split(":"), problem.board.neighbours)))
    return DATA / folder / problem.rules.name / f"{name}.json"


def entry(problem: Problem) -> AtlasEntry | None:
    file = path("atlas", problem)
    return _read(file) if file.exists() else None


@cache
def entries(puzzle: str = "*") -> list[AtlasEntry]:
    return [_read(file) for file in sorted(DATA.glob(f"atlas/{puzzle}/*.json"))]


@lru_cache(maxsize=8192)
def own(problem: Problem) -> AtlasEntry | None:
    """Its entry, whichever way round it is asked for. The atlas keeps the canonical orientation."""
    return entry(canonical(problem).problem)


@lru_cache(maxsize=8192)
def best(problem: Problem) -> AtlasEntry | None:
    """Its own entry, or one made from a sister puzzle's game if that does better here."""
    found = own(problem)
    for rules in () if found and found.bound == found.score else sisters(problem.rules):
        other = own(Problem(rules, problem.board))
        game = other and played_as(turned(other.game, Problem(rules, canonical(problem).problem.board)), problem.rules)
        if other and game and problem.better(game.score, found.value if found else None):
            found = AtlasEntry(**naming(game.problem), score=to_text(game.score), credit=other.credit, order=game.moves)
    return found


def problems(rules: Rules) -> list[Problem]:
    """Those for which `best` has an answer."""
    names = {each.name for each in (rules, *sisters(rules))}
    boards = {entry.problem.board: None for entry in entries() if entry.puzzle in names}
    return [problem for board in boards if best(problem := Problem(rules, board))]


def forget() -> None:
    """After the files have changed."""
    for cached in (entries, own, best, _read):
        cached.cache_clear()


@cache
def _read(file: Path) -> AtlasEntry:
    return AtlasEntry.model_validate_json(file.read_bytes())


def published(problem: Problem) -> Published | None:
    """The best published score that we found."""
    if found := problem.rules.published_for(problem.board):
        return Published(score=to_text(found[0]), source=found[1])
    return _published().get(problem)


@cache
def _published() -> dict[Problem, Published]:
    found = {}
    for item in json.loads((DATA / "published.json").read_bytes()):
        for puzzle in (item["puzzle"], *item.get("also_for", ())):
            problem = Problem.parse(puzzle, item["board"], item["neighbours"])
            found[problem] = Published(score=item["score"], source=item["source"])
    return found
