"""A search's own proof, read and written a job at a time."""

import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import overload

from pydantic_core import from_json

from gridhunt_coordinator.store import Db, records
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import Evidence, Settled
from gridhunt_puzzles.digits import from_text

_ROWS_AT_ONCE = 1000
_JOB_AS_JSON = """'{"scope":' || scope || ',"bound":"' || bound || '","nodes":' || nodes || '}'"""


class SettledJobs(Sequence[Settled]):
    """A goal's finished jobs, which stay in the store."""

    def __init__(self, db: Db, goal: int) -> None:
        self._db, self.goal = db, goal
        self._rows = f"FROM results WHERE goal = {goal:d} AND bound IS NOT NULL ORDER BY rowid"

    def __len__(self) -> int:
        return int(self._db.execute(f"SELECT count(*) {self._rows}").fetchone()[0])

    def __iter__(self) -> Iterator[Settled]:
        for text in self.as_json():
            jobs = from_json(f"[{text}]")
            bounds = {bound: from_text(bound) for bound in {job["bound"] for job in jobs}}
            yield from (Settled(job["scope"], bounds[job["bound"]], job["nodes"]) for job in jobs)

    @overload
    def __getitem__(self, index: int) -> Settled: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Settled]: ...
    def __getitem__(self, index: int | slice) -> Settled | Sequence[Settled]:
        if isinstance(index, slice):
            return list(self)[index]
        return next(islice(self, range(len(self))[index], None))

    def as_json(self) -> Iterator[str]:
        """Runs of jobs as a manifest lists them, with commas between."""
        cursor = self._db.execute(f"SELECT {_JOB_AS_JSON} {self._rows}")
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield ",".join(row[0] for row in rows)


def put(db: Db, heading: Manifest, evidence: Sequence[Evidence]) -> None:
    """Stores the manifest that has this heading and these goals, whose jobs are SettledJobs."""
    packer = zlib.compressobj(level=1)
    packed = b"".join(packer.compress(text.encode()) for text in _manifest(heading, evidence)) + packer.flush()
    records.put_proof(db, heading)
    db.execute("UPDATE proofs SET manifest = ? WHERE problem = ?", (packed, records.key(heading.problem)))
    db.executemany(
        "INSERT OR IGNORE INTO proof_workers SELECT DISTINCT ?, worker FROM results WHERE goal = ?",
        [(records.key(heading.problem), goal.jobs.goal) for goal in evidence if isinstance(goal.jobs, SettledJobs)],
    )


def _manifest(heading: Manifest, evidence: Sequence[Evidence]) -> Iterator[str]:
    yield heading.model_dump_json(exclude={"goals"}).removesuffix("}") + ',"goals":['
    for number, goal in enumerate(evidence):
        assert isinstance(goal.jobs, SettledJobs)
        terms = json.dumps({"id": goal.id, "solver": goal.solver, "args": goal.args}, separators=(",", ":"))
        yield "," * bool(number) + terms.removesuffix("}") + ',"jobs":['
        yield from ("," * bool(run) + text for run, text in enumerate(goal.jobs.as_json()))
        yield "]}"
    yield "]}"
