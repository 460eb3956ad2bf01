"""Bill Taylor's NZ: close a loop round a torus in your own direction."""

from dataclasses import dataclass, replace

from gridhunt_families.games.crossings import Crossway, Play, Quadrex, Quax, Swapway
from gridhunt_families.games.torus import LETTERS, N, Stones, Z, calls_for, corners, swaps_at, winning_loop
from gridhunt_puzzles.boards import Board, Order, Permutation, parse_board
from gridhunt_puzzles.errors import IllegalGame, InputError, quoted
from gridhunt_puzzles.game_rules import FIRST, SECOND, Diagram, GameRules, Position, pair, pairs_text

MAX_EMPTY_CELLS = 100  # in a position to be solved
PLAYERS = {N: FIRST, Z: SECOND}
_DUE = {FIRST: N, SECOND: Z, None: N}  # by the mover
_STONES = {"N": N, "Z": Z, None: None}  # by the mark


@dataclass(frozen=True)
class NzRules(GameRules):
    """An order lists the stones placed. Passes and fills are forced, so it leaves them out.

    Where the order of fills matters, the mover may follow the move with each fill that is to take the other colour.
    A link or a swap is its two cells.
    """

    sides: tuple[str, str] = ("N", "Z")
    most_lead: int | None = 1
    pie: bool = True
    has_strategies: bool = True
    form: type[Play] = Crossway  # how a crossed square is settled
    start: Diagram | None = None  # the position that `start_text` draws

    def prepare(self, board: Board) -> Board:
        if not (board.is_rectangle or all(board.kind.wraps)):
            raise InputError(f"{self.name} is played on a torus, written as 4x4, not on a {board.kind.name} board")
        if board.lattice != self.default_neighbours:
            raise InputError(f"{self.name} is played with {self.default_neighbours} neighbours only")
        return parse_board(f"torus:{board.rows}x{board.columns}", board.neighbours)

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        """Slides round the torus, with or without a half turn. A mirror would exchange the two diagonals."""
        row, column = board.cells[symmetry[0]]
        return any(
            symmetry[1] == board.index[row, (column + step) % board.columns]
            and symmetry[board.columns] == board.index[(row + step) % board.rows, column]
            for step in (1, -1)
        )

    def past_limit(self, position: Position) -> str | None:
        empty = position.values.count(None)
        return f"it has {empty:,} empty cells, and the limit is {MAX_EMPTY_CELLS}" if empty > MAX_EMPTY_CELLS else None

    def set_up(self, board: Board, diagram: Diagram) -> tuple[GameRules, Order]:
        start, marks = _completed(self.form, board, diagram), "".join(mark or "." for mark in diagram.marks)
        text = "/".join(marks[first : first + board.columns] for first in range(0, board.size, board.columns))
        text += f"; to move: {LETTERS[_DUE[start.mover]]}"
        text += f"; links: {pairs_text(board, start.links)}" if start.links else ""
        text += "" if start.last is None else f"; last: {board.moves_text(start.last) or 'none'}"
        rules = replace(self, start=start, start_text=text)
        if rules.position(board, ()).mover is None:
            raise InputError("the game is already a draw, since nobody can move")
        return rules, ()

    def position(self, board: Board, order: Order) -> Position:
        start = self.start or Diagram((None,) * board.size)
        stones = [_STONES[mark] for mark in start.marks]
        swaps = swaps_at(board, stones, start.last[0]) if start.last else ()
        return _played(self.form(board, stones, _DUE[start.mover], start.links, swaps), (), order)

    def after(self, board: Board, position: Position, turn: Order) -> Position:
        if position.begun is not None:
            return super().after(board, position, turn)
        game = self.form(board, position.values, _DUE[position.mover], position.links, position.pairs)
        return _played(game, position.order, turn)

    def score_text(self, score: int) -> str:
        return "N" if score > 0 else "Z" if score < 0 else "draw"

    def value_text(self, value: int) -> str:
        return LETTERS[value]


def _played(game: Play, before: Order, moves: Order) -> Position:
    for number, cell in enumerate(moves, start=len(before) + 1):
        try:
            game.play(cell)
        except IllegalGame as error:
            raise IllegalGame(f"move {number}: {error}") from None
    order, stone, winner = before + moves, game.to_move(), game.winner
    pairs = () if stone is None else tuple(game.pairs_for(stone))
    if game.begun is None:
        cells = {cell for cells in pairs for cell in cells}.union(() if stone is None else game.empty_cells_for(stone))
    else:
        cells, pairs = {sum(cells) - game.begun for cells in pairs if game.begun in cells}, ()
    return Position(
        order,
        tuple(game.stones),
        mover=None if stone is None else PLAYERS[stone],
        moves=tuple(sorted(cells)),
        scores=(int(winner == N), int(winner == Z)),
        contested=tuple(cell for cell in game.contested() if cell not in order),
        loop=game.loop,
        passed=None if stone in (None, game.due) else PLAYERS[game.due],
        pairs=pairs,
        begun=game.begun,
        links=tuple(sorted(game.links)),
    )


def _completed(form: type[Play], board: Board, diagram: Diagram) -> Diagram:
    """The diagram with its mover. Raises InputError if it breaks the rules, is won already, or is ambiguous."""
    for cell, mark in enumerate(diagram.marks):
        if mark not in _STONES:
            raise InputError(f"cell {board.label(cell)} holds {quoted(str(mark))}: write N, Z, or a dot if it is empty")
    stones = [_STONES[mark] for mark in diagram.marks]
    for cell, stone in enumerate(stones):
        if form is Crossway and swaps_at(board, stones, cell):
            raise InputError(f"the diagonals cross in a square at {board.label(cell)}, which Crossway forbids")
        for fill in (N, Z) if form is Quadrex and stone is None else ():
            if calls_for(board, stones, cell, fill):
                raise InputError(f"cell {board.label(cell)} is empty, but Quadrex fills it with {LETTERS[fill]}")
    if diagram.links and form is not Quax:
        raise InputError("only nz-quax has links")
    for first, second in diagram.links:
        named = pairs_text(board, [(first, second)])
        crossing = next((pair(a, b) for a, b, opposite in corners(board)[first] if opposite == second), None)
        if crossing is None or stones[first] is None or stones[first] != stones[second]:
            raise InputError(f"the link {named} does not join two diagonally adjacent stones of one colour")
        if crossing in diagram.links:
            raise InputError(f"the links {named} and {pairs_text(board, [crossing])} cross")
    for cell, stone in enumerate(stones):
        if stone and winning_loop(board, stones, cell, diagram.links):
            raise InputError(f"{LETTERS[stone]} has already won, with the group at {board.label(cell)}")
    mover = _counted_mover(form, board, stones, diagram) if diagram.mover is None else diagram.mover
    if diagram.last and stones[diagram.last[0]] != (Z if mover == FIRST else N):
        label = board.label(diagram.last[0])
        raise InputError(f"the last stone, at {label}, must belong to the player who is not to move")
    if form is Swapway and diagram.last is None and any(swaps_at(board, stones, cell) for cell in range(board.size)):
        raise InputError('a square is crossed, so a swap may be open: add "last: ROW,COLUMN" or "last: none"')
    return replace(diagram, mover=mover)


def _counted_mover(form: type[Play], board: Board, stones: Stones, diagram: Diagram) -> int:
    """Told by counting turns. A fill is no turn, and leaves a square of three and one."""
    turns = [*stones, *(stones[first] for first, _ in diagram.links)]
    may_have_fills = form is Quadrex and any(
        stone and stones[a] == stones[b] == stone and stones[opposite] not in (stone, None)
        for cell, stone in enumerate(stones)
        for a, b, opposite in corners(board)[cell]
    )
    if may_have_fills or turns.count(N) - turns.count(Z) not in (0, 1):
        raise InputError('the stones do not show whose turn it is: add "to move: N" or "to move: Z"')
    return FIRST if turns.count(N) == turns.count(Z) else SECOND
