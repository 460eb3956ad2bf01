"""Commands that take several boards, the search of the open boards, and the next morning's report."""

import signal

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.request import request_of
from gridhunt_puzzles.boards.ranges import expand
from gridhunt_puzzles.errors import InputError
from tests.processes import wait_until


@pytest.mark.parametrize(
    ("words", "boards"),
    [
        ("11..13", "11 12 13"),
        ("2..3x4..5", "2x4 2x5 3x4 3x5"),
        ("hex:2..3 torus:3x3..4 8X8", "hex:2 hex:3 torus:3x3 torus:3x4 8x8"),
        ("shape:../ell.txt graph:1..2", "shape:../ell.txt graph:1..2"),
    ],
)
def test_ranges(words, boards):
    assert expand(words.split()) == boards.split()


@pytest.mark.parametrize(("word", "complaint"), [("9..2", "backwards"), ("1..999999999x1..999999999", "at most 400")])
def test_a_bad_range_is_refused(word, complaint):
    with pytest.raises(InputError, match=complaint):
        expand([word])


def test_best_lists_a_range_and_says_which_boards_it_lacks(machine):
    assert [each["score"] for each in machine.json("best", "sums", "2..4")] == ["4", "57", "2473"]
    lacking = machine.run("best", "sums", "3", "1x40")
    assert (lacking.returncode, "57" in lacking.stdout, "1x40" in lacking.stderr) == (1, True, True)
    assert {each["status"] for each in machine.json("best", "--open")} == {"best-known"}


@pytest.mark.processes
def test_a_board_past_a_limit_is_refused_before_any_is_searched(machine):
    assert machine.run("prove", "sums", "3", "11", "--cold").returncode == 2
    assert machine.json("status")["searches"] == []


@pytest.mark.processes
def test_a_batch_says_that_it_took_up_a_paused_proof(machine):
    store = LocalClient(Home(machine.home))
    paused = store.launch(request_of(kind="prove", puzzle="differences", board="2x9", cold=True)).id
    store.steer(paused, "pause")
    assert f"search {paused} resumes" in machine.run("prove", "differences", "2x9..10", "--cold").stderr


@pytest.mark.processes
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_where_it_stopped(machine, stop):
    command = ("search", "differences", "2x20..21", "--time", "0.5s", "--workers", "1")
    store = LocalClient(Home(machine.home))
    process = machine.start(*command)
    begun = wait_until(lambda: len(found := store.searches()) >= 2 and found)
    process.send_signal(stop)
    process.wait()
    results = machine.json(*command)
    assert [each["board"] for each in results] == ["2x20", "2x21"]
    assert {search.id for search in begun} <= {each["id"] for each in results} == {s.id for s in store.searches()}
    assert all(each["seconds"] >= 0.5 and each["beat_record"] for each in results)


@pytest.mark.processes
def test_a_campaign_through_redis_outlives_its_coordinator_and_is_reported_in_the_morning(machine):
    machine.env["GRIDHUNT_REDIS"] = machine.redis().url
    coordinator = machine.serve()
    machine.env["GRIDHUNT_COORDINATOR"] = coordinator.url
    snake = " ".join(f"{row},{column}" for row in range(3) for column in range(20)[:: -1 if row == 1 else 1])
    poor = machine.json("submit", "differences", "--board", "3x20", stdin=snake)["score"]
    proofs = machine.json("prove", "differences", "2x11..12", "--detach")
    rotation = machine.json("search", "differences", "3x20..21", "--open", "--turn", "0.5s", "--detach")
    assert (rotation["priority"], rotation["open"]) == (-10, True)
    machine.start("worker", "--workers", "1")
    store = LocalClient(Home(machine.home))
    wait_until(lambda: store.search(proofs[0]["id"]).jobs.done)
    coordinator.kill()
    coordinator.wait()
    machine.serve(port=coordinator.port)
    wait_until(lambda: {"3x20", "3x21"} <= {s.board for s in store.searches() if s.beat_record and not s.open})
    wait_until(lambda: all(store.search(proof["id"]).state == "done" for proof in proofs))
    assert [(each["id"], each["state"]) for each in machine.json("cancel", "--all")] == [(rotation["id"], "cancelled")]

    report = {each["board"]: each for each in machine.json("best", "differences", "--since", "12h")}
    assert {board: each["became_proved"] for board, each in report.items()} == {
        "2x11": True,
        "2x12": True,
        "3x20": False,
        "3x21": False,
    }
    assert int(report["3x20"]["score"]) > int(poor)
    assert f"beat {poor}" in machine.run("status").stdout
    assert "first record and proved" in machine.run("best", "--since", "12h").stdout
