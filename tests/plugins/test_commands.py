"""Plug-ins as their users meet them, in real processes."""

import os
import subprocess
import sys
import urllib.request

import pytest

from tests.plugins.installing import EXAMPLE, WORKING, install
from tests.processes import wait_until

pytestmark = pytest.mark.processes


def with_plugins(machine, entries=WORKING):
    return {**machine.env, "PYTHONPATH": os.pathsep.join(install(machine.folder / "site", entries))}


def test_the_example_installs_with_pip_and_its_store_outlives_it(machine):
    assert sum(len(file.read_text().splitlines()) for file in EXAMPLE.iterdir() if file.is_file()) < 60
    site, bare = machine.folder / "site", machine.env
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True)
    machine.env = having = {**bare, "PYTHONPATH": str(site)}
    assert machine.json("prove", "grundy", "3x3", "--neighbours", "edge", "--workers", 1)["status"] == "optimal"
    assert machine.run("audit", "grundy", "3x3", "--neighbours", "edge", "--workers", 1).returncode == 0
    assert machine.json("submit", "grundy", "-", stdin="1 2\n4 3")["score"] == "4"
    before = machine.json("best", "grundy")

    machine.env = bare
    listing = machine.run_process("best")
    assert listing.returncode == 0 and "grundy" not in listing.stdout and "keeps records of 'grundy'" in listing.stderr
    assert "install its plug-in" in machine.run("best", "grundy", "2x2").stderr
    assert machine.json("submit", "sums", "-", stdin="1 2 1")["score"] == "2"
    assert machine.run("status").returncode == 0

    machine.env = having
    assert machine.json("best", "grundy") == before and len(before) == 2


def test_in_a_cluster_only_a_worker_with_the_plugin_gets_its_jobs(machine):
    url, bare = machine.redis().url, machine.env
    machine.env = having = with_plugins(machine)
    serve = machine.serve("--redis", url)
    lacking = machine.start("worker", "--redis", url, "--workers", 1, env=bare)
    proving = machine.start("prove", "debt", "2x3", "--coordinator", serve.url)
    wait_until(lambda: "lacks a plug-in" in lacking.log.read_text())
    assert proving.poll() is None
    machine.start("worker", "--redis", url, "--workers", 1, env=having)
    assert proving.wait() == 0 and "optimal" in proving.log.read_text()
    assert machine.json("solve", "kayles", "1x4", "--coordinator", serve.url)["score"] == "-1"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    shown = {
        "/records": "&lt;b&gt;total",
        "/records/debt/2x3": "proved optimal",
        "/records/kayles/1x4": "may not touch",
    }
    for path, text in shown.items():
        page = direct.open(serve.url + path).read().decode()
        assert "<b>total" not in page and text in page


def test_a_broken_plugin_gives_one_line_and_spoils_nothing_else(machine):
    (machine.folder / "exiting.py").write_text("raise SystemExit('no licence\\nfor this')")
    machine.env = with_plugins(machine, {"exiting": "exiting:Puzzle", **WORKING})
    refused, listing = machine.run("search", "exiting", "3x3"), machine.run("best")
    line = "gridhunt: the plug-in 'exiting' (exiting:Puzzle) cannot be loaded: SystemExit: no licence for this"
    assert (refused.returncode, refused.stderr) == (2, f"{line} (exiting.py, line 1)\n")
    assert (listing.returncode, listing.stderr) == (0, refused.stderr)


def test_play(machine):
    machine.env = with_plugins(machine)
    alone = machine.run("play", "grundy", "1x3", "--against", "engine", "--think", "0.1s", stdin="0,0\n0,2\n0,1\n")
    assert "Player: 2; The engine: 2" in alone.stdout
    assert "The engine wins" in machine.run("play", "kayles", "1x3", "--second").stdout
