import os
import subprocess
import sys

import pytest

from tests.processes import free_port
from tests.reference import DATA


@pytest.mark.processes
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("search sudoku 8", "unknown puzzle 'sudoku'"),
        ("search sums 0x5", "at least 1"),
        ("search sums 33x33", "limit is 1,024"),
        ("search sums 99999999999x99999999999", "limit is 1,024"),
        ("search sums shape:missing.txt", "missing.txt"),
        ("search sums hex:3 --neighbours edge", "only on square cells"),
        ("search sums 4 --time soon", "bad time"),
        ("search sums 4 --workers 0", "number of workers"),
        ("search sums 4 --method magic", "method"),
        ("search sums 4 --target 1e9", "whole number"),
        ("search sums 4 --prefix 9,9", "not on the board"),
        ("search sums 4 --detach", "--coordinator"),
        ("search sums-duel 3", "use solve"),
        ("solve sums 3", "use search or prove"),
        ("prove sums 4 --memory lots", "bad memory"),
        ("prove sums 20x20", "cells"),
        ("search sums", "BOARD"),
        ("verify sums missing.txt", "missing.txt"),
        ("audit missing.json", "missing.json"),
        ("status nothing", "no search"),
        ("worker", "--redis"),
        ("worker --redis localhost:6379", "Redis URL is malformed"),
        ("serve --redis redis://:hunter2@127.0.0.1:port", "Redis URL is malformed"),
        ("play sums 3 --moves 9,9", "not on the board"),
        ("play nz-quax 3 --pie --moves 0,0", "takes no"),
        ("restore missing.sqlite", "missing.sqlite"),
        ("--coordinator http://127.0.0.1:1 restore any", "on its own machine"),
        ("best --coordinator nonsense", "URL is malformed"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(machine, command, cause):
    done = machine.run(*command.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr


def test_an_unreachable_coordinator_is_named(machine):
    url = f"http://127.0.0.1:{free_port()}"
    done = machine.run("best", "--coordinator", url)
    assert done.returncode == 2
    assert f"cannot reach the coordinator at {url}" in done.stderr


def test_a_store_that_cannot_be_written_is_named_and_queries_still_work(machine):
    machine.home.write_text("a file is in the way")
    done = machine.run("search", "sums", "3")
    assert done.returncode == 2
    assert "cannot write the store" in done.stderr
    assert machine.run("best", "sums-duel").returncode == 0


def test_a_damaged_store_is_named_and_left_alone(machine):
    machine.home.mkdir()
    (machine.home / "store.sqlite").write_text("not a database" * 100)
    for command in (("best",), ("search", "sums", "3")):
        done = machine.run(*command)
        assert done.returncode == 2
        assert "not a database" in done.stderr
    assert (machine.home / "store.sqlite").read_text() == "not a database" * 100


def test_an_illegal_game_exits_with_1_and_names_the_cell(machine):
    done = machine.run("submit", "sums", DATA / "typed/sums_refused_wrong-cell.txt")
    assert done.returncode == 1
    assert "(1,2)" in done.stderr
    assert "419" in done.stderr


def test_best_says_when_it_knows_nothing(machine):
    done = machine.run("best", "sums", "3x170")
    assert done.returncode == 1
    assert "no record is known" in done.stderr


@pytest.mark.processes
def test_a_query_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "gridhunt", "best", "sums-duel"]
    imports = subprocess.run(command, capture_output=True, text=True, env=os.environ, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"numba", "numpy", "fastapi", "celery", "redis"}
