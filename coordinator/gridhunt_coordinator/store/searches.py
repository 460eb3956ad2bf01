"""Searches: their rows, their plans' memos, and their progress over time."""

import json
import math
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from gridhunt_coordinator.schemas.views import Credit, SearchFacts
from gridhunt_coordinator.store import Db, goals
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.protocol import Json
from gridhunt_plans.registry import checker_for
from gridhunt_plans.request import Named, SearchRequest
from gridhunt_puzzles.errors import NotFound, quoted
from gridhunt_puzzles.puzzles import RULES
from gridhunt_puzzles.referee import Game
from gridhunt_puzzles.scores import Score

MAX_ENDED_SEARCHES = 500
ACTIVE = ("running", "paused")
_LAST_ENDED_FIRST = "ended_at DESC, number DESC"


class SearchRow(SearchFacts):
    """All that is known of one search, but for its goals and jobs."""

    request: SearchRequest
    rules_version: int = 1
    rules_digest: str | None = None  # of a plug-in's source
    holder: str | None = None
    deadline: float | None = None  # on the clock of `seconds`
    seconds_to_best: float = 0
    worker_seconds: float = 0
    nodes: int = 0
    best: list[int] | None = None
    credit: Credit | None = None
    bound: Score | None = None  # proved by this search
    known_bound: Score | None = None  # proved before it; None if it is cold
    share: float | None = None
    highest_share: float | None = None  # so far. The share falls when the plan finds more work than it had guessed
    pace_from: tuple[float, float] = (0, 0)  # its seconds and share when it began the goal that is most of its work
    details: dict[str, Any] = Field(default_factory=dict)
    jobs_open: int = 0  # waiting, running or set aside
    jobs_running: int = 0
    jobs_failed: int = 0
    jobs_done: int = 0
    suspects: list[str] = Field(default_factory=list)  # workers whose exact jobs are all rechecked
    restart_because: str | None = None  # its work so far rests on something false
    restarts: int = 0
    imported: bool = False  # its goals came from a file that is not trusted, and go when it is resumed
    # Of a search of the open boards:
    campaign: Campaign | None = None
    improved: list[Named] = Field(default_factory=list)  # the boards on which it has set a record
    turn_began: float = 0  # on the clock of `seconds`
    charged: dict[str, float] = Field(default_factory=dict)  # seconds, by problem
    records_set: int = 0  # in its earlier turns

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings = [*self.warnings, text][-20:]

    @property
    def has_its_rules(self) -> bool:
        """False while its plug-in is missing or has other rules. It is then kept, but neither listed nor run."""
        rules = RULES.get(self.request.puzzle)
        return rules is not None and rules.version == self.rules_version and self.rules_digest in (None, rules.digest)

    @property
    def proof_version(self) -> str | None:
        """This release's, if the meaning of its jobs depends on that."""
        return checker_for(self.request.problem).version if self.request.policy.runs_proof_jobs else None

    @property
    def outdated(self) -> str | None:
        """Why its stored jobs mean nothing to this release, if that is so."""
        if (begun := self.details.get("proof_version")) in (None, self.proof_version):
            return None
        return (
            f"it was begun with proof version {begun}, and this is {self.proof_version}. Its work is kept for a "
            "gridhunt that has that version, until you cancel it. Run the command again to start afresh"
        )

    @property
    def command(self) -> str:
        if self.campaign:
            return shlex.join(filter(None, ["gridhunt", "search", self.campaign.puzzle, "--open"]))
        return self.request.command

    def limit_time(self, seconds: float | None) -> None:
        """From now. Its request shows the limit that holds."""
        self.request = self.request.model_copy(update={"time": seconds})
        self.deadline = seconds and self.seconds + seconds

    @property
    def stops_at(self) -> float:
        """The end of its time, or of its present turn."""
        turn = self.campaign.turn if self.campaign else None
        return min(self.deadline or math.inf, self.turn_began + (turn or math.inf))

    @property
    def is_out_of_time(self) -> bool:
        return self.deadline is not None and self.seconds >= self.deadline

    def meets_known_bound(self, game: Game | None) -> bool:
        """Whether nothing is left to look for."""
        lists_optima = self.request.kind == "prove" and self.request.all_optima
        may_end = self.request.policy.ends_when_optimal and not lists_optima
        return game is not None and may_end and game.score == self.known_bound

    @property
    def best_game(self) -> Game | None:
        return None if self.best is None else self.request.problem.replay(self.best)


def add(db: Db, row: SearchRow, manifest: Json = None) -> None:
    db.execute("INSERT INTO searches (id, state, ledger) VALUES (?, '', '')", (row.id,))
    save(db, row)
    if manifest is not None:
        db.execute("INSERT INTO audited VALUES (?, ?)", (row.id, json.dumps(manifest)))
    ended = f"SELECT number FROM searches WHERE state NOT IN {ACTIVE} AND identity IS NULL ORDER BY {_LAST_ENDED_FIRST}"
    db.execute(f"DELETE FROM searches WHERE number IN ({ended} LIMIT -1 OFFSET ?)", (MAX_ENDED_SEARCHES,))


def save(db: Db, row: SearchRow) -> None:
    rules = RULES[row.request.puzzle]
    row.rules_version, row.rules_digest = rules.version, rules.digest
    identity = row.request.identity if row.resumable else None
    row.ended_at = None if row.state in ACTIVE else row.ended_at or datetime.now(UTC).isoformat(timespec="milliseconds")
    row.highest_share = None if row.share is None else max(row.share, row.highest_share or 0)
    values = (row.state, identity, row.ended_at, row.model_dump_json(), row.id)
    db.execute("UPDATE searches SET state = ?, identity = ?, ended_at = ?, ledger = ? WHERE id = ?", values)


def _select(db: Db, clauses: str, *values: object) -> list[SearchRow]:
    found = db.execute(f"SELECT ledger FROM searches {clauses}", values)
    return [row for (ledger,) in found if (row := SearchRow.model_validate_json(ledger)).has_its_rules]


def find(db: Db, search: str) -> SearchRow | None:
    return next(iter(_select(db, "WHERE id = ?", search)), None)


def get(db: Db, search: str) -> SearchRow:
    if row := find(db, name := search.encode(errors="replace").decode()):
        return row
    if db.execute("SELECT 1 FROM searches WHERE id = ?", (name,)).fetchone():
        raise NotFound(f"search {quoted(search)} needs a plug-in that is missing here, or now has other rules")
    raise NotFound(f"there is no search {quoted(search)}")


def unfinished_equal(db: Db, request: SearchRequest) -> SearchRow | None:
    equals = _select(db, "WHERE identity = ? ORDER BY number DESC", request.identity)
    return next((row for row in equals if not row.outdated), None)


def running(db: Db) -> list[SearchRow]:
    return _select(db, "WHERE state = 'running' ORDER BY number")


def latest_batch(db: Db, prefix: str) -> list[SearchRow]:
    batch = "json_extract(ledger, '$.request.batch')"
    latest = f"SELECT {batch} FROM searches WHERE {batch} LIKE ? ORDER BY number DESC LIMIT 1"
    return _select(db, f"WHERE {batch} = ({latest})", f"{prefix}/%")


def page(db: Db, limit: int = -1, offset: int = 0) -> list[SearchRow]:
    """Running searches, then paused ones, and then the last to have ended."""
    order = f"state = 'running' DESC, state = 'paused' DESC, {_LAST_ENDED_FIRST}"
    return _select(db, f"ORDER BY {order} LIMIT ? OFFSET ?", limit, offset)


def count(db: Db) -> int:
    return int(db.execute("SELECT count(*) FROM searches").fetchone()[0])


def audited_manifest(db: Db, search: str) -> Json:
    row = db.execute("SELECT manifest FROM audited WHERE search = ?", (search,)).fetchone()
    return json.loads(row[0]) if row else None


def save_plan(db: Db, search: str, memo: Json, evidence: Sequence[str]) -> None:
    db.execute("INSERT OR REPLACE INTO plans VALUES (?, ?, ?)", (search, json.dumps(memo), json.dumps(list(evidence))))


def load_plan(db: Db, search: str) -> tuple[Json, list[str]]:
    """The memo, and the goals that the bound rests on."""
    row = db.execute("SELECT memo, evidence FROM plans WHERE search = ?", (search,)).fetchone()
    return (json.loads(row[0]), json.loads(row[1])) if row else (None, [])


def forget_work(db: Db, search: str) -> None:
    """Its plan, its goals and its jobs."""
    goals.clear(db, search)
    db.execute("DELETE FROM plans WHERE search = ?", (search,))
    db.execute("DELETE FROM audited WHERE search = ?", (search,))
    db.execute("UPDATE regions SET open = 0 WHERE search = ?", (search,))
