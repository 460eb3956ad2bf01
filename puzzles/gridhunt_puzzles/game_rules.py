"""What the games for two have in common."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.rules import Rules, Values

FIRST, SECOND = 0, 1
_MOST_POSITIONS_TRIED = 50_000  # in finding the moves that lead to a diagram

Pair = tuple[int, int]  # two cells, the lower first


def pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def pairs_text(board: Board, pairs: Iterable[Pair]) -> str:
    return " ".join(board.moves_text(cells).replace(" ", "-") for cells in pairs)


@dataclass(frozen=True)
class Diagram:
    """A position as somebody drew it."""

    marks: tuple[str | None, ...]  # by cell, in capitals; None is an empty cell
    mover: int | None = None  # if it is stated
    links: tuple[Pair, ...] = ()
    last: Order | None = None  # if it is stated: the last stone's cell, or no cell


@dataclass(frozen=True)
class Position:
    """A game after some legal moves."""

    order: Order
    values: tuple[int | None, ...]
    mover: int | None  # FIRST or SECOND, after any forced pass; None when the game is over
    moves: tuple[int, ...]  # the cells that the mover may name next
    scores: tuple[int, int]  # each player's, so far
    contested: tuple[int, ...] = ()  # fills of the last move, whose player may still name one to change its colour
    loop: tuple[int, ...] = ()  # the stones that won
    passed: int | None = None  # a player whose turn was skipped, for want of a legal move
    pairs: tuple[Pair, ...] = ()  # the turns that name two filled cells, in either order: links or swaps
    begun: int | None = None  # the first cell of such a turn, until the second is named
    links: tuple[Pair, ...] = ()  # between stones

    @property
    def key(self) -> Hashable:
        """Equal for positions from which the game goes on in the same way."""
        return self.key_through(range(len(self.values)))

    def key_through(self, symmetry: Sequence[int]) -> Hashable:
        """The key of the position's image. It holds the scores, since a grid need not show who wrote what."""
        moves = set(self.moves)
        cells = tuple((self.values[cell], cell in moves, cell == self.begun) for cell in symmetry)
        back = {cell: place for place, cell in enumerate(symmetry)} if self.pairs or self.links else {}
        pairs, links = (frozenset(pair(back[a], back[b]) for a, b in each) for each in (self.pairs, self.links))
        return cells, pairs, links, self.mover, self.scores

    @property
    def turns(self) -> list[Order]:
        """What the mover may do, each once: the single cells, and then the pairs."""
        in_pairs = {cell for cells in self.pairs for cell in cells}
        return [*((cell,) for cell in self.moves if cell not in in_pairs), *self.pairs]

    @property
    def lead(self) -> int:
        return self.scores[FIRST] - self.scores[SECOND]


@dataclass(frozen=True)
class GameRules(Rules):
    """A game's score is the first player's lead at its end."""

    kind = "a game for two"
    commands = ("solve", "play")
    proof_command = "solve"
    score_name = "value under best play"
    proved_text = "solved"
    has_records = False  # only a line of best play is kept, and it is its own proof

    sides: tuple[str, str] = ("First", "Second")
    most_lead: int | None = None  # that either player can have, if the rules set a limit
    pie: bool = False  # it may begin with one player's three moves, and the other's choice of a side
    has_strategies: bool = False  # its value is checked by replaying a strategy, not by searching again
    start_text: str | None = None  # the drawn position that games begin from, if not the empty board

    @abstractmethod
    def position(self, board: Board, order: Order) -> Position:
        """Raises IllegalGame at the first bad move. The cells must be on the board and, as a rule, distinct."""

    def after(self, board: Board, position: Position, turn: Order) -> Position:
        """The position after a legal turn. A game may have a quicker way than to replay it all."""
        return self.position(board, position.order + turn)

    def set_up(self, board: Board, diagram: Diagram) -> tuple["GameRules", Order]:
        """The rules and the opening whose games go on from a drawn position. Raises InputError."""
        if diagram.links or diagram.last is not None:
            raise InputError(f"a position of {self.name} has no links and no last stone")
        found = [end for end in self._positions_like(board, diagram) if diagram.mover in (None, end.mover)]
        if not found:
            raise InputError(f"no game of {self.name} leads to this position")
        if len(found) > 1:
            raise InputError("the position does not show who wrote what, and the scores depend on it: give the moves")
        return self, found[0].order

    def _positions_like(self, board: Board, diagram: Diagram) -> Iterator[Position]:
        """Those with the diagram's marks, in a game that never changes a filled cell."""
        pending, seen = [self.position(board, ())], set[Hashable]()
        for _ in range(_MOST_POSITIONS_TRIED // board.size + board.size):
            position = pending.pop()
            marks = tuple(None if value is None else self.value_text(value).upper() for value in position.values)
            if marks == diagram.marks:
                yield position
            elif all(mark in (None, drawn) for mark, drawn in zip(marks, diagram.marks, strict=True)):
                for cell in (cell for cell in position.moves if diagram.marks[cell]):
                    after = self.after(board, position, (cell,))
                    value = after.values[cell]
                    is_drawn = value is not None and self.value_text(value).upper() == diagram.marks[cell]
                    if is_drawn and (key := after.key) not in seen:
                        seen.add(key)
                        pending.append(after)
            if not pending:
                return
        raise InputError("too many orders of moves could lead to this position: give the moves")

    def past_limit(self, position: Position) -> str | None:
        """Why an unfinished position cannot be searched exactly, if it cannot."""
        return None

    def play(self, board: Board, order: Order) -> Values:
        return list(self.position(board, order).values)

    def score(self, board: Board, order: Order, values: Values) -> int:
        position = self.position(board, order)
        if position.mover is not None:
            raise IllegalGame(
                f"the game is unfinished: {self.sides[position.mover]} can still play {board.label(position.moves[0])}"
            )
        return position.lead

    def outcomes(self, board: Board, before: Position, turn: Order) -> Iterator[Position]:
        """Every position that the mover can make of a turn. Only a cascade leaves more than one."""
        pending, asked, found = [self.after(board, before, turn)], set(), set()
        for position in pending:
            if (question := (position.values, frozenset(position.order))) not in asked:
                asked.add(question)
                pending += (self.position(board, (*position.order, cell)) for cell in position.contested)
            if position.values not in found:
                found.add(position.values)
                yield position

    def successors(self, board: Board, position: Position) -> Iterator[Position]:
        """Every position that is one turn on. The same player may be to move in it."""
        return (after for turn in position.turns for after in self.outcomes(board, position, turn))


def start_of(rules: Rules) -> str | None:
    """The drawn position that games begin from, on one line; None for the empty board."""
    return rules.start_text if isinstance(rules, GameRules) else None


def for_two(rules: Rules) -> GameRules:
    if not isinstance(rules, GameRules):
        raise InputError(f"{rules.name} is a solitaire, not a game for two")
    return rules
