"""Reads a grid by trying each way of taking its text. The rules are the checksum: few misreadings are legal games."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import groupby, islice
from math import isqrt
from typing import NamedTuple

from gridhunt_puzzles.boards import KINDS, MAX_CELLS, NEIGHBOURS, Board, parse_board
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, PluginError
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.reading import tables
from gridhunt_puzzles.reading.lines import SCIENTIFIC, Line, paragraphs
from gridhunt_puzzles.reading.positions import starting_at
from gridhunt_puzzles.reading.tables import Cells, Fit
from gridhunt_puzzles.referee import RULES, Game, Problem, rules_of
from gridhunt_puzzles.rules import Undecided, WrongGrid, wrong_cell

_MAX_GRIDS = 64  # in one text
_MAX_LINES = 3 * MAX_CELLS  # of one grid
_WORDS_IN_A_SENTENCE = 4
_KEEP_DIGITS = "format the cells as text before the numbers go in"


class Setting(NamedTuple):
    """What is known before the grid is read."""

    puzzle: str
    board: str | None
    neighbours: str | None
    position: str | None = None

    def problem(self, board: str) -> Problem:
        return starting_at(Problem.parse(self.puzzle, board, self.neighbours), self.position)

    @property
    def named_board(self) -> Board | None:
        return None if self.board is None else self.problem(self.board).board


def game_of(problem: Problem, values: Cells) -> Game:
    """The best game that leaves these values. Raises IllegalGame if there is none."""
    values = tuple(value or None for value in values) if problem.rules.is_placement else values
    return problem.replay(problem.rules.find_order(problem.board, values))


def _in_move_order(problem: Problem, numbers: Cells) -> Game:
    """The game in a grid that gives each cell the number of its move, from 0 or 1."""
    moves = sorted((number, cell) for cell, number in enumerate(numbers) if number is not None)
    first = 0 if 0 in numbers else 1
    if missing := sorted(set(range(first, first + len(moves))) - set(numbers)):
        odd = [cell for number, cell in moves if numbers.count(number) > 1 or not 0 <= number - first < len(moves)]
        holders = " and ".join(f"cell {problem.board.label(cell)} holds {numbers[cell]}" for cell in odd[:2])
        error = WrongGrid(f"{holders}, but no cell holds the move number {missing[0]}", len(missing))
        raise error.about(cell=problem.board.cells[odd[0]])
    return problem.replay(cell for _, cell in moves)


def read_grid(setting: Setting, lines: list[Line]) -> Game:
    try:
        return _read_one(setting, lines)
    except GridhuntError as error:
        as_one, found = error, separate_grids(lines)
    if game := _with_order_grid(setting, paragraphs(lines)):
        return game
    if found in ([], [lines]):  # a sentence may hold as many numbers as a row
        found = separate_grids([line for line in lines if line.worded < _WORDS_IN_A_SENTENCE])
    if found in ([], [lines]):
        raise as_one
    if board := setting.named_board:
        found = [grid for grid in found[:_MAX_GRIDS] if _shows(grid, board)] or found
    if len(found) > 1:
        starts = ", ".join(str(grid[0].number) for grid in found[:5])
        several = InputError(f"the input holds {len(found)} grids (from lines {starts}): keep one")
        raise several.advising(", or choose with --board", "board")
    game = _read_one(setting, found[0])
    # What was left out may be a damaged row. A named or square board shows that it is not.
    touching = {line.number + step for line in found[0] for step in (-1, 0, 1)}
    oblong = board is None and game.problem.board.rows != game.problem.board.columns
    if oblong and any(line.number in touching for line in set(lines) - set(found[0])):
        raise as_one
    return game


def _with_order_grid(setting: Setting, parts: list[list[Line]]) -> Game | None:
    """The game in two grids, of which one gives each cell the number of its move."""
    if len(parts) != 2 or len(parts[0]) != len(parts[1]):
        return None
    for lines, numbers in (parts, parts[::-1]):
        for spec, moves, guessed in islice(_fits(numbers, setting.named_board), 8):
            try:
                game = _in_move_order(setting.problem(spec), moves)
            except GridhuntError:
                continue
            if not guessed and game.values != moves and _shows(lines, game.problem.board):
                return check_grid(game, lines)
    return None


def check_grid(game: Game, lines: list[Line]) -> Game:
    """Raises unless the grid that stands beside an order is the one that the order gives."""
    board, due = game.problem.board, game.values
    readings = [fit.values for part in (lines, *separate_grids(lines)[:_MAX_GRIDS]) for fit in _fits(part, board)]
    if not readings and any(line.count > 1 and not line.worded for line in lines):
        raise _unreadable(lines, board)

    def differing(held: Cells) -> list[int]:
        cells = dict.fromkeys([*map(cell_of, game.order), *range(board.size)])
        return [cell for cell in cells if held[cell] != due[cell] and (held[cell], due[cell]) != (0, None)]

    values = min(readings, key=lambda values: len(differing(values)), default=due)
    for cell in differing(values):
        error = wrong_cell(board, cell, values[cell], due[cell])
        _check_not_rounded(lines, values, error)
        raise _illegal(f"the grid contradicts the order: {error}", error, board, values)
    return game


def _illegal(message: str, fault: WrongGrid, board: Board, values: Cells) -> IllegalGame:
    read = [None if value is None else str(value) for value in values]
    return IllegalGame(message).about(**fault.facts).about(board=board.spec, neighbours=board.neighbours, values=read)


def separate_grids(lines: list[Line]) -> list[list[Line]]:
    """The distinct grids in a text, without stray lines of numbers."""
    found: list[list[Line]] = []
    for _, equally_wide in groupby(paragraphs(lines), key=lambda part: max(line.count for line in part)):
        parts = list(equally_wide)
        squares = all(1 < part[0].count == sum(line.count > 1 for line in part) for part in parts)
        repeated = len(parts[0]) > 1 and len(set(map(_digits, parts))) == 1
        found += parts if squares or repeated else [[line for part in parts for line in part]]
    widths = {grid[0].count for grid in found if len(grid) > 1}
    kept = [grid for grid in found if len(grid) > 1 or not _is_stray(grid[0], widths)]
    if len(kept) > 1 and all(len(part) == 1 for part in paragraphs(lines)):
        return []  # one grid with blank lines between its rows
    return list({_digits(grid): grid for grid in kept}.values())


def _is_stray(line: Line, widths: set[int]) -> bool:
    """Whether a line on its own is neither a whole grid nor a damaged row of another."""
    if not widths:
        return line.count < 4
    whole_grid = line.count > 4 and isqrt(line.count) ** 2 == line.count
    damaged_row = not widths.isdisjoint((line.count - 1, line.count + 1))
    return bool(line.worded) or not (whole_grid or damaged_row)


def _digits(lines: list[Line]) -> tuple[str, ...]:
    return tuple(number for line in lines for number in re.findall(r"[0-9]+", line.body))


def _shows(lines: list[Line], board: Board) -> bool:
    return any(not fit.guessed for fit in _fits(lines, board))


def _fits(lines: list[Line], board: Board | None) -> Iterator[Fit]:
    if len(lines) > _MAX_LINES:
        return
    for style in tables.styles("\n".join(line.body for line in lines)):
        with suppress(InputError):  # then another style may fit
            for table in tables.variants(tables.table_of(lines, style)):
                if any(entry.value is not None for row in table for entry in row):
                    yield from tables.on_board(table, board) if board else tables.on_any_board(table)


def _read_one(setting: Setting, lines: list[Line]) -> Game:
    games: list[Game] = []
    refusals: list[tuple[Fit, WrongGrid]] = []
    undecided = None
    found = list(dict.fromkeys(_fits(lines, setting.named_board)))
    if rules_of(setting.puzzle).is_placement:  # its rules would pass too many misreadings: take it whole, as it stands
        sizes = {fit: _extent(fit.values) for fit in found if not fit.guessed}
        found = [fit for fit, size in sizes.items() if size == max(sizes.values())]
        if setting.board is None and 1 < len(paragraphs(lines)) < len(lines):
            raise InputError("the input may hold several grids: keep one").advising(", or give --board", "board")
    # Most orders are legal, so move numbers need a heading that says so, and rows that show the board.
    numbered = [(fit, _in_move_order) for fit in found if lines[0].ordered and not fit.guessed]
    for fit, read in [*((fit, game_of) for fit in found), *numbered]:
        try:
            games.append(read(setting.problem(fit.board), fit.values))
        except IllegalGame as error:
            fault = error if isinstance(error, WrongGrid) else WrongGrid(str(error)).about(**error.facts)
            if not fit.guessed or fault.faults <= min(2, len(fit.values) // 4):
                refusals.append((fit, fault))
        except Undecided as error:
            undecided = undecided if fit.guessed else error
        except InputError as error:  # as a rule, the puzzle or the neighbours do not go with this board
            if isinstance(error, PluginError) or (not fit.guessed and parse_board(fit.board).is_rectangle):
                raise
    if games:
        return _only_game(games)
    if undecided:
        raise undecided
    if not refusals:
        raise _unreadable(lines, setting.named_board)
    fit, fault = min(refusals, key=lambda refusal: (refusal[1].faults / len(refusal[0].values), refusal[0].guessed))
    _check_not_rounded(lines, fit.values, fault)
    shape = "" if setting.board or fit.board.startswith(f"{len(lines)}x") else f" (read as {fit.board})"
    refusal = _illegal(f"{fault}{shape}", fault, setting.problem(fit.board).board, fit.values)
    raise _with_hint(refusal, setting, fit)


def _extent(values: Cells) -> tuple[int, ...]:
    """The fullest reading is the greatest. Blank fields are padding if empty cells are written out, and else cells."""
    return sum(map(bool, values)), values.count(0), -len(values) if 0 in values else len(values)


def _only_game(games: list[Game]) -> Game:
    """A reading that uses more of the numbers wins. Those that differ only in a blank margin are one game."""
    most = max(len(game.order) for game in games)
    games = [game for game in games if len(game.order) == most]

    def drawing(game: Game) -> tuple[tuple[int, int, int | None], ...]:
        cells = [(r, c, value) for r, row in enumerate(game.grid) for c, value in enumerate(row) if value is not None]
        left = min((column for _, column, _ in cells), default=0)
        return tuple((row - cells[0][0], column - left, value) for row, column, value in cells)

    distinct = {drawing(game): game for game in games}
    if len(distinct) > 1:
        boards = " and as ".join(game.problem.board.name for game in distinct.values())
        ambiguous = InputError(f"the grid is ambiguous: it is a legal game as {boards}")
        raise ambiguous.advising("; choose with --board", "board")
    # A blank margin is padding, unless the game leaves other cells empty too and the margin squares the board.
    first = games[0].problem.board
    squares = (game for game in games if game.problem.board.rows == game.problem.board.columns >= first.columns)
    return next(squares, games[0]) if None in games[0].values else games[0]


def _unreadable(lines: list[Line], board: Board | None) -> InputError:
    _check_not_rounded(lines, (), None)
    return tables.misfit(tables.trimmed(tables.table_of(lines, tables.Style())), board)


def _check_not_rounded(lines: list[Line], values: Cells, fault: WrongGrid | None) -> None:
    for line in lines:
        for number in re.findall(SCIENTIFIC, line.body):
            mantissa, _, exponent = number.lower().partition("e")
            if int(exponent) > len(mantissa[2:]):
                raise InputError(f"line {line.number}: a spreadsheet has rounded a number to {number}: {_KEEP_DIGITS}")
    # Spreadsheets keep 15 digits, and a double is printed either exactly or with at most 17.
    long = {value: float(value) for value in values if value and 10**15 <= value < 10**308}
    rounded = (len(str(n).rstrip("0")) <= 15 or n in (int(x), int(Decimal(repr(x)))) for n, x in long.items())
    if fault and fault.slip and long and all(rounded):
        held, due = fault.slip
        if abs(held - due) * 10**13 < due and (held >= 2**53 or held % 10 == 0):
            raise InputError(f"a spreadsheet or floating point has rounded the long numbers ({fault}): {_KEEP_DIGITS}")


def _with_hint(error: IllegalGame, setting: Setting, fit: Fit) -> IllegalGame:
    """Names an option under which the grid is legal."""
    others = [("neighbours", kind) for kind in NEIGHBOURS]
    if setting.board is None:
        others += [("board", f"{name}:{fit.board}") for name, kind in KINDS.items() if any(kind.wraps)]
    others += [("puzzle", name) for name in RULES]
    for option, value in others:
        other = setting._replace(**{option: value})
        with suppress(GridhuntError):
            game_of(other.problem(other.board or fit.board), fit.values)
            how = "as" if option == "puzzle" else f"with --{option}"
            return error.advising(f"; the grid is legal {how} {value}", option, value)
    if len(fit.values) > 4 and set(fit.values) in ({*range(len(fit.values))}, {*range(1, len(fit.values) + 1)}):
        error.args = (f'{error}; if the numbers give an order of moves, put "order:" before them',)
    return error
