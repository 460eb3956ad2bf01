"""A file of rules, named by the user, stands wherever a puzzle does. Nobody else can make it load."""

import json
import subprocess
import sys
from pathlib import Path

import httpx2 as httpx
import pytest

pytestmark = pytest.mark.processes

EXAMPLES = Path(__file__).parents[2] / "examples"
STONES = f"{EXAMPLES}/stones.py:2"
GAME = "0,0=1 0,2=1 0,1=2 1,0=3"


def test_a_file_stands_for_its_puzzle_in_every_command(machine):
    proved = machine.json("prove", STONES, "2x3", "--workers", 1)
    assert (proved["puzzle"], proved["status"]) == ("stones:2", "optimal")
    moves = " ".join("{},{}={}".format(*move) for move in proved["order"])
    assert machine.json("verify", STONES, "--board", "2x3", stdin=moves)["score"] == proved["score"]
    assert machine.json("best", "stones:2", "2x3", "--plugin", EXAMPLES / "stones.py")["score"] == proved["score"]
    played = machine.run("play", STONES, "2x3", stdin=moves.replace(" ", "\n") + "\nstop\n").stdout
    assert f"Player: {proved['score']}" in played
    assert "Player: 1." in machine.run("play", STONES, "2x3", stdin="0,0=1\nstop\n").stdout
    assert machine.run("export", STONES, "2x3", "--format", "proof", "-o", "proof.json").returncode == 0
    assert "--plugin" in machine.run("audit", "proof.json").stderr
    assert machine.json("audit", STONES, "proof.json", "--workers", 1)["status"] == "optimal"
    assert machine.run("status").returncode == 0


def test_python_takes_the_class(machine):
    script = f"""if __name__ == "__main__":
        import sys; sys.path.insert(0, {str(EXAMPLES)!r})
        import gridhunt, stones
        two = stones.Stones, 2
        print(gridhunt.submit(two, {GAME!r}, board="2x3").score, len(gridhunt.records(two)))"""
    assert subprocess.check_output([sys.executable, "-c", script], env=machine.env, text=True) == "3 1\n"


def test_a_coordinator_needs_the_same_rules_and_loads_nothing_that_it_is_sent(machine):
    mark, copy = machine.folder / "loaded", machine.folder / "stones.py"
    (trap := machine.folder / "trap.py").write_text(f"open({str(mark)!r}, 'w')")
    copy.write_text((EXAMPLES / "stones.py").read_text() + "\nStones.maximise = False\n")
    server = machine.serve("--workers", 0, "--plugin", EXAMPLES / "stones.py")
    submit, remote = ("submit", "--board", "2x3"), ("--coordinator", server.url)
    assert machine.json(*submit, STONES, *remote, stdin=GAME)["improved"]
    for where in (remote, ()):  # over HTTP, and through the store's mailbox
        assert "has other rules for 'stones:2'" in machine.run(*submit, f"{copy}:2", *where, stdin=GAME).stderr
        assert "--plugin FILE" in machine.run("search", EXAMPLES / "snake.py", "3", *where).stderr
    with httpx.Client(headers={"Authorization": f"Bearer {server.token}"}, trust_env=False) as http:
        for name in (str(trap), "trap.py"):
            body, query = {"puzzle": name, "board": "3"}, {"rules": f"{name}@0"}
            assert http.post(f"{server.url}/api/v1/searches", json=body).status_code == 400
            assert http.get(f"{server.url}/api/v1/records", params=query).status_code == 400
    record = json.dumps({"puzzle": "trap.py", "board": "1x1", "order": [[0, 0]]})
    assert machine.json("import", "-", stdin=record, status=1)["refused"] == 1
    assert not mark.exists()


def test_a_coordinators_searches_are_listed_and_steered_without_its_plugin(machine):
    server = machine.serve("--workers", 1, "--plugin", EXAMPLES / "snake.py")
    remote = ("--coordinator", server.url)
    machine.json("search", EXAMPLES / "snake.py", "3x3", "--target", 7, *remote)
    search = machine.json("search", EXAMPLES / "snake.py", "4x4", "--detach", *remote)["id"]
    listed = machine.run("status", *remote).stdout
    assert "snake 3x3" in listed and "snake 4x4" in listed
    assert machine.run("cancel", search, *remote).returncode == 0
    assert "state: cancelled" in machine.run("status", search, *remote).stdout
