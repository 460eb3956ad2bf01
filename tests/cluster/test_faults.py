"""Real proofs on real processes, while things break."""

import resource
import sys

import pytest

from benchmarks.fault_kinds import FaultyCluster
from benchmarks.faults import Storm
from gridhunt_coordinator.store.connection import reading
from tests.cluster.cluster import Cluster
from tests.hosts import Loopback

pytestmark = pytest.mark.processes

PROOFS = [("differences", "6x6", "536"), ("differences-product", "6x6", "3804444882783883039052887160625")]


def test_proofs_end_right_and_pass_their_audits_after_one_fault_of_each_kind(machine):
    storm = Storm(FaultyCluster(Loopback(machine), seed=1), PROOFS, seed=1)
    tally = storm.run(faults=len(storm.kinds))
    assert (tally.wrongs, tally.liars_named) == ([], 1)
    assert len(tally.faults) == len(storm.kinds)
    assert tally.proofs >= len(PROOFS)


FAULTY = """
from gridhunt_kernels.sums.exact.proof_job import ProofJob

def search_nothing(self):
    self._finished = True
    yield from ()

ProofJob.run = search_nothing
"""


def test_a_lone_faulty_worker_proves_nothing_and_the_proof_goes_on_once_it_is_mended(machine, tmp_path):
    (tmp_path / "faulty").mkdir()
    (tmp_path / "faulty/sitecustomize.py").write_text(FAULTY)
    command = ("prove", "sums", "shape:[###,###,##]", "--no-warm-start", "--workers", 1)
    sound, machine.env = machine.env, {**machine.env, "PYTHONPATH": str(tmp_path / "faulty")}
    failed = machine.run(*command)
    assert (failed.returncode, "got a known answer wrong" in failed.stderr) == (1, True)
    machine.env = sound
    assert machine.json(*command)["status"] == "optimal"
    assert len(machine.json("status")["searches"]) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_store_that_cannot_grow_ends_the_coordinator_with_a_clear_error_and_stays_whole(machine):
    cluster = Cluster(machine)
    cluster.idler()
    search = cluster.launch()
    before = cluster.until(search, lambda search: search.result)
    size = (machine.home / "store.sqlite-wal").stat().st_size
    resource.prlimit(cluster.coordinator.pid, resource.RLIMIT_FSIZE, (size, size))
    assert cluster.coordinator.wait() == 2
    assert cluster.coordinator.log.read_text().splitlines()[-1].startswith("gridhunt: cannot write the store")
    with reading(cluster.store.home) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    stopped = cluster.store.search(search)
    assert stopped.result.score == before.result.score
    machine.serve(port=cluster.coordinator.port)
    cluster.until(search, lambda search: search.seconds > stopped.seconds + 1)
