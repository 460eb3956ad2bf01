"""An audit's request and report, for the command and for the Python API."""

import os
import re
from typing import Any, cast

from gridhunt import arguments
from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.schemas.views import Search, about
from gridhunt_plans.manifest import MAX_MANIFEST_BYTES, Manifest
from gridhunt_plans.request import AuditRequest
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import RULES, rules_of
from gridhunt_puzzles.text_files import decode, read_file

DEFAULT_SAMPLE = 8


class Audit:
    """Of a problem's proof or a manifest's file. The sample "auto" is a few jobs of the one, and all of the other."""

    def __init__(
        self, client: Client, what: str, board: str | None, neighbours: str | None, sample: object, seed: object
    ) -> None:
        if board is None and what in RULES:
            raise InputError(f"give the board too, as in: gridhunt audit {what} 6x6")
        if board is None or (not re.fullmatch(r"[0-9xX]+|\w+:.*", board) and os.path.lexists(board)):
            proof, usual = Manifest.read(decode(read_file(board or what, MAX_MANIFEST_BYTES))), None
        else:
            proof, usual = Manifest.read(client.manifest(arguments.problem(what, board, neighbours))), DEFAULT_SAMPLE
        if board is not None and proof.puzzle not in (what, rules_of(what).bounded_by):
            raise InputError(f"the manifest is about {proof.problem}, not {what}")
        sample = usual if isinstance(sample, str) and sample == "auto" else sample
        request = arguments.request("audit", proof.problem, manifest=proof.model_dump(), sample=sample, seed=seed)
        self.proof, self.request = proof, cast(AuditRequest, request)

    def report(self, ended: Search) -> dict[str, Any]:
        """A sample can find a fault, but cannot show that there is none. So only a complete audit says optimal."""
        passed, jobs = ended.reason == "finished", sum(len(goal.jobs) for goal in self.proof.goals)
        rerun = min(jobs, jobs if self.request.sample is None else self.request.sample) if passed else None
        return {
            **about(self.proof.problem),
            **self.proof.model_dump(mode="json", include={"score", "bound", "order", "proof_version", "commit"}),
            "status": "optimal" if rerun == jobs and self.proof.score == self.proof.bound else "best-known",
            "passed": passed,
            "complete": rerun == jobs,
            "reason": None if passed else ended.reason or ended.state,
            "jobs": jobs,
            "rerun_jobs": rerun,
            "seed": self.request.seed,
            "seconds": ended.seconds,
            "warnings": ended.warnings,
        }
