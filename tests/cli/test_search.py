import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from gridhunt_puzzles.referee import Problem
from tests.processes import wait_until

pytestmark = pytest.mark.processes

BOARD = "shape:[####,####,###.]"  # the atlas has no game for it, and its optimum is 192
SNAKE = "0,0 0,1 0,2 0,3 1,3 1,2 1,1 1,0 2,0 2,1 2,2"


def replayed(result):
    problem = Problem.parse(result["puzzle"], result["board_spec"], result["neighbours"])
    return problem.replay(problem.board.order_of(result["order"]))


def searches(machine):
    return machine.json("status")["searches"]


def children(process):
    return [
        int(pid) for task in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in task.read_text().split()
    ]


def test_a_search_reaches_its_target_and_the_store_keeps_the_game(machine):
    result = machine.json("search", "sums", BOARD, "--cold", "--target", "192", "--workers", "2")
    assert (result["score"], result["status"], result["bound"]) == ("192", "best-known", None)
    assert replayed(result).score == 192
    assert result["grid"] == replayed(result).grid_text
    stored = machine.json("best", "sums", BOARD)
    assert stored["order"] == result["order"]
    assert stored["credit"]["search"] == result["id"]
    assert None not in (stored["credit"]["job"], stored["credit"]["seed"], stored["credit"]["found_at"])


def test_a_missed_target_exits_with_1_and_still_prints_the_game(machine):
    result = machine.json("search", "sums", BOARD, "--target", "193", "--time", "0.3s", "--workers", "1", status=1)
    assert replayed(result).score <= 192


def test_the_text_result_compares_with_the_published_score_and_reads_back(machine):
    done = machine.run("search", "sums", "5", "--cold", "--target", "349712", "--workers", "1")
    assert "equals the published value that we found" in done.stdout
    assert "Boyer" in done.stdout
    assert machine.json("verify", "sums", "-", stdin=done.stdout)["score"] == "349712"


def test_a_prefix_is_kept_even_when_a_better_game_is_stored(machine):
    machine.json("search", "sums", BOARD, "--target", "192", "--workers", "1")
    result = machine.json("search", "sums", BOARD, "--prefix", "1,1 1,2", "--time", "0.3s", "--workers", "1")
    assert result["order"][:2] == [[1, 1], [1, 2]]
    assert int(result["score"]) < 192


def test_a_search_starts_from_the_stored_game_unless_it_is_cold(machine):
    machine.json("submit", "sums", "-", "--board", BOARD, "--by", "Ada", stdin=SNAKE)
    assert machine.json("search", "sums", BOARD, "--target", "1", "--workers", "1")["credit"]["finder"] == "Ada"
    assert (
        machine.json("search", "sums", BOARD, "--target", "1", "--workers", "1", "--cold")["credit"]["finder"] is None
    )


def test_from_gives_a_game_to_improve(machine):
    (machine.folder / "game.txt").write_text(SNAKE)
    result = machine.json("search", "sums", BOARD, "--from", "game.txt", "--target", "1", "--cold", "--workers", "1")
    assert " ".join(f"{row},{column}" for row, column in result["order"]) == SNAKE


def test_a_shape_is_known_by_its_content(machine):
    for name in ("a.txt", "b.txt"):
        (machine.folder / name).write_text("##.\n###\n")
    found = machine.json("search", "sums", "shape:a.txt", "--target", "1", "--workers", "1")
    assert machine.json("best", "sums", "shape:b.txt")["score"] == found["score"]


def test_ctrl_c_keeps_the_best_game_and_leaves_no_process(machine):
    arguments = ("search", "sums", "torus:5x6", "--time", "forever", "--workers", "2", "--json")
    process = machine.start(*arguments, stdout=subprocess.PIPE)
    wait_until(lambda: any(search["result"] for search in searches(machine)))
    workers = children(process)
    os.killpg(process.pid, signal.SIGINT)
    result = json.loads(process.communicate()[0])
    assert process.returncode == 130
    assert machine.json("best", "sums", "torus:5x6")["score"] == result["score"]
    assert searches(machine)[0]["state"] == "cancelled"
    assert len(workers) == 2
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)


def test_commands_work_beside_a_running_search_and_outlive_it(machine):
    first = machine.start("search", "sums", "torus:5x6", "--time", "forever", "--workers", "1")
    wait_until(lambda: any(search["result"] for search in searches(machine)))
    assert machine.json("submit", "sums", "-", "--board", BOARD, stdin=SNAKE)["improved"]
    second = machine.start("search", "sums", "torus:4x6", "--time", "forever", "--workers", "1")
    guest = wait_until(lambda: [s for s in searches(machine) if s["board"] == "torus:4x6" and s["result"]])[0]["id"]
    first.kill()
    first.wait()
    seconds = machine.json("status", guest)["seconds"]
    wait_until(lambda: machine.json("status", guest)["seconds"] > seconds + 0.5)  # its clock runs only while it does
    assert machine.json("pause", guest)["state"] == "paused"
    assert machine.json("resume", guest)["state"] == "running"
    assert machine.json("cancel", guest)["state"] == "cancelled"
    assert second.wait() == 0


def test_a_coordinator_runs_detached_searches_and_answers_queries(machine):
    remote = ("--coordinator", machine.serve("--workers", "1").url)
    search = machine.json("search", "sums", BOARD, "--cold", "--target", "192", "--detach", *remote)
    assert set(search["jobs"]) >= {"waiting", "running", "done"}
    assert machine.run("status", search["id"], "--watch", *remote).stdout.count("state: done (target)") == 1
    assert machine.json("best", "sums", BOARD, *remote)["score"] == "192"
    assert "192" in [result["score"] for result in machine.json("best", "sums", *remote)]
    submitted = machine.json("submit", "sums", "-", "--board", BOARD, *remote, stdin=SNAKE)
    assert (submitted["improved"], submitted["previous"]) == (False, "192")
    assert machine.run("status", "nothing", *remote).returncode == 2

    machine.env["GRIDHUNT_HOME"] = str(machine.folder / "laptop")
    assert "stored as the record of sums shape:" in machine.run("submit", "sums", "--board", BOARD, stdin=SNAKE).stdout
    assert "no game was stored" in machine.run("submit", "sums", "--board", BOARD, stdin=SNAKE).stdout
    for _ in range(2):
        assert machine.run("backup", "cluster.sqlite", *remote).returncode == 0
    assert "another store" in machine.run("backup", "cluster.sqlite").stderr
    assert "replaced-" in machine.run("restore", "cluster.sqlite").stdout
    assert machine.json("best", "sums", BOARD)["score"] == "192"


def test_the_best_game_is_printed_if_the_store_is_removed(machine):
    process = machine.start(
        "search", "sums", BOARD, "--time", "forever", "--workers", 1, "--json", stdout=subprocess.PIPE
    )
    wait_until(lambda: "new record 192" in process.log.read_text())
    machine.home.rename(machine.folder / "gone")
    assert replayed(json.loads(process.communicate()[0])).score == 192
    assert process.returncode == 2
    assert "store" in process.log.read_text().splitlines()[-1]


def test_play_starts_after_the_moves_given(machine):
    assert "Player: 4" in machine.run("play", "sums", "2", "--moves", "0,0 0,1 1,0", stdin="1,1\n").stdout
    duel = machine.run("play", "sums-duel", "2", "--against", "human", "--moves", "0,0", stdin="0,1\n1,0\n1,1\n")
    assert "Moves: 0,0 0,1 1,0 1,1" in duel.stdout


def test_long_scores_are_abbreviated_among_the_changes(machine):
    snake = " ".join(f"{row},{column}" for row in range(3) for column in range(20)[:: -1 if row == 1 else 1])
    score = machine.json("submit", "differences-product", "--board", "3x20", stdin=snake)["score"]
    assert f"{score[0]}.{score[1:6]}… \xd7 10" in machine.run("best", "--since", "1h").stdout
