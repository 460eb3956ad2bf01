"""Quet's questions, against plain enumeration."""

import pytest

from gridhunt_puzzles.referee import Problem
from scripts.quet import report
from tests.paths.plain import every_game


@pytest.mark.processes
def test_the_report_on_4x4_agrees_with_every_game():
    products = Problem.parse("differences-product", "4x4")
    scores = {
        (game.score, products.replay(game.order).score) for game in every_game(Problem.parse("differences", "4x4"))
    }
    best_sum, best_product = map(max, zip(*scores, strict=True))
    text = report(4)
    assert f"best sum {best_sum} " in text
    assert f"best product {best_product} " in text
    assert ("This has the best sum" in text) == any(total == best_sum and p < best_product for total, p in scores)
    assert ("both (paths: 0)" in text) == ((best_sum, best_product) not in scores)
