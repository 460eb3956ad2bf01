"""Reads a game, whichever of a grid, an order or both the text holds."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise
from math import isqrt, prod
from typing import Any

from gridhunt_puzzles.boards import DIGEST
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, quoted
from gridhunt_puzzles.game_rules import GameRules
from gridhunt_puzzles.reading import moves, statements
from gridhunt_puzzles.reading.grids import Setting, check_grid, read_grid, separate_grids
from gridhunt_puzzles.reading.lines import grid_lines
from gridhunt_puzzles.reading.markup import numbered_marks, plain
from gridhunt_puzzles.referee import Game, rules_of
from gridhunt_puzzles.text_files import decode

MAX_BRIEF_LENGTH = 500_000
MAX_BRIEF_PIECES = 20_000
_MAX_BRIEF_VALUES = 250_000
_PIECES = re.compile(r"(?s) ?(?:[0-9]{1,400}+|[a-z]{1,20}+|([- =\u2500])\1{0,400}+|.)")
_MAX_OTHER_GRIDS = 16
_FROM_ZERO = "; no move has a 0, and rows and columns are counted from 0"
_HOW_TO_WRITE_MOVES = 'write cells as row,column, as in "0,0 0,2 1,1"'


def read_game(
    puzzle: str,
    data: bytes | str | Iterable[Any],
    board: str | None = None,
    neighbours: str | None = None,
    *,
    any_puzzle: bool = False,
    brief: bool = False,
) -> Game:
    """The game in a text or an array, replayed by the referee. `board` is an inline spec: no file is opened.

    With `any_puzzle`, the text may name another puzzle. With `brief`, a text that is slow to read is refused.
    Raises IllegalGame if the game breaks the rules, and InputError if the text cannot be read for certain.
    """
    puzzle = (rules := rules_of(puzzle)).name
    stated, text = _open(data if isinstance(data, bytes) else statements.as_lines(data), puzzle, board, brief)
    text = plain(numbered_marks(text, rules.chooses_values) if rules.is_placement else text)
    if stated.puzzles and puzzle not in stated.puzzles and not any_puzzle:
        error = InputError(f"the input is a game of {quoted(stated.puzzles[0])}, not of {puzzle}")
        raise error.advising("", "puzzle", stated.puzzles[0])
    setting = _setting(Setting(puzzle, board, neighbours), stated)
    game = _read(setting, text)
    if stated.scores and (puzzle in stated.puzzles or not (stated.puzzles or any_puzzle)):
        _check_score(game, stated.scores, setting, text)
    return game


def read_named_game(data: bytes | str) -> Game:
    """The game in a text that names its own puzzle, as every export does."""
    puzzles = _open(data, "any puzzle", None)[0].puzzles
    if len(puzzles) != 1 or puzzles[0].partition(":")[0] not in statements.known_names():
        raise InputError("the input names no puzzle known here: store a plain grid with gridhunt submit PUZZLE FILE")
    return read_game(puzzles[0], data)


def _open(data: bytes | str, puzzle: str, board: str | None, brief: bool = False) -> tuple[statements.Statements, str]:
    text = decode(data)
    if re.match(r"\s*+(?:<\?xml[^>]*+>\s*+)?<svg", text):
        description = re.search(r"<desc>([^<]*+)</desc>", text)
        if not description:
            raise InputError("the input is a picture that gridhunt did not draw")
        text = html.unescape(description[1])
    if brief and sum(map(text.count, "[{,")) > _MAX_BRIEF_VALUES:
        raise InputError(f"the text has more than {_MAX_BRIEF_VALUES:,} commas and brackets: send the game alone")
    document = statements.parse_json(text)
    stated, text = (None, text) if document is None else statements.from_json(document, puzzle, board)
    game = "" if not brief else text if stated else statements.BOARD_LINE.sub("", text, count=2)
    if len(game) > MAX_BRIEF_LENGTH or next(islice(_PIECES.finditer(game), MAX_BRIEF_PIECES, None), None):
        limits = f"{MAX_BRIEF_LENGTH:,} characters, or {MAX_BRIEF_PIECES:,} words, numbers and signs"
        raise InputError(f"the text has more than {limits}: send the game alone")
    return (stated, text) if stated else statements.from_text(text)


def _setting(asked: Setting, stated: statements.Statements) -> Setting:
    """Adds what the file says to what the caller says. They must agree."""
    if asked.neighbours and stated.neighbours and asked.neighbours != stated.neighbours:
        error = InputError(f"the input is a game with {quoted(stated.neighbours)} neighbours, not {asked.neighbours}")
        raise error.advising("", "neighbours", stated.neighbours)
    setting = Setting(asked.puzzle, asked.board or stated.board, asked.neighbours or stated.neighbours, stated.position)
    only_digest = stated.board and re.fullmatch(DIGEST, stated.board)
    if only_digest and not asked.board:
        error = InputError(f"the input names the board {stated.board} without its content")
        raise error.advising(": give it with --board", "board")
    if (board := setting.named_board) and stated.board:
        name = stated.board if only_digest else setting.problem(stated.board).board.name
        # A board with glued edges is often described by its size alone.
        if board.name not in (name, f"{board.kind.name}:{name}"):
            raise InputError(f"the input is a game on {name}, not on {board.name}").advising("", "board", stated.board)
    return setting


def _read(setting: Setting, text: str) -> Game:
    board, rules = setting.named_board, rules_of(setting.puzzle)
    width = 3 if rules.chooses_values else 2
    numbers, rest = moves.split_numbers(text, graph=board is not None and not board.lattice)
    order, rest = ([], rest) if numbers else moves.split_order(text, width)
    if isinstance(rules, GameRules):  # its grid does not show who wrote what
        order = order or moves.only_moves(text, width)
        if order and not board and len(order) < prod(max(move[axis] for move in order) + 1 for axis in (0, 1)):
            raise InputError("the moves do not show the size of the board").advising(": give it with --board", "board")
        return _by_numbers(setting, numbers) if numbers else _replay(setting, order)
    if order or numbers:
        lines = grid_lines(rest)
        if board is None and sum(line.count for line in lines) > 2:
            with suppress(GridhuntError):  # the grid shows the board better than the moves do
                setting = Setting(setting.puzzle, read_grid(setting, lines).problem.board.spec, setting.neighbours)
        return check_grid(_replay(setting, order) if order else _by_numbers(setting, numbers), lines)
    if not (order := moves.only_moves(text, width)):
        lines = grid_lines(text)
        if any(re.search(moves.UNMISTAKABLE, line.body) for line in lines if not line.worded):
            raise InputError(f"cannot read the moves: {_HOW_TO_WRITE_MOVES}")
        if not any(re.search("[0-9]", line.body) for line in lines) and re.search("(?m)^[. ]*+[#XO][#XO. ]++$", text):
            raise InputError(f"marks do not show a game of {rules.name}: write each cell's number, or give the moves")
        return read_grid(setting, lines)
    return _replay(setting, order) if re.search(moves.UNMISTAKABLE, text) else _moves_or_grid(setting, order, text)


def _moves_or_grid(setting: Setting, order: list[moves.Move], text: str) -> Game:
    """A list of pairs or triples may be either. Whichever is legal wins; if neither is, its numbers decide."""
    board, width = setting.named_board, len(order[0])
    steps = {max(abs(a - c), abs(b - d)) for (a, b, *_), (c, d, *_) in pairwise(order)}
    from_one = len(order) > 3 and (steps == {1} or len(set(order)) == prod(max(order)))
    unnamed = from_one or any(0 in cell for cell in order)
    like_moves = (board.size != width * len(order) or board.columns != width) if board else unnamed
    as_moves = None
    with suppress(GridhuntError):
        as_moves = _replay(setting, order) if like_moves or board else None
    try:
        as_grid = read_grid(setting, grid_lines(text))
    except GridhuntError:
        if as_moves or like_moves:
            return _replay(setting, order)
        raise
    if as_moves is None:
        return as_grid
    both = f"it is legal as a {as_grid.problem.board.name} grid and as moves on {as_moves.problem.board.name}"
    error = InputError(f'the input is ambiguous: {both}; put "order:" before moves')
    raise error.advising(", or give --board", "board")


def _replay(setting: Setting, order: list[moves.Move]) -> Game:
    if not order:
        raise InputError(f"found no moves in the input: {_HOW_TO_WRITE_MOVES}")
    rows, columns = (max(move[axis] for move in order) + 1 for axis in (0, 1))
    problem = setting.problem(setting.board or f"{rows}x{columns}")
    no_zero = not any(0 in move[:2] for move in order)
    try:
        game = problem.replay(problem.board.order_of(order))
    except IllegalGame as error:
        if not no_zero:
            raise
        raise IllegalGame(f"{error}{_FROM_ZERO}").about(**error.facts) from None
    if no_zero and setting.board is None:
        doubt = InputError(f"the moves do not show the size of the board{_FROM_ZERO}")
        raise doubt.advising(". If these are, give --board", "board")
    return game


def _by_numbers(setting: Setting, numbers: list[int]) -> Game:
    """Cells are numbered row by row, from 0 or 1. In doubt, a graph's keep their own numbers."""
    if setting.board is None and isqrt(len(numbers)) ** 2 != len(numbers):
        raise InputError("cell numbers do not show the board").advising(": give it with --board", "board")
    problem = setting.problem(setting.board or str(isqrt(len(numbers))))
    if 0 in numbers or not (problem.board.lattice or problem.board.size in numbers):
        return problem.replay(numbers)
    if problem.board.size not in numbers:
        raise InputError(f"the cells may be numbered from 0 or from 1: {_HOW_TO_WRITE_MOVES}")
    return problem.replay(number - 1 for number in numbers)


def _check_score(game: Game, scores: tuple[str, ...], setting: Setting, text: str) -> None:
    """Unless the game's own score is stated, each one that is must belong to another grid."""
    score_text = game.problem.rules.score_text
    found = [score_text(game.score)]
    if found[0] in scores:
        return
    for lines in separate_grids(grid_lines(text))[:_MAX_OTHER_GRIDS]:
        with suppress(GridhuntError):
            found.append(score_text(read_grid(setting._replace(board=None), lines).score))
    for stray in (score for score in scores if score not in found):
        raise IllegalGame(f"the input states the score {quoted(stray)}, but the game scores {found[0]}")
