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


def find_manifest(client: Client, what: str, board: str | None, neighbours: str | None) -> tuple[Manifest, int | None]:
    """By its problem or from a file, with the sample to rerun unless one is asked for: of a file, every job."""
    if board is None and what in RULES:
        raise InputError(f"give the board too, as in: gridhunt audit {what} 6x6")
    if board is None or (not re.fullmatch(r"[0-9xX]+|\w+:.*", board) and os.path.lexists(board)):
        manifest, sample = Manifest.read(decode(read_file(board or what, MAX_MANIFEST_BYTES))), None
    else:
        manifest, sample = Manifest.read(client.manifest(arguments.problem(what, board, neighbours))), DEFAULT_SAMPLE
    if board is not None and manifest.puzzle not in (what, rules_of(what).bounded_by):
        raise InputError(f"the manifest is about {manifest.problem}, not {what}")
    return manifest, sample


def request(manifest: Manifest, sample: object, seed: object) -> AuditRequest:
    options = {"manifest": manifest.model_dump(), "sample": sample, "seed": seed}
    return cast(AuditRequest, arguments.request("audit", manifest.problem, **options))


def report(manifest: Manifest, asked: AuditRequest, ended: Search) -> dict[str, Any]:
    """A sample can find a fault, but cannot show that there is none. So only a complete audit says optimal."""
    passed, jobs = ended.reason == "finished", sum(len(goal.jobs) for goal in manifest.goals)
    rerun = min(jobs, jobs if asked.sample is None else asked.sample) if passed else None
    return {
        **about(manifest.problem),
        **manifest.model_dump(mode="json", include={"score", "bound", "order", "proof_version", "commit"}),
        "status": "optimal" if rerun == jobs and manifest.score == manifest.bound else "best-known",
        "passed": passed,
        "complete": rerun == jobs,
        "reason": None if passed else ended.reason or ended.state,
        "jobs": jobs,
        "rerun_jobs": rerun,
        "seed": asked.seed,
        "seconds": ended.seconds,
        "warnings": ended.warnings,
    }
