"""The shipped games and proofs. `make check-results` reruns the proofs' jobs too."""

import itertools
import json
from pathlib import Path

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming
from gridhunt_puzzles.referee import RULES, Problem
from scripts import atlas
from tests.reference import exact_values

ENTRIES = shipped.entries()
PROVED = [entry for entry in ENTRIES if entry.bound is not None]
SOLITAIRES = [name for name, rules in RULES.items() if rules.has_records]


def record(*naming):
    return LocalClient(Home.find()).record(Problem.parse(*naming))


def test_every_shipped_game_replays_to_its_score_and_names_its_command():
    for entry in ENTRIES:
        assert entry.problem.rules.score_text(entry.game.score) == entry.score, entry.problem
        assert entry.credit.origin.startswith("gridhunt "), entry.problem
        assert shipped.entry(entry.problem) == entry


@pytest.mark.parametrize("entry", PROVED, ids=lambda entry: str(entry.problem))
def test_a_shipped_bound_follows_from_its_manifest(entry):
    data = shipped.path("proofs", entry.problem).read_bytes()
    manifest = Manifest.read(data)
    manifest.check()
    assert (manifest.problem, manifest.bound, manifest.proof_version) == (
        entry.problem,
        int(entry.bound),
        entry.proof_version,
    )
    assert not entry.problem.better(entry.game.score, int(entry.bound))
    assert len(data) < 2**20


@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_the_atlas_covers_squares_to_16_and_hexagons_to_6(puzzle):
    first = 2 if puzzle == "sums-two-seeds" else 1
    wanted = {*(f"{n}x{n}" for n in range(first, 17)), *(f"hex:{n}" for n in range(first, 7))}
    wanted |= {*(f"{n}x{n}" for n in range(17, 25)), "32x32", "hex:7"} if puzzle == "sums" else set()
    assert not [board for board in wanted if shipped.entry(Problem.parse(puzzle, board)) is None]


@pytest.mark.parametrize("puzzle", ["sums", "differences"])
def test_every_rectangle_to_8x8_is_proved_and_shipped_once(puzzle):
    for m, n in itertools.combinations(range(1, 9), 2):
        assert record(puzzle, f"{n}x{m}").status == "optimal"
        assert shipped.entry(Problem.parse(puzzle, f"{n}x{m}")) is None


def test_every_sums_rectangle_to_12x12_is_shipped_and_no_worse_than_one_inside_it():
    known = {(m, n): record("sums", f"{m}x{n}") for m in range(1, 13) for n in range(1, 13)}
    for (m, n), result in known.items():
        assert n == 1 or int(result.score) >= int(known[m, n - 1].score)
        assert result.status == "optimal" or min(m, n) > 5


def test_the_atlas_agrees_with_the_reference_values():
    compared = [(shipped.entry(problem), score) for problem, score in exact_values(*RULES) if shipped.entry(problem)]
    assert len(compared) > 40
    assert all(entry.score == score for entry, score in compared)


def test_every_published_score_is_matched_or_beaten():
    for item in json.loads((shipped.DATA / "published.json").read_text()):
        result = record(item["puzzle"], item["board"], item["neighbours"])
        assert int(result.score) >= int(item["score"]) == int(result.published.score)


@pytest.mark.processes
def test_a_fresh_install_knows_and_can_audit_the_8x8_optimum(machine):
    result = machine.json("best", "sums", "8x8")
    assert (result["score"], result["status"]) == ("641588664990199", "optimal")
    assert result["published"]["score"] == "639561837115046"
    assert machine.json("audit", "sums", "8x8", "--sample", "0", "--workers", "1")["passed"]


@pytest.mark.processes
def test_the_proof_of_a_game_that_is_only_shipped_is_shipped(monkeypatch, no_atlas):
    problem = Problem.parse("sums", "3x3")
    (entry,) = (each for each in ENTRIES if each.problem == problem)
    monkeypatch.setenv("GRIDHUNT_DATA", str(shipped.DATA))
    (file := shipped.path("atlas", problem)).parent.mkdir(parents=True)
    file.write_text(entry.model_copy(update={"bound": None, "proof_version": None}).model_dump_json())
    atlas._run("gridhunt prove sums 3x3", str(Home.find().folder))
    atlas.main("ship")
    assert shipped.entry(problem).bound == "57"
    assert Manifest.read(shipped.path("proofs", problem).read_bytes()).problem == problem


@pytest.mark.processes
def test_a_weak_entry_is_improved_and_then_stands(monkeypatch, no_atlas):
    monkeypatch.setenv("GRIDHUNT_DATA", str(shipped.DATA))
    monkeypatch.setattr(atlas, "_IMPROVING_SECONDS", 0.5)
    problem = Problem.parse("sums", "3x3")
    game = problem.replay(range(9))
    weak = shipped.AtlasEntry(**naming(problem), score=str(game.score), credit={}, order=game.moves)
    (file := shipped.path("atlas", problem)).parent.mkdir(parents=True)
    file.write_text(weak.model_dump_json())
    for beaten in (True, False):
        assert atlas.improve(shipped.entry(problem)) == beaten
        assert shipped.AtlasEntry.model_validate_json(file.read_text()).score == "57"


def test_a_long_proof_that_a_release_exported_unfinished_can_be_taken_up(machine):
    assert machine.run("import", Path(__file__).parent / "data/sums-10x10-unfinished.json", "--trust").returncode == 0
    (search,) = machine.json("status")["searches"]
    assert (search["board"], search["resumable"], search["jobs"]["waiting"] > 0) == ("10x10", True, True)
    assert search["jobs"]["done"] > 400
