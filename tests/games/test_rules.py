import random

import pytest

from gridhunt_families.games.family import GAMES
from gridhunt_families.games.torus import N, Z, winning_loop
from gridhunt_puzzles.boards import parse_moves
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.referee import Problem
from tests.games.twins import (
    begun_at,
    cascade_ends,
    contested_orders,
    drawn,
    plain_value,
    random_position,
    wins_unrolled,
)
from tests.reference import exact_values


def replay(game, board, moves):
    problem = Problem.parse(game, board)
    return problem.replay(problem.board.order_of(parse_moves(moves)))


def after(game, picture, moves=""):
    problem = begun_at(game, picture)
    return problem.rules.position(problem.board, problem.board.order_of(parse_moves(moves)))


def winners(game, picture):
    problem, stones = drawn(game, picture)
    return {stone for cell, stone in enumerate(stones) if stone and winning_loop(problem.board, stones, cell)}


def test_each_sums_player_scores_their_highest_number():
    assert replay("sums-duel", "3x3", "0,0 2,2 1,1 0,1 0,2 1,2 2,1 2,0 1,0").score == 36 - 16
    assert replay("sums-duel", "1x1", "0,0").score == 1


def test_the_first_differences_player_scores_the_horizontal_pairs():
    assert replay("differences-duel", "2x2", "0,0 0,1 1,1 1,0").score == (1 + 1) - (3 + 1)
    assert replay("differences-duel", "3x1", "1,0 2,0").score == -1


@pytest.mark.parametrize(("game", "most_cells"), [("sums-duel", 6), ("differences-duel", 12)])
def test_plain_minimax_on_the_referee_gives_the_small_reference_values(game, most_cells):
    small = {problem: value for problem, value in exact_values(game) if problem.board.size <= most_cells}
    assert len(small) >= 2
    assert {problem: str(plain_value(problem)) for problem in small} == small


@pytest.mark.parametrize(
    ("game", "board", "moves", "why"),
    [
        ("sums-duel", "2x2", "0,0 1,1 0,1", r"unfinished: Second can still play \(1,0\)"),
        ("differences-duel", "2x2", "0,0 1,1", "move 2: .* not a neighbour"),
        ("nz-crossway", "4x4", "0,0 0,1", "unfinished: N can still play"),
        ("nz-crossway", "4x4", "0,0 0,1 1,1 1,0", r"move 4: Z at \(1,0\) would complete a 2x2 square"),
        ("nz-quadrex", "4x4", "0,0 0,1 1,1 1,0", r"move 4: cell \(1,0\) is already filled"),
        ("nz-quadrex", "3x3", "0,0 0,1 1,0 1,1 2,0 2,1", "move 6: the game is over: N has won"),
    ],
)
def test_an_illegal_game_says_why(game, board, moves, why):
    with pytest.raises(IllegalGame, match=why):
        replay(game, board, moves)


@pytest.mark.parametrize(
    "problem",
    [
        ("differences-duel", "torus:3x3"),
        ("differences-duel", "3x3", "king"),
        ("nz-crossway", "2x5"),
        ("nz-crossway", "hex:3"),
        ("nz-crossway", "4x4", "edge"),
        ("nz-quadrex", "4x4", "king"),
    ],
)
def test_a_game_refuses_a_board_that_it_is_not_defined_on(problem):
    with pytest.raises(InputError):
        Problem.parse(*problem)


@pytest.mark.parametrize("rules", GAMES, ids=lambda rules: rules.name)
def test_a_problem_is_rebuilt_from_its_board(rules):
    problem = Problem.parse(rules.name, "3x4")
    assert Problem.parse(rules.name, problem.board.spec, problem.board.neighbours) == problem


@pytest.mark.parametrize(
    ("game", "picture", "expected"),
    [
        ("nz-quadrex", "NZ./NZ./NZ.", {N}),
        ("nz-quadrex", "NNN/ZZZ/...", {Z}),
        ("nz-quadrex", "N../.N./..N", set()),
        ("nz-crossway", "N../.N./..N", {N}),
        ("nz-crossway", "Z../.Z./..Z", set()),
        ("nz-crossway", "..Z/.Z./Z..", {Z}),
        ("nz-quadrex", "ZZZ/Z../Z..", {Z}),
        ("nz-crossway", "N..N../.N..N./..N..N", {N}),  # twice down for once across
        ("nz-crossway", "..N..N/.N..N./N..N..", set()),
        ("nz-quadrex", "NNN./N.N./NNN./....", set()),  # a ring that does not wind
    ],
)
def test_a_loop_wins_only_in_its_owners_direction(game, picture, expected):
    assert winners(game, picture) == expected


@pytest.mark.parametrize("game", ["nz-crossway", "nz-quadrex"])
def test_winding_agrees_with_the_unrolled_torus(game):
    rng, wins = random.Random(1), 0
    for _ in range(300):
        board = Problem.parse(game, f"{rng.randint(3, 6)}x{rng.randint(3, 6)}").board
        stone, density = rng.choice([N, Z]), 0.4 if game == "nz-crossway" else 0.6
        stones = [stone if cell == 0 or rng.random() < density else None for cell in range(board.size)]
        loop = winning_loop(board, stones, 0)
        assert bool(loop) == wins_unrolled(board, stones, 0)
        if loop:
            wins += 1
            assert wins_unrolled(board, [stone if cell in loop else None for cell in range(board.size)], loop[0])
    assert 50 < wins < 250


def test_taylors_first_example_is_won_at_once():
    position = after("nz-quadrex", ".N.Z/Z.N./Z.NZ/Z.N.", "0,2")
    assert (position.mover, position.lead) == (None, 1)


def test_taylors_second_example_has_a_useless_loop_and_a_forced_win():
    picture = "ZZNNZ/.ZZNN/..ZZN/N..Z./.NNZZ"
    problem = begun_at("nz-quadrex", picture)
    rules = problem.rules
    assert winners("nz-quadrex", picture) == set()
    assert winners("nz-quadrex", picture.replace("N", ".").replace("Z", "N")) == {N}
    assert all(next_one.lead < 1 for next_one in rules.successors(problem.board, rules.position(problem.board, ())))
    assert plain_value(problem) == 1


def test_a_full_board_without_a_loop_is_a_draw():
    picture = "NZZZZ/NZNZN/ZNNNN/ZNZNZ/NNNNZ"
    position = after("nz-quadrex", picture)
    assert winners("nz-quadrex", picture) == set()
    assert (position.mover, GAMES[-1].score_text(position.lead)) == (None, "draw")


def test_a_player_without_a_legal_move_passes():
    position = after("nz-crossway", "NZN/Z.N/NNN")
    assert (position.passed, position.mover, position.moves) == (0, 1, (4,))


def test_two_passes_end_the_game():
    assert after("nz-crossway", "NZZ/Z.N/NNZ").mover is None


def outcomes_checked_against_the_twin(problem, position, cell):
    placed = [*position.values[:cell], (N, Z)[position.mover], *position.values[cell + 1 :]]
    outcomes = list(problem.rules.outcomes(problem.board, position, (cell,)))
    assert {outcome.values for outcome in outcomes} == cascade_ends(problem.board, placed)
    return outcomes


def test_fills_cascade_and_can_hand_the_opponent_the_win():
    rng, cascades, gifts = random.Random(2), 0, 0
    for _ in range(100):
        problem = Problem.parse("nz-quadrex", rng.choice(["3x3", "3x4", "4x4", "5x5"]))
        position = random_position(problem, rng, empty=problem.board.size // 2)
        for cell in position.moves:
            outcome = outcomes_checked_against_the_twin(problem, position, cell)[0]
            cascades += position.values.count(None) - outcome.values.count(None) > 2
            gifts += outcome.scores[1 - position.mover]
    assert cascades > 10
    assert gifts > 0


def test_naming_fills_reaches_exactly_what_some_order_of_fills_does():
    problem, orders = contested_orders()
    for order in orders[::3]:
        outcomes = outcomes_checked_against_the_twin(
            problem, problem.rules.position(problem.board, order[:-1]), order[-1]
        )
        assert len(outcomes) == 6
        assert [problem.play(outcome.order) for outcome in outcomes] == [list(outcome.values) for outcome in outcomes]
