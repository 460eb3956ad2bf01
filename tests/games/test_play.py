import io
import random
from contextlib import redirect_stdout
from unittest.mock import patch

import pytest

from gridhunt.play.engine import Engine
from gridhunt.play.sessions import ENGINE, Round, Session
from gridhunt.play.terminal import Abandoned
from gridhunt_puzzles.game_rules import FIRST
from gridhunt_puzzles.referee import Problem
from tests.games.twins import CONTESTED, contested_orders, plain_value, random_position

ANN, BOB = "Ann", "Bob"


def engine(seconds=0.0):
    return Engine(seconds, random.Random(1))


def screen_of(play, typed):
    """What the screen shows when these words are typed, one a line, where a dash is an empty line."""
    keyboard = io.TextIOWrapper(io.BytesIO("".join(f"{word.strip('-')}\n" for word in typed.split()).encode()))
    with patch("sys.stdin", keyboard), redirect_stdout(io.StringIO()) as screen:
        try:
            play()
        except Abandoned as why:
            screen.write(str(why))
    return screen.getvalue()


def transcript(form, game, board, typed, players, pie=False):
    return screen_of(lambda: form(Session(Problem.parse(game, board), engine(), pie=pie), players), typed)


def two_people(game, board, typed, pie=False):
    return transcript(Session.game, game, board, typed, (ANN, BOB), pie)


def test_a_winning_loop_is_marked():
    shown = two_people("nz-quadrex", "3x3", "0,0 0,1 1,0 1,1 2,0")
    assert "0 |[N] Z  .\n1 |[N] Z  .\n2 |[N] .  .\n" in shown
    assert shown.endswith("Ann wins as N.\n")


@pytest.mark.parametrize(
    ("game", "typed", "why"),
    [
        ("sums-duel", "0,0 0,0", "cell (0,0) is already filled"),
        ("sums-duel", "0,0 7,7", "cell (7,7) is not on the board 4x4"),
        ("sums-duel", "0,0 [bold]x", "'[bold]x' is not a move"),
        ("differences-duel", "0,0 2,2", "cell (2,2) is not a neighbour of (0,0)"),
        ("nz-crossway", "0,0 0,1 1,1 1,0", "Z at (1,0) would complete a 2x2 square"),
    ],
)
def test_an_illegal_move_says_why_and_the_same_player_is_asked_again(game, typed, why):
    _, after = two_people(game, "4x4", typed).split(f"Illegal move: {why}")
    assert after.splitlines()[1].startswith("Bob")


def test_undo_takes_back_one_move_between_people():
    shown = two_people("sums-duel", "2x2", "undo 0,0 0,1 undo 1,1 quit")
    assert "There is no move to undo." in shown
    assert shown.endswith("Moves: 0,0 1,1\nGame abandoned.")


def test_undo_takes_back_the_engines_reply_too():
    shown = transcript(Session.game, "sums-duel", "2x3", "0,0 undo 1,1", (ANN, ENGINE))
    moves = shown.split("Moves: ")[-1].splitlines()[0].split()
    assert (moves[0], len(moves)) == ("1,1", 2)


def test_a_match_adds_two_rounds_with_the_other_player_starting_the_second():
    shown = transcript(Session.match, "sums-duel", "1x3", "0,0 0,2 0,1  0,0 0,1 0,2", (ANN, BOB))
    assert "Round 2 of 2: Bob starts." in shown
    assert shown.endswith("Match totals. Ann: 3; Bob: 2.\nAnn wins the match.\n")


@pytest.mark.parametrize(("side", "winner"), [("n", "Bob"), ("Z", "Ann")])
def test_after_the_pie_the_other_player_picks_a_side(side, winner):
    shown = two_people("nz-quadrex", "3x3", f"0,0 0,1 1,0 maybe {side} 1,1 2,0", pie=True)
    assert "Type N or Z." in shown
    assert shown.endswith(f"{winner} wins as N.\n")


@pytest.mark.parametrize("opening", ["0,0 1,1 1,0", "0,0 2,0 0,1"])
def test_the_engine_picks_the_winning_side_of_a_pie(opening):
    problem = Problem.parse("nz-quadrex", "3x3")
    value = plain_value(problem, [3 * int(move[0]) + int(move[2]) for move in opening.split()])
    shown = transcript(Session.game, "nz-quadrex", "3x3", opening, (ANN, ENGINE), True)
    assert f"The engine takes {problem.rules.score_text(value)}." in shown


def test_the_engine_offers_a_pie():
    shown = transcript(Session.game, "nz-crossway", "4x4", "z", (ENGINE, ANN), True)
    assert len(shown.split("Moves: ")[-1].splitlines()[0].split()) == 3
    assert "Ann (Z)>" in shown


def test_the_mover_is_asked_when_the_order_of_fills_matters():
    problem, _ = contested_orders()
    order = tuple(problem.board.index[int(move[0]), int(move[2])] for move in CONTESTED.split())
    fill = problem.rules.position(problem.board, order).contested[0]
    game = Round(problem, engine(), [ANN, BOB], order[:-1])
    typed = f"{CONTESTED.split()[-1]} 2,2 {problem.board.moves_text([fill])} -"
    assert "cell (2,2) is not one of them" in screen_of(lambda: game.play(len(order)), typed)
    assert game.order == (*order, fill)


@pytest.mark.parametrize(("puzzle", "winner"), [("sums", "Ann"), ("sums-min", "Bob")])
def test_two_solitaire_scores_are_compared(puzzle, winner):
    shown = transcript(Session.solitaires, puzzle, "1x3", "0,0 0,2 0,1  0,0 0,1 0,2", (ANN, BOB))
    assert "Ann: 2; Bob: 1." in shown
    assert shown.endswith(f"{winner} wins.\n")


@pytest.mark.parametrize(("game", "board"), [("sums-duel", "3x3"), ("differences-duel", "4x4"), ("nz-quadrex", "4x4")])
def test_the_engine_keeps_the_value_of_a_position_that_it_can_solve(game, board):
    problem, rng = Problem.parse(game, board), random.Random(2)
    positions = [random_position(problem, rng, problem.board.size - 3 if "diff" in game else 6) for _ in range(6)]
    for position in (position for position in positions if position.mover is not None):
        advice, value = engine().advise(problem, position.order), plain_value(problem, position.order)
        assert advice.value == value == plain_value(problem, (*position.order, *advice.turn))


@pytest.mark.parametrize("game", ["nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"])
def test_the_engine_beats_random_play_on_a_board_that_it_cannot_solve(game):
    problem, rng, player, order = Problem.parse(game, "7x7"), random.Random(3), engine(), ()
    while (position := problem.rules.position(problem.board, order)).mover is not None:
        order += (rng.choice(position.moves),) if position.mover == FIRST else tuple(player.advise(problem, order).turn)
    assert position.lead == -1


@pytest.mark.parametrize(
    "game", ["sums-duel", "differences-duel", "nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"]
)
def test_the_engine_moves_on_the_largest_board(game):
    problem = Problem.parse(game, "32x32")
    assert engine().advise(problem, (0,)).turn[0] in problem.rules.position(problem.board, (0,)).moves


def test_links_are_typed_as_two_cells_and_listed():
    shown = two_people("nz-quax", "3x3", "0,0 0,1 1,1 2,0 0,0 0,1-2,0 (1,1)-(0,0) 2,0-0,1")
    assert "Illegal move: cell (0,0) is already filled" in shown
    assert "Illegal move: no link or swap is open at cell (0,1)" in shown
    assert "0 | N  Z  .\n1 | .  N  .\n2 | Z  .  .\nlinks: 0,0-1,1 0,1-2,0\n" in shown


def test_a_swap_is_offered_and_the_same_player_then_moves():
    _, after = two_people("nz-swapway", "4x4", "0,0 0,1 1,1 1,0 0,0-0,1").split(
        "swaps: 0,0-0,1 0,0-1,0 0,1-1,1 1,0-1,1"
    )
    assert "0 | Z  N  .  .\n1 | Z  N  .  ." in after
    assert (after.count("Ann (N)>"), after.count("Bob")) == (2, 0)


def test_a_hint_names_a_best_move_and_plays_nothing():
    shown = transcript(Session.game, "nz-quadrex", "3x3", "0,0 0,1 1,0 1,1 hint", (ANN, BOB))
    assert "Hint: 2,0 (value with best play: N)" in shown
    assert "Moves: 0,0 0,1 1,0 1,1\n" in shown
    alone = transcript(Session.solitaires, "sums", "1x3", "0,0 hint", (ANN,))
    assert "Hint: 0,2 (a score of 2 can be reached from there)" in alone
