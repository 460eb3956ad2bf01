"""A store in which a faulty worker proved 116 on differences 3x7 and 60 on 4x4. The optima are 166 and 92."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_puzzles.referee import Problem
from tests.processes import Machine

pytestmark = [pytest.mark.processes, pytest.mark.usefixtures("small_atlas")]

DUMP = (Path(__file__).parents[1] / "data" / "refuted-proofs.sql").read_text()


def sql(machine, statement, *values):
    with closing(sqlite3.connect(machine.home / "store.sqlite")) as db, db:
        return db.execute(statement, values).fetchall()


@pytest.fixture
def spoiled(machine):
    machine.home.mkdir()
    with closing(sqlite3.connect(machine.home / "store.sqlite")) as db:
        db.executescript(DUMP)
    return machine


@pytest.fixture
def unrefuted(spoiled):
    """Before anybody had found the better game of 3x7."""
    sql(spoiled, "DELETE FROM records WHERE score = '166'")
    return spoiled


def false_manifest(machine):
    ((packed,),) = sql(machine, "SELECT manifest FROM proofs WHERE bound = '116'")
    (file := machine.folder / "false.json").write_bytes(zlib.decompress(packed))
    return file


def test_a_refuted_bound_counts_for_nothing_even_to_a_reader(spoiled):
    best = spoiled.run("best", "differences", "3x7", "--json")
    assert (json.loads(best.stdout)["score"], json.loads(best.stdout)["bound"]) == ("166", None)
    assert "the bound 116 on differences 3x7 edge was withdrawn" in best.stderr
    assert spoiled.json("best", "differences", "4x4")["status"] == "optimal"
    assert "\n4 92\n5 " in spoiled.run("export", "differences", "--format", "bfile").stdout
    assert spoiled.run("status").stdout.count("was withdrawn") == 2


def test_an_honest_proof_replaces_it_and_the_searches_that_made_it_say_so(spoiled):
    proved = spoiled.json("prove", "differences", "3x7", "--workers", "1")
    assert (proved["score"], proved["status"]) == ("166", "optimal")
    assert spoiled.json("best", "differences", "3x7")["bound"] == "166"
    false = spoiled.json("status", "xfjdd6")
    assert (false["outcome"], false["result"]["status"]) == ("bound withdrawn", "best-known")
    assert sql(spoiled, "SELECT bound FROM faults WHERE manifest IS NOT NULL ORDER BY 1") == [("116",), ("60",)]


def test_no_audit_passes_it(spoiled):
    audit = spoiled.json("audit", false_manifest(spoiled), "--sample", "0", "--workers", "1", status=1)
    assert "scores 166" in audit["reason"]


def test_a_submitted_game_withdraws_it_at_once(unrefuted):
    assert unrefuted.json("best", "differences", "3x7")["status"] == "optimal"
    order = "0,2 0,3 0,4 0,5 0,6 1,6 2,6 2,5 2,4 2,3 2,2 2,1 2,0 1,0 0,0 0,1 1,1 1,2 1,3 1,4 1,5"
    submitted = unrefuted.run("submit", "differences", "--board", "3x7", stdin=order)
    assert "the bound 116 on differences 3x7 edge was withdrawn" in submitted.stderr
    assert sql(unrefuted, "SELECT bound FROM proofs WHERE problem LIKE '%3x7%'") == []


def test_a_failed_audit_withdraws_it(unrefuted):
    assert unrefuted.run("audit", "differences", "3x7", "--all", "--workers", "1").returncode == 1
    assert unrefuted.json("best", "differences", "3x7")["bound"] is None


def test_a_stored_proof_that_fails_without_a_game_goes_with_its_tables_and_what_shares_them(machine):
    for puzzle, board in (("sums", "2x5"), ("sums-two-seeds", "2x5"), ("sums", "2x4")):
        machine.json("prove", puzzle, board, "--no-warm-start", "--workers", "1")
    tables = sql(machine, "SELECT count(*) FROM goals WHERE reuse_key IS NOT NULL")[0][0]
    ((packed,),) = sql(machine, "SELECT manifest FROM proofs WHERE problem = 'sums 2x5 king'")
    manifest = json.loads(zlib.decompress(packed))
    manifest["goals"][-1]["jobs"] *= 2
    sql(
        machine,
        "UPDATE proofs SET manifest = ? WHERE manifest = ?",
        zlib.compress(json.dumps(manifest).encode()),
        packed,
    )
    audit = machine.run("audit", "sums", "2x5", "--workers", "1")
    assert (audit.returncode, audit.stderr.count("was withdrawn")) == (1, 2)
    assert sql(machine, "SELECT problem FROM proofs") == [("sums 2x4 king",)]
    assert 0 < sql(machine, "SELECT count(*) FROM goals WHERE reuse_key IS NOT NULL")[0][0] < tables
    assert machine.json("prove", "sums", "2x5", "--workers", "1")["status"] == "optimal"


def test_a_tampered_copy_fails_without_harming_the_real_proof(machine):
    manifest = json.loads(shipped.path("proofs", Problem.parse("differences", "5x5")).read_text())
    manifest["goals"][-1]["jobs"] *= 2
    (file := machine.folder / "copy.json").write_text(json.dumps(manifest))
    assert machine.run("audit", file, "--workers", "1").returncode == 1
    assert machine.json("best", "differences", "5x5")["status"] == "optimal"


def test_importing_an_honest_proof_replaces_a_false_one(unrefuted, tmp_path):
    (folder := tmp_path / "honest").mkdir()
    honest = Machine(folder)
    honest.json("prove", "differences", "3x7", "--workers", "1")
    honest.run("export", "differences", "3x7", "--format", "proof", "--output", file := folder / "proof.json")
    assert unrefuted.json("import", file, "--workers", "1")["added"] == 1
    assert unrefuted.json("best", "differences", "3x7")["bound"] == "166"
