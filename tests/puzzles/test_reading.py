"""Particular texts: what each is read as, or why it is refused."""

import io
import json
import os
import sys

import pandas as pd
import pytest

from gridhunt_puzzles.drawing import game_record, game_svg
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.text_files import MAX_BYTES, read_file
from tests.puzzles.forms import table
from tests.reference import DATA

GRID = "1 1 1239 2473\n2 4 419 815\n6 18 100 296\n6 30 48 148\n"
SMALL = "1 2 1\n3 7 30\n10 20 57\n"
ORDER = "0,0 2,2 1,1 0,1 0,2 1,2 2,1 2,0 1,0"
ORDER_GRID = " 1  3  5\n36  2 11\n16 14  1\n"
PAIRS = [[int(part) for part in move.split(",")] for move in ORDER.split()]
EDIT = "%e A221866 a(3) >= 36, by filling the cells in this order:\n%e A221866   "
REFUSALS = {"unfinished": r"unfinished: 4 at \(1,2\)", "wrong-cell": r"cell \(1,2\) holds 420, but should hold 419$"}


@pytest.mark.parametrize("path", sorted((DATA / "typed").iterdir()), ids=lambda path: path.stem)
def test_samples(path):
    puzzle, score, kind = path.stem.split("_")
    if score == "refused":
        with pytest.raises(IllegalGame, match=REFUSALS[kind]):
            read_game(puzzle, read_file(str(path)))
    else:
        assert read_game(puzzle, read_file(str(path))).score == int(score)


@pytest.mark.parametrize(
    "text",
    [
        "4 4\n" + GRID,
        "2473\n" + GRID,
        "2473\n\n" + GRID + "\n2013\n",
        "4 x 4\n" + GRID,
        GRID + "= 2473",
        "I filled it in this order:\n" + GRID,
        *(GRID.strip() + end for end in (" - ~~~~", " - Ann Lee, Mar 03 2021", " [From _Ann Lee_, Mar 03 2009]")),
        "Top 3 of 2013\n" + GRID + "\n-- \nAnn\n+33 1 23 45\n12 34 56 78 90 12",
        "- - - - - - -\n" + GRID,
        GRID.replace("815", "815 (419 + 100 + 296)"),
        "".join(f"# {line}\n" for line in GRID.splitlines()),
        "".join(f"{4 - row} {line}\n" for row, line in enumerate(GRID.splitlines())),
        "Score 2,473 on 4x4\n" + GRID,
        "a(4) = 2473: " + GRID,
        "a(4) = 2473:\n.\n" + "".join(f". {line}\n" for line in GRID.splitlines()),
        "...1....1.1239.2473\n...2....4..419..815\n...6...18..100..296\n...6...30...48..148",
        "The best scores are 1, 4, 57, 2473, ...\n" + GRID,
        "Grid: 1, 1, 1239, 2473, 2, 4,\n419, 815, 6, 18, 100, 296, 6,\n30, 48, 148.",
        "1 1\n1239 2473\n2 4\n419 815\n6 18\n100 296\n6 30\n48 148",
        GRID.replace(" ", "\n"),
        GRID.replace("2473", "2473 (best!)"),
        GRID.replace("2473", "*2473*"),
        GRID.replace("2473", "2.473e+03"),
        GRID.replace("\n6 18", "\nthen the lower half\n6 18"),
        GRID.replace("2", "\uff12"),
        GRID + "\nAs you wrote:\n" + "".join(f"> {line}\n" for line in GRID.splitlines()),
        "".join(f"- {line}\n" for line in GRID.splitlines()),
        "".join(f"{row}. {line}\n" for row, line in enumerate(GRID.splitlines(), start=1)),
        "".join("[" + "][".join(line.split()) + "]\n" for line in GRID.splitlines()),
        "A,B,C,D\n" + GRID.replace(" ", ","),
        "c1,c2,c3,c4\n" + GRID.replace(" ", ","),
        "0,1,2,3\n" + GRID.replace(" ", ","),
        ",0,1,2,3\n" + "".join(f"{row},{line}\n" for row, line in enumerate(GRID.replace(" ", ",").split())),
        "My grid,,,,\n,,,,\n" + "".join(f",{line}\n" for line in GRID.replace(" ", ",").split()),
        GRID.replace(" ", "\t\t"),
        GRID.replace(" ", "\xa0"),
        GRID.replace(" ", "-"),
        "a(4) is no longer 2400, but 2473:\n" + GRID + "a(1) and a(2) are as in A000001, but a(5)-a(8) are not. (End)",
        "For n = 2, 3, 4 we get 4, 57 and 2473:\n" + GRID + "Compare 1, 4, 57, 2473 with the 1, 4, 44, 1234 of Ann.",
        "With 1, 4, 57, 2473 as the first terms:\n" + GRID,
        "I filled the corners in order 1, 2, 3\n" + GRID,
        "Puzzle: my first try\npuzzle: Sums\n" + GRID,
        "> m\n  [,1] [,2] [,3]\n[1,] 1 1 1239\n[2,] 2 4 419\n[3,] 6 18 100\n[4,] 6 30 48\n"
        "  [,4]\n[1,] 2473\n[2,] 815\n[3,] 296\n[4,] 148",
        "[[1.0e+00 1.0e+00 1.239e+03 2.473e+03]\n [2. 4. 419. 815.]\n [6. 18. 100. 296.]\n [6. 30. 48. 148.]]",
    ],
)
def test_other_ways_to_write_one_grid(text):
    assert table(read_game("sums", text).grid) == GRID


@pytest.mark.parametrize(
    ("puzzle", "board", "text", "name", "score"),
    [
        ("sums", None, "1", "1x1", 1),
        ("sums", None, "1 2 1", "1x3", 2),
        ("sums", None, "1 1\n2 4", "2x2", 4),
        ("sums", "3x3", SMALL + "\n" + GRID, "3x3", 57),
        ("sums", None, " 1 1\n10 2 3\n 7 5", "hex:2", 10),
        ("sums", "hex:2", "1,1,\n10,2,3\n,7,5", "hex:2", 10),
        ("sums", "shape:[.#,###]", "0 1 0\n1 3 1", "shape:", 3),
        ("sums", "shape:[.#,###]", "  1\n1 3 1", "shape:", 3),
        ("sums", "graph:[0-1,1-2]", "0: 1\n1: 2\n2: 1", "graph:", 2),
        ("sums", "graph:[0-1,1-2,2-3]", "cell,value\n0,1\n1,2\n2,1\n3,1", "graph:", 2),
        ("sums", "graph:[0-1,1-2]", "order: 0 2 1", "graph:", 2),
        ("sums", "graph:[0-1,1-2]", "order: 1, 3, 2", "graph:", 2),
        ("sums", None, "1 2 1\n7 4 7\n\n1 3 2\n5 4 6", "2x3", 7),
        ("sums", "2x3", "order: 1 3 2 5 4 6", "2x3", 7),
        ("differences", None, "(1,2),(4,3)", "2x2", 6),
        ("differences", None, "1,2\n4,3\n5,6", "3x2", 11),
        *(("differences", None, "6 5 ?\n1 4 ?\n2 3 ?".replace("?", sign), "3x3", 13) for sign in ".-x0_"),
        ("differences", None, "A = [4 5 8; 3 6 7; 2 1 NaN; NaN NaN NaN]", "4x3", 18),
        ("differences", None, "A  4 5 8\nB  3 6 7\nC  2 1 .\nD  . . .", "4x3", 18),
        ("differences", None, "6,5,\n1,4,\n2,3,", "3x2", 13),
        ("differences", None, "1,2,3\n,5,4\n,6,7", "3x3", 12),
        ("differences", None, "1 2 3\n  5 4\n  6 7", "3x3", 12),
    ],
)
def test_the_board_is_worked_out_or_followed(puzzle, board, text, name, score):
    game = read_game(puzzle, text, board)
    assert game.problem.board.name.startswith(name)
    assert game.score == score


@pytest.mark.parametrize(
    "text",
    [
        ORDER,
        ORDER.replace(" ", "\n"),
        "row,column\n" + ORDER.replace(" ", "\r\n"),
        ORDER.replace(" ", "\n").replace(",", "\t"),
        ORDER.replace(" ", "; "),
        "My 3x3 game\n" + " -> ".join(f"({move})" for move in ORDER.split()),
        ", ".join(f"({row}, {column})" for row, column in PAIRS),
        "\n".join(f"{number}. ({move})" for number, move in enumerate(ORDER.split(), start=1)),
        json.dumps(PAIRS),
        json.dumps(PAIRS, indent=2),
        json.dumps({"order": [[float(row), column] for row, column in PAIRS]}),
        "Here:\n```json\n" + json.dumps({"order": PAIRS}, indent=1) + "\n```",
        json.dumps({"id": "k3f9", "result": {"puzzle": "sums", "board": "3x3", "score": "36", "order": PAIRS}}),
        json.dumps([{"puzzle": "differences", "order": [[0, 0]]}, {"puzzle": "sums", "order": PAIRS}]),
        f"Score 36: order {ORDER}.\n\n{ORDER_GRID}",
        f"{ORDER_GRID}Moves: {ORDER[:15]}\n  {ORDER[16:]}\nseconds: 0.4",
        f"{ORDER}\n\n{ORDER_GRID}",
        "order: 0 8 4 1 2 5 7 6 3",
        "Moves: 1 -> 9 -> 5 -> 2 -> 3 -> 6 -> 8 -> 7 -> 4",
        f"{ORDER_GRID}Order of input:\n[1, 9, 5, 2, 3, 6, 8, 7, 4]",
        f"{ORDER_GRID}\nOrder:\n1 4 5\n9 3 6\n8 7 2",
        f"0 3 4\n8 2 5\n7 6 1\n\n{ORDER_GRID}",
        "order: " + ", ".join(ORDER.split()),
        f"Path: {ORDER}",
        "column,row\n" + "".join(f"{column},{row}\n" for row, column in PAIRS),
        "".join(f"{row}.0,{column}.0\n" for row, column in PAIRS),
        "route = {1, 9, 5, 2, 3, 6, 8, 7, 4};",
        "order: 1 9 5 2 3 6 8 7 4 - _A. Name_, Mar 03 2021",
        "Order:\n1 4 5\n9 3 6\n8 7 2",
        "order:,,\n0,3,4\n8,2,5\n7,6,1",
        f"{EDIT}1 4 5\n%e A221866   9 3 6\n%e A221866   8 7 2\n%e A221866 (End)",
    ],
)
def test_orders(text):
    assert read_game("sums", text).moves == PAIRS


def test_an_order_is_scored_as_played_and_a_grid_by_its_best_order():
    assert read_game("sums", "0,0 0,2 0,1 0,3").score == 1
    assert read_game("sums", "1 2 1 1").score == 2


def test_a_path_counted_from_1_is_not_moved_to_a_larger_board():
    spiral = "1,1 1,2 1,3 2,3 3,3 3,2 3,1 2,1 2,2"
    with pytest.raises(InputError, match="counted from 0"):
        read_game("differences", spiral)
    assert len(read_game("differences", spiral, "4x4").order) == 9


def test_a_search_may_start_from_another_puzzles_game():
    assert read_game("sums", "puzzle: sums-min\nscore: 1\n" + SMALL, any_puzzle=True).score == 57


def test_a_brief_reading_refuses_a_long_text_but_not_the_largest_game():
    snake = [32 * row + (31 - column if row % 2 else column) for row in range(32) for column in range(32)]
    game = Problem.parse("sums", "32x32").replay(snake)
    for write in (game_record, game_svg):
        assert read_game("sums", write(game), brief=True) == game
    mail = "Ann wrote that her 3 tries took 20 minutes.\n" * 3000 + GRID
    assert read_game("sums", mail).score == 2473
    for text in (mail, f"graph:[{'0-1,' * 20_000}]"):
        with pytest.raises(InputError, match="send the game alone"):
            read_game("sums", text, brief=True)


@pytest.mark.parametrize(
    ("puzzle", "text", "cause"),
    [
        ("sums", GRID.replace("419", "4190"), r"cell \(1,2\) holds 4190, but should hold 419$"),
        ("sums", GRID.replace("419", "-419"), r"cell \(1,2\) holds -419, but should hold 419$"),
        ("sums", GRID.replace("419", "420").replace("\n", " "), r"should hold 419 \(read as 4x4\)"),
        ("sums", GRID.replace("419", "420").replace("815", "816"), r"cell \(1,2\) holds 420, but should hold 419"),
        ("sums", GRID.replace("2473", "."), r"unfinished: cell \(0,3\) is empty"),
        ("sums", "1 2 1\n3 7 3\n. . .", "unfinished"),
        ("sums-min-connected", "1 9 1\n9 9 9\n1 9 1", r"cell \(0,2\) holds 1, but no neighbour can have come"),
        ("sums", "1 2 1 9\n9\n3 7 9 9\n9\n1 1 9 9\n9", r"should hold .* \(read as 3x5\)"),
        ("sums", "1 1\n1 2", "legal with --neighbours edge"),
        ("sums-one-seed", SMALL, "legal as sums$"),
        ("sums", "Score: 2474\n" + GRID, "states the score '2474', but the game scores 2473"),
        ("sums", f"order: {ORDER}\n" + ORDER_GRID.replace("11", "12"), r"contradicts the order: cell \(1,2\) holds 12"),
        ("sums", json.dumps({"puzzle": "sums", "score": "57", "order": PAIRS}), "states the score"),
        ("sums", "0,0 0,1 0,1 1,1", r"move 3: cell \(0,1\) is already filled"),
        ("sums", "1 4 5\n9 3 6\n8 7 2", 'put "order:" before'),
        ("sums", "order:\n1 4 5\n9 3 6\n8 7 4", r"\(0,1\) holds 4 and cell \(2,2\) holds 4, .* move number 2$"),
        ("sums", f"{EDIT}1 4 5\n9 3 6\n7 8 2", "states the score '36', but the game scores"),
        ("sums", f"board: 3x3\nScore: 58\n{SMALL}\nScore: 4\n1 1\n2 4", "states the score '58'"),
        ("sums", "1,1 1,2 2,1 2,2", "counted from 0"),
        ("differences", "board: 3x3\n1,1 1,2 1,3", "counted from 0"),
        ("sums", f"{SMALL}\n1 4 5\n9 3 6\n8 7 2", "contradicts the order"),
        ("sums", f"board: 3x3\nScore: 58\n{SMALL}\nand\n\n1 1\n2 4", "states the score '58'"),
        ("differences", "1 2 3\n6 5 4\n7 8 19", r"cell \(2,2\) holds 19, but should hold 9"),
        ("differences", "1 2 3\n4 5 6\n7 8 9", r"cell \(1,2\) holds 6, but should hold 4"),
    ],
)
def test_illegal_games(puzzle, text, cause):
    with pytest.raises(IllegalGame, match=cause):
        read_game(puzzle, text)


@pytest.mark.parametrize(
    ("text", "board", "cause"),
    [
        ("", None, "no grid and no moves"),
        ("Length 5\n###\n..#\n..#", None, "marks do not show a game of sums"),
        ("Version 1 is ready", None, "no grid and no moves"),
        (GRID.replace(" 815", ""), None, "differ in length: row 1"),
        (GRID.replace("419", "4l9"), None, "line 2: '4l9' is not a number"),
        ("1 2 1\n3 7 3\n10 2O 23", None, "line 3: '2O' is not a number"),
        ("[[O, 1, 1], [1, 2, 1], [3, 7, 3]]", None, "'O' is not a number"),
        ("1 3 1\n1 1 1 1\n1 2 1", None, "differ in length"),
        ("3 1 / 2 1 / 1 1 / O 2", None, "'O' is not a number"),
        (GRID.replace("419", "419.5"), None, "line 2: '419.5' is not a whole number"),
        (GRID.replace("2473", "2.47E+03"), None, "line 1: a spreadsheet has rounded"),
        (GRID.replace("2473", "#N/A"), None, "line 1: a spreadsheet wrote the error #N/A"),
        ("\n" * 300_000, None, "limit is 262,144 lines"),
        (GRID.replace("2473", "####"), None, "widen the column"),
        (GRID.replace("1239 2473", "1,239 2,473").replace(" ", ","), None, "both cells and thousands"),
        (GRID.replace("419", "4" * 5000), None, "more digits than any cell"),
        (SMALL + "\n" + GRID, None, "holds 2 grids"),
        ("puzzle: sums-min\n" + SMALL, None, "a game of 'sums-min', not of sums"),
        ("Puzzle: Sums Min (3x3)\n" + SMALL, None, "a game of 'sums-min', not of sums"),
        ("puzzle: sums-mni\n" + SMALL, None, "a game of 'sums-mni'"),
        (json.dumps({"puzzle": "sums-min", "order": PAIRS}), None, "a game of 'sums-min'"),
        ("order: 1 2 3 4 5 6", None, "do not show the board"),
        (SMALL + "\n" + ORDER_GRID, None, "holds 2 grids"),
        (GRID, "3x3", "is 4x4, which does not fit the board 3x3"),
        ("board: 4x4\n" + GRID, "2x8", "a game on 4x4, not on 2x8"),
        ("board: shape:0123456789ab\n1 1", None, "without its content"),
        ("board: shape:/etc/passwd\n", None, "no grid"),
        ('{"board": "shape:/etc/passwd", "grid": [[1]]}', None, "unknown board"),
        ('{"order": [[0, 0], [0', None, "JSON is damaged"),
        ('{"order": [[0, 0], [0, -1]]}', None, "move 2 of the JSON's order"),
        ("[" * 100_000, None, "nested too deeply"),
        ("1 " * 2000, None, "limit is 1,024"),
        ("1 " * (MAX_BYTES // 2 + 1), None, "too large"),
        (b"PK\x03\x04...", None, "save the sheet as CSV"),
        (b"{\\rtf1 1 1}", None, "as plain text"),
        (GRID.encode("utf-16")[:-1], None, "cut short"),
        (GRID.encode("utf-16-le"), None, "without a byte-order mark"),
        (bytes(range(256)), None, "binary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_input(text, board, cause):
    with pytest.raises(InputError, match=cause):
        read_game("sums", text, board)


def test_a_data_frame_keeps_every_digit_and_every_row():
    snake = [16 * row + (15 - column if row % 2 else column) for row in range(16) for column in range(16)]
    game = Problem.parse("sums", "16x16").replay(snake)
    text = table(game.grid, ",")
    for frame in (pd.DataFrame(game.grid), pd.read_csv(io.StringIO(text), header=None, dtype=str)):
        assert read_game("sums", frame).grid == game.grid
    small = pd.read_csv(io.StringIO(GRID), header=None, sep=" ")
    for frame in (
        small.astype({0: float}),
        small.set_axis(list("abcd"), axis=1).set_axis(range(1, 5)),
        pd.read_csv(io.StringIO(small.to_csv()), index_col=0),
        pd.read_csv(io.StringIO(small.to_csv())),
    ):
        assert read_game("sums", frame).score == 2473
    for kind in (float, "Int64"):
        assert (
            read_game("differences", pd.DataFrame([[6, 5, None], [1, 4, None], [2, 3, None]], dtype=kind)).score == 13
        )
    assert read_game("sums", pd.DataFrame(PAIRS, columns=["row", "column"])).moves == PAIRS
    like_polars = type("Frame", (list,), {"iter_rows": lambda columns: zip(*columns, strict=True)})
    assert read_game("sums", like_polars([[1], [2], [1]])).problem.board.spec == "1x3"
    upside_down = "10,20,57\n3,7,30\n1,2,1"
    with pytest.raises(InputError, match="header=None"):
        read_game("sums", pd.read_csv(io.StringIO(upside_down)))
    with pytest.raises(InputError, match="index_col=False"):
        read_game("sums", pd.read_csv(io.StringIO(upside_down), header=None, index_col=0))
    with pytest.raises(InputError, match="whole numbers"):
        read_game("sums", pd.DataFrame(game.grid, dtype=float))


def test_a_list_that_is_legal_on_two_boards_is_ambiguous():
    with pytest.raises(InputError, match="ambiguous: it is a legal game as 1x4 and as 2x2"):
        read_game("differences", "1 2 3 4", neighbours="king")
    assert read_game("differences", "1 2 3 4", "2x2", "king").score == 10


@pytest.mark.parametrize(
    "rounded",
    [
        lambda value: int(f"{value:.14e}".replace(".", "")[:15].ljust(len(str(value)), "0")),
        lambda value: int(float(value)),
    ],
)
def test_long_numbers_that_lost_their_last_digits_are_refused_as_rounded(rounded):
    snake = [16 * row + (15 - column if row % 2 else column) for row in range(16) for column in range(16)]
    game = Problem.parse("sums", "16x16").replay(snake)
    assert game.score > 10**20
    with pytest.raises(InputError, match="has rounded the long numbers"):
        read_game("sums", table(game.grid, number=lambda value: str(rounded(value) if value > 10**15 else value)))
    with pytest.raises(IllegalGame, match=f"should hold {game.score}"):
        read_game("sums", table(game.grid).replace(str(game.score), str(game.score + 1)))


def test_files_are_read_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 1")))
    assert read_file("-") == b"1 1"
    for name, cause in [(tmp_path / "none", "No such file"), (tmp_path, "directory"), ("a\0b", "null")]:
        with pytest.raises(InputError, match=cause):
            read_file(str(name))
    if os.name == "posix":
        with pytest.raises(InputError, match="too large: the limit is 4 MiB"):
            read_file("/dev/zero")
