"""Quax's links and Swapway's swaps."""

import random
from itertools import combinations

import pytest

from gridhunt_families.games.torus import N, Z
from gridhunt_puzzles.boards import parse_moves
from gridhunt_puzzles.drawing import game_svg, game_text
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Problem
from tests.games.twins import wins_unrolled

CROSSED = "0,0 0,1 1,1 1,0"


def after(game, board, moves):
    problem = Problem.parse(game, board)
    problem.play(order := problem.board.order_of(parse_moves(moves)))
    return problem.rules.position(problem.board, order)


def test_a_link_is_a_turn_and_can_close_a_loop():
    position = after("nz-quax", "4x4", f"{CROSSED} 1,1 0,0")
    assert (position.links, position.mover, position.pairs) == (((0, 5),), 1, ())
    won = after("nz-quax", "3x3", "0,0 0,1 1,1 0,2 2,2 1,2 0,0 1,1 0,1 1,2 1,1 2,2 2,0 2,2 0,0")
    assert (won.mover, won.lead, won.loop) == (None, 1, (0, 4, 8))


def test_a_swap_is_optional_and_is_followed_by_the_same_players_stone():
    crossed = after("nz-swapway", "4x4", CROSSED)
    assert (crossed.mover, crossed.pairs) == (0, ((0, 1), (0, 4), (1, 5), (4, 5)))
    swapped = after("nz-swapway", "4x4", f"{CROSSED} 0,1 0,0")
    assert (swapped.mover, swapped.pairs, swapped.values[:6]) == (0, (), (Z, N, None, None, Z, N))
    assert after("nz-swapway", "4x4", f"{CROSSED} 3,3").pairs == ()


@pytest.mark.parametrize(
    ("game", "moves", "why"),
    [
        ("nz-quax", f"{CROSSED} 0,0 1,1 0,1 1,0", r"move 7: cell \(0,1\) is already filled"),
        ("nz-quax", f"{CROSSED} 3,1 1,2 0,0 1,1 0,1 1,0", r"move 10: \(0,1\) and \(1,0\) cannot be linked"),
        ("nz-quax", f"{CROSSED} 3,1 1,2 0,0 1,1 2,2 0,0 1,1", r"move 11: \(0,0\) and \(1,1\) cannot be linked"),
        ("nz-quax", f"{CROSSED} 0,0 0,1", "move 6: .* cannot be linked"),
        ("nz-quax", f"{CROSSED} 0,0 0,0", "move 6: .* cannot be linked"),
        ("nz-swapway", f"{CROSSED} 0,0 1,1", "move 6: .* not side by side"),
        ("nz-swapway", f"{CROSSED} 3,3 0,0", r"move 6: cell \(0,0\) is already filled"),
        ("nz-swapway", f"{CROSSED} 0,0 0,1 0,0", r"move 7: cell \(0,0\) is already filled"),
    ],
)
def test_an_illegal_pair_says_why(game, moves, why):
    with pytest.raises(IllegalGame, match=why):
        after(game, "4x4", moves)


def plain_pairs(game, board, position):
    """By the words of the rules, one square at a time."""
    stones, found = position.values, set()
    for r, c in board.cells:
        a, b, c, d = (board.index[(r + i) % board.rows, (c + j) % board.columns] for i in (0, 1) for j in (0, 1))
        diagonals = {tuple(sorted(cells)) for cells in ((a, d), (b, c))}
        if game == "nz-quax" and not diagonals & set(position.links):
            found |= {cells for cells in diagonals if stones[cells[0]] == stones[cells[1]] == (N, Z)[position.mover]}
        crossed = [stones[a], stones[b], stones[c], stones[d]] in ([N, Z, Z, N], [Z, N, N, Z])
        just_placed = position.order[-1] in (a, b, c, d) and position.order.count(position.order[-1]) == 1
        if game == "nz-swapway" and crossed and just_placed and None in stones:
            found |= set(combinations(sorted((a, b, c, d)), 2)) - diagonals
    return found


@pytest.mark.parametrize("game", ["nz-quax", "nz-swapway"])
def test_random_games_follow_the_plain_rules_and_read_back(game):
    rng, pairs, leads = random.Random(1), 0, set()
    for _ in range(40):
        problem = Problem.parse(game, f"{rng.randint(3, 5)}x{rng.randint(3, 5)}")
        rules, board = problem.rules, problem.board
        position = rules.position(board, ())
        while position.mover is not None:
            turn = rng.choice(position.turns)
            pairs += len(turn) == 2
            position = rules.after(board, position, turn[:: rng.choice((1, -1))])
            assert position.mover is None or set(position.pairs) == plain_pairs(game, board, position)
        stones = position.values
        won = {
            stone for cell, stone in enumerate(stones) if stone and wins_unrolled(board, stones, cell, position.links)
        }
        assert won == {1: {N}, 0: set(), -1: {Z}}[position.lead]
        assert rules.position(board, position.order) == position
        played = problem.replay(position.order)
        assert read_game(game, game_text(played)) == read_game(game, game_svg(played)) == played
        assert game_svg(played).count('class="gh-step"') == 2 * len(position.links)
        leads.add(position.lead)
    assert pairs > 20
    assert {-1, 1} <= leads
