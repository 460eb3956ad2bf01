"""`export` and `import` as real commands, with real proofs."""

import json
from pathlib import Path

import pytest

from gridhunt_coordinator.clients.base import connect
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.web.static_site import write_site

SHAPE = "shape:[.##,####,###]"  # no shipped record covers it


@pytest.mark.processes
def test_a_proof_travels_and_counts_only_after_its_audit(machine):
    proved = machine.json("prove", "differences", SHAPE, "--workers", 1, "--no-warm-start")
    assert proved["status"] == "optimal"
    assert machine.run("export", "--all", "--output", "all.json").returncode == 0
    proof = json.loads(machine.run("export", "differences", SHAPE, "--format", "proof").stdout)
    machine.env["GRIDHUNT_HOME"] = str(machine.folder / "other")
    url = machine.serve("--workers", 1).url

    report = machine.json("import", "all.json", "--skip-proofs")  # beside the scheduler
    assert (report["skipped"], report["refused"]) == (1, 0)
    assert machine.json("best", "differences", SHAPE)["status"] == "best-known"

    # A lowered claim adds up, so only running the jobs again can expose it.
    lower = str(int(proved["score"]) - 1)
    forged = json.dumps({**proof, "score": None, "order": None}).replace(f'"{proved["score"]}"', f'"{lower}"')
    report = machine.json("import", "-", "--coordinator", url, stdin=forged, status=1)
    assert [entry["verdict"] for entry in report["entries"]] == ["refused"]
    assert machine.json("best", "differences", SHAPE)["bound"] is None

    assert machine.json("import", "all.json", "--coordinator", url)["added"] == 1
    record = json.loads(machine.run("export", "differences", SHAPE, "--format", "json", "--coordinator", url).stdout)
    assert (record["status"], record["credit"]["found_at"]) == ("optimal", proved["credit"]["found_at"])
    assert machine.json("import", "all.json")["added"] == 0


def test_a_files_name_chooses_its_format(machine):
    machine.json("submit", "sums", "-", "--board", "shape:[.#,###]", "--by", "Ann", stdin="1\n1 3 1")
    for name, start in {"a.txt": "puzzle: sums", "a.csv": ",1,\n1,3,1", "a.SVG": "<svg", "a.json": "{"}.items():
        assert machine.run("export", "sums", "shape:[.#,###]", "--output", name).returncode == 0
        assert (machine.folder / name).read_text(encoding="utf-8").startswith(start)
    assert machine.json("verify", "sums", "a.SVG")["score"] == "3"


def test_an_export_replaces_only_an_earlier_export_and_only_when_it_is_whole(machine):
    (machine.folder / "notes.txt").write_text("mine")
    assert machine.run("export", "sums", "3x3", "--output", "notes.txt").returncode == 2
    assert (machine.folder / "notes.txt").read_text() == "mine"
    for board in ("3x3", "4x4"):
        assert machine.run("export", "sums", board, "--output", "record.txt").returncode == 0
    assert machine.run("export", "sums", SHAPE, "--output", "record.txt").returncode == 1
    assert "score: 2473" in (machine.folder / "record.txt").read_text()


@pytest.mark.processes
def test_a_site_is_written_here_or_from_a_coordinator(machine, monkeypatch):
    monkeypatch.setattr("gridhunt_coordinator.results.shipped.entries", list)  # the whole atlas would take long to draw
    machine.json("submit", "sums", "-", "--board", "shape:[.#,###]", "--by", "Ann Lee", stdin="1\n1 3 1")
    here, there = LocalClient(Home(machine.home)), connect(machine.serve("--workers", 0).url)
    (problem,) = (result.problem for result in here.records("sums"))
    monkeypatch.setattr(there, "records", lambda: [there.record(problem)])
    for name, client in {"here": here, "there": there}.items():
        assert write_site(client, machine.folder / name) >= 1
        (page,) = (machine.folder / name / "sums").glob("*.html")
        assert "Ann Lee" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["export"], 2, "say what to export"),
        (["export", "sums"], 2, "give a board"),
        (["export", "sums", "3x3", "--format", "gif"], 2, "unknown format"),
        (["export", "sums", "3x3", "--format", "bfile"], 2, "leave the board out"),
        (["export", "sums", SHAPE], 1, "no record is known"),
        (["export", Path(__file__).parents[2] / "examples/stones.py", "--format", "csv"], 1, "no record is known"),
        (["export", "--all", "nz-quax", "--output", "no/such/folder"], 2, "cannot write"),
        (["export", "site"], 2, "takes a folder"),
        (["import", "missing.json"], 2, "cannot read"),
    ],
)
def test_mistakes_get_one_line(machine, arguments, status, cause):
    done = machine.run(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)
    assert cause in done.stderr
