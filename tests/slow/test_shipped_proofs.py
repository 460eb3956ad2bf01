"""Every shipped proof passes its audit: of all its jobs, or for a long proof, of a sample."""

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_plans.manifest import Manifest
from tests.inline import request_for, run_plan

NODES = 4_000_000  # to rerun of each proof, roughly


@pytest.mark.parametrize(
    "file", sorted(shipped.DATA.glob("proofs/*/*.json")), ids=lambda f: f"{f.parent.name} {f.stem}"
)
def test_the_jobs_of_a_shipped_proof_agree_when_run_again(file):
    manifest = Manifest.read(file.read_bytes())
    nodes = [job.nodes for goal in manifest.goals for job in goal.jobs]
    sample = min(len(nodes), 1 + len(nodes) * NODES // max(sum(nodes), 1))
    decision = run_plan(request_for("audit", manifest.problem, manifest=manifest.model_dump(), sample=sample)).decision
    assert (decision.failure, decision.done, decision.details["rerun_jobs"]) == (None, True, sample)
