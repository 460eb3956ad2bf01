"""The checker's own formula against plain enumeration, and its check of a refutation."""

import random

import pytest

import gridhunt
from gridhunt_checker.errors import Refuted
from gridhunt_families.sums.min_proof.refutation import refutation_for
from gridhunt_puzzles.referee import Problem
from tests.checker.claims import claim_of, shipped_manifest
from tests.reference import all_games, random_graph

pytestmark = pytest.mark.processes


def certified(manifest):
    problem = Problem.parse(manifest["puzzle"], manifest["board"], manifest["neighbours"])
    game = problem.replay(problem.board.order_of(manifest["order"]))
    return manifest | refutation_for(game, manifest["bound"], manifest)


@pytest.mark.parametrize("puzzle", ["sums-min", "sums-min-connected"])
def test_the_optimum_is_confirmed_and_nothing_higher_has_a_refutation(check, puzzle):
    rng = random.Random(3)
    for _ in range(15):
        problem = Problem.parse(puzzle, random_graph(rng, rng.randint(4, 6), rng.randint(2, 10)))
        best = min(all_games(problem), key=lambda game: game.score)
        manifest = {"puzzle": puzzle, "board": problem.board.spec, "neighbours": None, "proof_version": "", "goals": []}
        manifest |= {"score": str(best.score), "order": best.moves}
        stages = check(certified(manifest | {"bound": str(best.score)}))
        assert list(stages) == ["refutation"] * (best.score > 1)
        with pytest.raises(Refuted, match="can be filled"):
            certified(manifest | {"bound": str(best.score + 1)})


def test_a_false_claim_or_certificate_is_refuted(check):
    manifest = certified(shipped_manifest("sums-min", "4x4"))
    assert check(manifest)["refutation"].states > 10
    refutation = manifest["refutation"]
    for change in [{"drup": []}, {"drup": ["0"]}, {"drup": ["2 0", "-2 0", "0"]}, {"cells": [*range(12)]},
                   {"cells": [*range(17)]}, {"loops": [[0, 1, 2]]}, {"loops": [[]]}]:  # fmt: skip
        with pytest.raises(Refuted):
            check(manifest | {"refutation": refutation | change})
    with pytest.raises(Refuted, match="the certificate refutes every game within 13"):
        check(manifest | claim_of(Problem.parse("sums-min", "4x4"), 14))


def test_a_bundle_confirms_a_bound_from_a_smaller_board_of_the_other_form(make_check, tmp_path):
    gridhunt.export("sums-min-connected", "hex:6", format="bundle", output=tmp_path / "bundle")
    assert make_check(tmp_path / "bundle")[-1] == "CONFIRMED"
