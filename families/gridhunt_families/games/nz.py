"""Bill Taylor's NZ: close a loop round a torus in your own direction."""

from dataclasses import dataclass, replace

from gridhunt_families.games import nz_diagrams
from gridhunt_families.games.crossings import Crossway, Play
from gridhunt_families.games.torus import LETTERS, N, Z, swaps_at
from gridhunt_puzzles.boards import Board, Order, Permutation, parse_board
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.game_rules import FIRST, SECOND, Diagram, GameRules, Position

MAX_EMPTY_CELLS = 100  # in a position to be solved
PLAYERS = {N: FIRST, Z: SECOND}
_STONES = {FIRST: N, SECOND: Z, None: N}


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
        start = nz_diagrams.completed(self.form, board, diagram)
        rules = replace(self, start=start, start_text=nz_diagrams.one_line(board, start))
        if rules.position(board, ()).mover is None:
            raise InputError("the game is already a draw, since nobody can move")
        return rules, ()

    def position(self, board: Board, order: Order) -> Position:
        start = self.start or Diagram((None,) * board.size)
        stones = [nz_diagrams.STONES[mark] for mark in start.marks]
        swaps = swaps_at(board, stones, start.last[0]) if start.last else ()
        return _played(self.form(board, stones, _STONES[start.mover], start.links, swaps), (), order)

    def after(self, board: Board, position: Position, turn: Order) -> Position:
        if position.begun is not None:
            return super().after(board, position, turn)
        game = self.form(board, position.values, _STONES[position.mover], position.links, position.pairs)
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
