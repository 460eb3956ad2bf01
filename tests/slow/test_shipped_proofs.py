import pytest

from gridhunt_coordinator.results import shipped


@pytest.mark.parametrize(
    "file", sorted(shipped.DATA.glob("proofs/*/*.json")), ids=lambda f: f"{f.parent.name} {f.stem}"
)
def test_every_job_of_a_shipped_proof_agrees_when_run_again(machine, file):
    report = machine.json("audit", file, "--all")
    assert report["passed"]
    assert report["rerun_jobs"] == report["jobs"]
