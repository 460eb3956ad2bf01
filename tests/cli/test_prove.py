import json
import signal
import subprocess

import pytest

import gridhunt
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from tests.processes import Machine, wait_until

pytestmark = pytest.mark.processes

BOARD = "cylinder:3x5"  # the atlas has no game for it


@pytest.fixture(scope="module")
def proved(tmp_path_factory):
    """A store in which the board has been proved, with the result and the manifest."""
    machine = Machine(tmp_path_factory.mktemp("proved"))
    result = machine.json("prove", "sums", BOARD, "--cold", "--no-warm-start", "--workers", "2")
    return machine, result, machine.run("export", "sums", BOARD, "--format", "proof").stdout


def audit(machine, manifest, *options, status):
    (machine.folder / "proof.json").write_text(json.dumps(manifest))
    return machine.json("audit", "proof.json", "--workers", "1", *options, status=status)


def test_a_finished_proof_is_optimal_and_stored(proved):
    machine, result, _ = proved
    for shown in (result, machine.json("best", "sums", BOARD)):
        assert (shown["score"], shown["bound"], shown["status"]) == ("1591", "1591", "optimal")
    assert machine.json("prove", "sums", BOARD)["nodes"] == 0


def test_its_bound_carries_to_the_related_forms(proved):
    result = proved[0].json("search", "sums-one-seed", BOARD, "--target", "1333", "--workers", "1")
    assert (result["bound"], result["status"]) == ("1591", "best-known")


def test_someone_else_can_audit_its_manifest(proved, machine):
    report = audit(machine, json.loads(proved[2]), status=0)
    assert (report["passed"], report["complete"], report["status"]) == (True, True, "optimal")
    assert report["rerun_jobs"] == report["jobs"] > 0
    assert machine.run("best", "sums", BOARD).returncode == 1


def test_a_sample_never_says_optimal(proved, machine):
    report = audit(machine, json.loads(proved[2]), "--sample", "0", status=0)
    assert (report["passed"], report["complete"], report["status"]) == (True, False, "best-known")
    text = machine.run("audit", "proof.json", "--sample", "0", "--workers", "1").stdout
    assert "sample passed" in text and "optimal" not in text
    assert gridhunt.audit(machine.folder / "proof.json", sample=0, workers=1)["status"] == "best-known"
    assert "optimal" not in json.dumps(machine.json("status")["searches"])  # as HTTP gives them too


def remove_a_job(manifest):
    manifest["goals"][-1]["jobs"].pop()


def lower_a_table_entry(manifest):
    for job in manifest["goals"][len(manifest["goals"]) // 2]["jobs"]:
        job["bound"] = str(int(job["bound"]) // 2)


def change_the_score(manifest):
    manifest["score"] = "1592"


def change_the_score_and_the_bound(manifest):
    manifest["score"] = manifest["bound"] = "1590"


def break_the_game(manifest):
    manifest["order"].pop()


def garble_a_scope(manifest):
    manifest["goals"][-1]["jobs"][0]["scope"] = {"x": [[]]}


def change_the_version(manifest):
    manifest["proof_version"] = "other"


@pytest.mark.parametrize(
    "tamper",
    [
        remove_a_job,
        lower_a_table_entry,
        change_the_score,
        change_the_score_and_the_bound,
        break_the_game,
        garble_a_scope,
        change_the_version,
    ],
)
def test_an_altered_manifest_fails_before_any_job_is_rerun(proved, machine, tamper):
    manifest = json.loads(proved[2])
    tamper(manifest)
    report = audit(machine, manifest, "--sample", "0", status=1)
    assert not report["passed"]
    assert "does not hold" in report["reason"]


def test_a_proof_that_runs_out_of_time_gives_a_bound_and_is_not_optimal(machine):
    result = machine.json("prove", "sums", "cylinder:8x7", "--cold", "--time", "1s", "--workers", "1", status=1)
    assert result["status"] == "best-known"
    assert int(result["bound"]) > int(result["score"])
    assert result["gap"] > 0
    assert machine.json("audit", "sums", "cylinder:8x7", "--sample", "1", "--workers", "1")["bound"] == result["bound"]
    machine.json("resume", result["id"], "--time", "0.2s", "--workers", "1", status=1)
    assert machine.json("status", result["id"])["outcome"] == "out of time"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_a_proof(machine, ending):
    command = ("prove", "sums", "6x7", "--cold", "--no-warm-start", "--workers", "1")
    process = machine.start(*command, stdout=subprocess.DEVNULL)
    store = LocalClient(Home(machine.home))  # a status command may take longer to start than the proof lasts
    wait_until(lambda: any(search.jobs.done for search in store.searches()))
    process.send_signal(ending)
    process.wait()
    (stopped,) = machine.json("status")["searches"]
    assert stopped["state"] == "paused"
    assert stopped["result"]["status"] == "best-known"
    result = machine.json(*command)
    assert (result["id"], result["score"], result["status"]) == (
        stopped["id"],
        machine.json("best", "sums", "6x7")["bound"],
        "optimal",
    )


def test_an_estimate_gives_core_hours_and_proves_nothing(machine):
    result = machine.json("prove", "differences", "5x9", "--estimate", "--workers", "1")
    assert 0 < result["core_hours"] < 1
    assert (result["status"], result["bound"]) == ("best-known", None)


def test_an_estimate_says_when_it_has_nothing_to_sample(machine):
    said = machine.run("prove", "differences", "2x12", "--estimate", "--workers", "1").stdout
    assert "nothing to sample" in said and "core-hours" not in said


def test_solve_gives_a_value_and_stores_it_only_for_the_empty_board(machine):
    after_a_move = machine.json("solve", "sums-duel", "4x2", "--moves", "1,0", "--workers", "1")
    assert after_a_move["order"][0] == [1, 0]
    assert machine.run("best", "sums-duel", "4x2").returncode == 1
    result = machine.json("solve", "sums-duel", "4x2", "--cold", "--workers", "1")
    assert result["status"] == "optimal"
    assert machine.json("best", "sums-duel", "4x2")["order"] == result["order"]
    assert machine.json("solve", "sums-duel", "3x2", "--cold", "--workers", "1")["score"] == "-2"
