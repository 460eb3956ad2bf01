"""A game of NZ in progress, under each of Taylor's four ways to settle a square whose diagonals cross."""

from collections.abc import Iterable, Iterator
from types import MappingProxyType

from gridhunt_families.games import torus
from gridhunt_families.games.torus import LETTERS, Fills, Stones, calls_for, corners, other, recoloured
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.game_rules import Pair, pair


class Play:
    """What the four have in common. Nobody has won in the position that it is given."""

    pair_rule = ""  # which two stones a turn may name

    def __init__(self, board: Board, stones: Stones, due: int, links: Iterable[Pair], swaps: Iterable[Pair]) -> None:
        self.board, self.stones = board, list(stones)
        self.due = due  # the stone whose turn it is, unless its player must pass
        self.links = set(links)
        self.swaps = tuple(swaps)  # that the player may begin with
        self.begun: int | None = None  # the first cell of a link or a swap, until the second is named
        self.loop: tuple[int, ...] = ()
        self.winner: int | None = None

    def empty_cells_for(self, stone: int) -> Iterator[int]:
        return (cell for cell, value in enumerate(self.stones) if value is None)

    def pairs_for(self, stone: int) -> Iterator[Pair]:
        """The turns that name two stones."""
        return iter(())

    def contested(self) -> Iterator[int]:
        return iter(())

    def to_move(self) -> int | None:
        """A player without a legal move passes, and the game is over when both must."""
        for stone in () if self.loop else (self.due, other(self.due)):
            if next(self.empty_cells_for(stone), None) is not None or any(self.pairs_for(stone)):
                return stone
        return None

    def play(self, cell: int) -> None:
        stone = self.to_move()
        if stone is None:
            raise IllegalGame("the game is over: " + (f"{LETTERS[self.winner]} has won" if self.winner else "a draw"))
        if self.begun is not None:
            if (named := pair(self.begun, cell)) not in self.pairs_for(stone):
                raise IllegalGame(f"{self.board.label(self.begun)} and {self.board.label(cell)} {self.pair_rule}")
            self.begun = None
            self._play_pair(*named, stone)
        elif self.stones[cell] is None:
            self._place(cell, stone)
        elif any(cell in cells for cells in self.pairs_for(stone)):
            self.begun = cell
        else:
            raise IllegalGame(f"cell {self.board.label(cell)} is already filled")

    def _place(self, cell: int, stone: int) -> None:
        self.stones[cell], self.due = stone, other(stone)
        self._look_for_loop([cell])

    def _play_pair(self, first: int, second: int, stone: int) -> None:
        raise NotImplementedError

    def _look_for_loop(self, changed: Iterable[int]) -> None:
        """Loops of the two colours cannot cross, so they are parallel, and at most one player has won."""
        loops = (torus.winning_loop(self.board, self.stones, cell, self.links) for cell in changed)
        self.loop = next(filter(None, loops), ())
        self.winner = self.stones[self.loop[0]] if self.loop else None


class Crossway(Play):
    """No stone may complete a crossed square."""

    def empty_cells_for(self, stone: int) -> Iterator[int]:
        cells = super().empty_cells_for(stone)
        return (cell for cell in cells if not calls_for(self.board, self.stones, cell, other(stone)))

    def _place(self, cell: int, stone: int) -> None:
        if calls_for(self.board, self.stones, cell, other(stone)):
            label = self.board.label(cell)
            raise IllegalGame(f"{LETTERS[stone]} at {label} would complete a 2x2 square whose diagonals cross")
        super()._place(cell, stone)


class Quadrex(Play):
    """A cell that could complete a crossed square is filled at once with the other colour."""

    _last = 0
    _fills: Fills = MappingProxyType({})  # that the last stone set off

    def contested(self) -> Iterator[int]:
        return (cell for cell in self._fills if recoloured(self.board, self.stones, self._last, self._fills, cell))

    def play(self, cell: int) -> None:
        if cell in self._fills and (change := recoloured(self.board, self.stones, self._last, self._fills, cell)):
            self.stones, self._fills = change
            self._look_for_loop([self._last, *self._fills])
        else:
            super().play(cell)

    def _place(self, cell: int, stone: int) -> None:
        self.stones[cell], self.due, self._last = stone, other(stone), cell
        self._fills = torus.cascade(self.board, self.stones, [cell])
        self._look_for_loop([cell, *self._fills])


class Quax(Play):
    """A turn may link two diagonally adjacent stones of the mover's, unless a link crosses there."""

    pair_rule = "cannot be linked: a link joins two of the mover's stones across a square that has no link yet"

    def pairs_for(self, stone: int) -> Iterator[Pair]:
        for cell in (cell for cell, value in enumerate(self.stones) if value == stone):
            for a, b, opposite in corners(self.board)[cell]:
                is_own = cell < opposite and self.stones[opposite] == stone
                if is_own and self.links.isdisjoint(((cell, opposite), pair(a, b))):
                    yield cell, opposite

    def _play_pair(self, first: int, second: int, stone: int) -> None:
        self.links.add((first, second))
        self.due = other(stone)
        self._look_for_loop([first])


class Swapway(Play):
    """After a stone that completes a crossed square, the next player may swap two of its stones, and then moves."""

    pair_rule = "are not side by side in a crossed square that the last stone completed"

    def pairs_for(self, stone: int) -> Iterator[Pair]:
        return iter(self.swaps if None in self.stones else ())

    def _place(self, cell: int, stone: int) -> None:
        super()._place(cell, stone)
        self.swaps = torus.swaps_at(self.board, self.stones, cell)

    def _play_pair(self, first: int, second: int, stone: int) -> None:
        self.stones[first], self.stones[second], self.swaps = self.stones[second], self.stones[first], ()
        self._look_for_loop([first, second])
