"""The layout search, against plain enumeration of the walks of a 2x2 block, and against the referee."""

import itertools
import json
import math

import numpy as np
import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_kernels.sums.layout import weights
from gridhunt_kernels.sums.layout.layouts import UNKNOWN, break_ties, game_of, image, layout_of
from gridhunt_kernels.sums.layout.pieces import BLOCK, FINISH, NUMBERS, START, STEPS, Piece
from gridhunt_kernels.sums.layout.solver import MAX_WIDTH, Refiller
from gridhunt_plans.protocol import SearchArgs, Task
from gridhunt_plans.registry import solver_for
from gridhunt_puzzles.referee import Problem
from scripts import fit_layout_forecast
from scripts.fit_layout_weights import runs, samples
from tests.inline import run_job


def refiller(one_seed, fitted=None):
    table = weights.tabulate(fitted) if fitted else weights.shipped_weights()
    return Refiller(table, weights.shipped_forecast(), one_seed, np.random.default_rng(0))


def cells_of(order, columns):
    return tuple(divmod(int(cell), columns) for cell in order)


def read(game):
    search = solver_for("sums.layout", Task(game.problem, SearchArgs(seed=0, effort=0)))
    search.step(None)
    with pytest.raises(StopIteration) as end:
        next(search._read(cells_of(game.order, game.problem.board.columns)))
    return end.value.value


def best_game(problem, effort, seed=0, **args):
    outcome = run_job("sums.layout", Task(problem, SearchArgs(seed=seed, effort=effort, **args)))
    return problem.replay(outcome.games[-1])


def walks(rows, columns, places, ways, covered):
    """Every way to go on until the board is full. A step adds two new cells, or three if it is diagonal."""
    if len(covered) == rows * columns:
        yield places, ways
    for way, (down, across) in enumerate(STEPS):
        row, column = places[-1][0] + down, places[-1][1] + across
        if 0 <= row < rows - 1 and 0 <= column < columns - 1 and not (ways and 2 < (way - ways[-1]) % 8 < 6):
            fresh = {(row + r, column + c) for r, c in BLOCK} - covered
            if len(fresh) == 2 + way % 2:
                yield from walks(rows, columns, [*places, (row, column)], [*ways, way], covered | fresh)


def every_layout(rows, columns):
    for places, ways in walks(rows, columns, [(0, 0)], [], set(BLOCK)):
        layout = np.zeros((rows - 1, columns - 1), np.uint8)
        for index, place in enumerate(places):
            links = {way ^ 4 for way in ways[max(index - 1, 0) : index]} | set(ways[index : index + 1])
            layout[place] = NUMBERS[Piece(BLOCK, frozenset(links), {0: START, len(ways): FINISH}.get(index, 0))]
        yield layout


@pytest.mark.parametrize(("rows", "columns"), [(6, 6), (5, 8), (7, 6)])
def test_a_wide_scan_finds_the_layout_of_greatest_weight(rows, columns):
    named, rng = [runs(layout) for layout in every_layout(rows, columns)], np.random.default_rng(rows)
    blank = np.full((rows - 1, columns - 1), UNKNOWN, np.uint8)
    assert len(named) > 10
    for _ in range(3):
        fitted = {name: rng.normal() / 200 for name in sorted({name for each in named for name in each})}
        found = refiller(True, fitted).refill(blank, blank == UNKNOWN, MAX_WIDTH)
        best = max(sum(map(fitted.get, each)) for each in named)
        assert sum(map(fitted.get, runs(found))) == pytest.approx(best, abs=1e-5)


def test_the_weights_predict_the_referees_score_in_every_image():
    fitted, errors = json.loads(weights.WEIGHTS_FILE.read_text()), []
    for index, sample in enumerate(samples(40)):
        layout = image(sample, index % 8)
        order, score = game_of(layout)
        game = Problem.parse("sums", f"{layout.shape[0] + 1}x{layout.shape[1] + 1}").replay(order.tolist())
        assert game.score == pytest.approx(score, rel=1e-6)
        errors.append(sum(map(fitted.get, runs(layout))) + weights.GROWTH * len(order) - math.log(game.score))
    assert len(errors) > 30
    assert np.median(np.abs(errors)) < 0.01


def mean_growth(table):
    """Of narrow scans of whole boards. One that finds no layout counts as a poor one."""
    scans, found = Refiller(weights.shipped_weights(), table, False, np.random.default_rng(0)), []
    for shape in itertools.product(range(11, 16), range(9, 12)):
        layout = scans.refill(np.full(shape, UNKNOWN, np.uint8), np.ones(shape, np.bool_), 200)
        found.append(0.535 if layout is None else math.log(game_of(layout)[1]) / np.prod(np.add(shape, 1)))
    return np.mean(found)


def test_the_forecast_helps_a_narrow_scan_and_so_does_one_that_is_fitted_briefly():
    terms, rng = np.zeros(weights.SHAPE), np.random.default_rng(1)
    blind = Refiller(weights.shipped_weights(), fit_layout_forecast.tabulate(terms), False, rng)
    fitted = fit_layout_forecast.fit(blind, list(fit_layout_forecast.examples(blind, 30, 9, rng)), terms, 2)
    without = mean_growth(fit_layout_forecast.tabulate(terms))
    assert without + 0.001 < mean_growth(fit_layout_forecast.tabulate(fitted)) < mean_growth(weights.shipped_forecast())


def test_ties_are_broken_as_well_as_by_trying_every_way():
    problem = Problem.parse("sums", "4x6")
    order = [0, 6, 1, 7, 2, 8, 3, 9, 4, 5, 10, 11, 16, 17, 23, 22, 15, 21, 14, 20, 13, 19, 12, 18]
    tied = np.isin(range(24), [0, 2, 4, 6, 9, 11, 14, 16, 18, 20])
    scores = []
    for swaps in itertools.product(*([(), (position,)] for position in np.flatnonzero(tied))):
        trial = list(order)
        for position in itertools.chain(*swaps):
            trial[position : position + 2] = trial[position + 1], trial[position]
        scores.append(problem.replay(trial).score)
    chosen = np.array(order, np.int32)
    neighbours = np.array([[*near, *[24] * (8 - len(near))] for near in problem.board.adjacency], np.int32)
    assert break_ties(neighbours, chosen, tied) == problem.replay(chosen.tolist()).score
    assert problem.replay(chosen.tolist()).score == pytest.approx(max(scores), rel=1e-3)
    assert min(scores) < 0.9 * max(scores)


def test_a_refill_changes_only_the_free_places():
    layout = read(shipped.entry(Problem.parse("sums", "12x12")).game)
    for free in (np.indices(layout.shape)[axis] < 7 for axis in (0, 1)):
        found = refiller(False).refill(layout, free, 1000, aversion=0.02)
        assert (found == layout)[~free].all()
        assert (found != layout).any()


@pytest.mark.parametrize("board", ["9x9", "12x12", "13x13"])
def test_a_games_layout_gives_the_game_back(board):
    game = shipped.entry(Problem.parse("sums", board)).game
    assert game_of(read(game))[1] == pytest.approx(game.score, 2e-3)


def test_a_few_short_jobs_reach_the_proved_optimum_of_9x9():
    problem = Problem.parse("sums", "9x9")
    assert 7545244478389882878 in (best_game(problem, 0.1, seed).score for seed in range(8))


@pytest.mark.parametrize("puzzle", ["sums-two-seeds", "sums-one-seed"])
@pytest.mark.parametrize("board", ["6x11", "13x7", "7x146", "31x33"])
def test_the_first_step_of_a_long_job_has_a_good_game_on_any_rectangle(puzzle, board):
    problem = Problem.parse(puzzle, board)
    outcome = run_job("sums.layout", Task(problem, SearchArgs(seed=1, effort=60)), max_steps=1)
    assert math.log(problem.replay(outcome.games[-1]).score) > 0.52 * problem.board.size - 0.5


def test_the_seed_decides_the_game_and_a_start_with_no_layout_is_improved():
    problem = Problem.parse("sums", "22x23")
    first, again, other = (best_game(problem, 0.03, seed, start=tuple(range(506))) for seed in (1, 1, 2))
    assert first.order == again.order != other.order
    assert math.log(first.score) > 0.53 * 506


@pytest.mark.parametrize(("puzzle", "board"), [("sums-one-seed", "12x12"), ("sums", "15x12"), ("sums", "10x12")])
def test_a_record_of_another_form_or_board_is_a_start(puzzle, board):
    """Most of the game stays as it was, up to symmetry, which chance would not give."""
    known, problem = shipped.entry(Problem.parse("sums", "12x12")).game, Problem.parse(puzzle, board)
    before, kept = layout_of(cells_of(known.order, 12)), []
    for seed in range(6):
        game = best_game(problem, 1e-6, seed, mates=[cells_of(known.order, 12)])
        after = layout_of(cells_of(game.order, problem.board.columns))
        kept.append(max((image(before, a)[:3] == image(after, b)[:3]).mean() for a in range(8) for b in (0, 2, 4, 6)))
    assert max(kept) == 1


@pytest.mark.parametrize("board", ["6x170", "9x9"])
def test_a_mate_of_any_shape_is_resized(board):
    problem, largest = Problem.parse("sums", board), shipped.entry(Problem.parse("sums", "32x32")).game
    game = best_game(problem, 1e-6, mates=[cells_of(range(10), 5), cells_of(largest.order, 32)])
    assert math.log(game.score) > 0.52 * problem.board.size
