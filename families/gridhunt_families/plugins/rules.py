"""A plug-in's class as Rules. What it promises, such as a symmetry or a bound, is tested on replayed games."""

import inspect
import operator
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from gridhunt_families.plugins.api import GameForTwo, GridPuzzle, Placement, Puzzle, Solitaire
from gridhunt_families.plugins.modules import digest_of, source_files
from gridhunt_families.plugins.orders import find_order
from gridhunt_families.plugins.plays import GridPlay, Play, defines
from gridhunt_puzzles.boards import Board, Order, Permutation, check_neighbours, parse_board
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError, PluginError
from gridhunt_puzzles.game_rules import Diagram, GameRules, Position
from gridhunt_puzzles.moves import cell_of, choosing, mapped
from gridhunt_puzzles.puzzles import warn_once
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Published, Rules, Source, Values, WrongGrid

MAX_EXACT_CELLS = 128  # empty ones, for solving a game for two
_SYMMETRY_WORK, _SAMPLE_WORK = 1_000_000, 150_000  # where a move costs 30 and 1 for each cell. A million is about 0.2 s
_MOST_IMAGES = 12  # that a game which has been found is tested under


@dataclass(frozen=True)
class PluginRules(Rules):
    puzzle: Any = field(kw_only=True, compare=False)  # a Puzzle's class, or the one instance of a GridPuzzle

    def begin(self, board: Board) -> Play:
        return _first_position(self, board).copy()

    def prepare(self, board: Board) -> Board:
        if not self.begin(board).moves():
            raise InputError(f"{self.name} has no first move on the board {board.name}")
        return board

    def played(self, board: Board, order: Sequence[int]) -> Play:
        """A placement is played in reading order, as a proof plays it."""
        play = self.begin(board)
        for move in sorted(order) if self.is_placement else order:
            if not play.allows(move):
                what = f"cell {board.label(move)}" if cell_of(move) == move else board.moves_text([move])
                if self.is_placement:
                    error = IllegalGame(f"{what} does not fit with the pieces before it, by the rules of {self.name}")
                    raise error.about(cell=board.cells[cell_of(move)])
                raise IllegalGame(f"move {len(play.order) + 1}: the rules of {self.name} do not allow {what} now")
            play.play(move)
        return play

    def random_games(self, board: Board, seed: int, most: int, work: float) -> Iterator[Order]:
        """Legal moves, which may come to a dead end. They are seeded, so every process comes to the same verdicts."""
        rng = random.Random(seed)
        for _ in range(most):
            play = self.begin(board)
            if self.is_placement:
                pieces = play.moves()
                for move in rng.sample(pieces, rng.choice((len(pieces), rng.randint(1, len(pieces))))):
                    if play.allows(move):
                        play.put(move)
            while not self.is_placement and (moves := play.moves()):
                play.play(rng.choice(moves))
            yield play.order
            if (work := work - len(play.order) * (30 + board.size)) < 0:
                return

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        return symmetry in _kept(self, board)

    def turns_onto(self, board: Board, spec: str, image: Permutation) -> bool:
        turnable = self.puzzle.turnable if isinstance(self.puzzle, GridPuzzle) else self.puzzle.symmetric
        if not (turnable and _first_position(self, board).keeps(image)):
            return False
        other = parse_board(spec, board.neighbours)
        back = tuple(sorted(range(board.size), key=image.__getitem__))
        return _pass(self, board, other, [image]) and _pass(self, other, board, [back])

    def counterexample(self, board: Board, other: Board, images: Sequence[Permutation], order: Order) -> str | None:
        """What is wrong, if one of these maps takes the game to one that ends differently."""
        ending = _ending(Problem(self, board), order)
        for image in images:
            if (theirs := _ending(Problem(self, other), turned := mapped(order, image))) != ending:
                return (
                    f'the plug-in {self.name} claims a false symmetry: on {board.name}, "{board.moves_text(order)}" '
                    f'{ending}, but on {other.name} its image "{other.moves_text(turned)}" {theirs}'
                )
        return None


@lru_cache(maxsize=64)
def _first_position(rules: PluginRules, board: Board) -> Play:
    return (GridPlay if isinstance(rules.puzzle, GridPuzzle) else Play)(rules, board, rules.puzzle)


@lru_cache(maxsize=256)
def _kept(rules: PluginRules, board: Board) -> frozenset[Permutation]:
    """Without the identity. One false claim casts doubt on the rest, so then there are none."""
    others = set(board.kind.symmetries(board)) - {tuple(range(board.size))}
    claimed = sorted(image for image in others if _first_position(rules, board).keeps(image))
    return frozenset(claimed if claimed and _pass(rules, board, board, claimed) else ())


def _pass(rules: PluginRules, board: Board, other: Board, images: Sequence[Permutation]) -> bool:
    for order in rules.random_games(board, 0, 200, _SYMMETRY_WORK / (len(images) + 2)):
        if fault := rules.counterexample(board, other, images, order):
            warn_once(f"{fault}. No symmetry is used there")
            return False
    return True


def _ending(problem: Problem, order: Order) -> str:
    try:
        values = problem.play(order)
    except IllegalGame:
        return "is illegal"
    try:
        return f"scores {problem.rules.score_text(problem.rules.score(problem.board, order, values))}"
    except IllegalGame:
        return "is unfinished"


@dataclass(frozen=True)
class PluginGame(PluginRules, GameRules):
    def position(self, board: Board, order: Order) -> Position:
        play = self.played(board, order)
        moves = tuple(play.moves())
        return Position(order, tuple(play.values), len(order) % 2 if moves else None, moves, play.ask("scores", _pair))

    def lead(self, play: Play) -> int:
        first, second = play.ask("scores", _pair)
        return first - second

    def set_up(self, board: Board, diagram: Diagram) -> tuple[GameRules, Order]:
        if self.puzzle.uses_order:
            raise InputError(f"a drawing does not show a position of {self.name}, which depends on the moves' order")
        return super().set_up(board, diagram)

    def past_limit(self, position: Position) -> str | None:
        empty = position.values.count(None)
        return f"it has {empty:,} empty cells, and the limit is {MAX_EXACT_CELLS}" if empty > MAX_EXACT_CELLS else None


def _pair(scores: Any) -> tuple[int, int]:
    first, second = map(operator.index, scores)
    return first, second


@dataclass(frozen=True)
class PluginSolitaire(PluginRules):
    def play(self, board: Board, order: Order) -> Values:
        return list(_last_position(self, board, order).values)

    def score(self, board: Board, order: Order, values: Values) -> int:
        play = _last_position(self, board, order)
        if (score := play.score()) is None:
            raise IllegalGame(play.unfinished())
        return score

    def next_moves(self, board: Board, order: Order) -> Sequence[int]:
        return self.played(board, order).moves()

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        if not self.is_placement:
            return find_order(self.begin(board), values, self.maximise)
        pieces = [(cell, value) for cell, value in enumerate(values) if value]
        colours = self.begin(board).puzzle.colours
        for cell in (cell for cell, value in pieces if not 1 <= value <= colours):
            raise WrongGrid(f"cell {board.label(cell)} holds no piece of {self.name}").about(cell=board.cells[cell])
        order = tuple(choosing(cell, value) if self.chooses_values else cell for cell, value in pieces)
        try:
            self.score(board, order, list(values))
        except IllegalGame as error:
            raise WrongGrid(str(error)).about(**error.facts) from None
        return order

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return self.is_placement

    def examine(self, board: Board, order: Order) -> int | None:
        """Calls all the rules at each of these legal moves, and returns the score. Raises PluginError at a mistake."""
        play, tightest, sign = self.begin(board), None, 1 if self.maximise else -1
        for move in (*(sorted(order) if self.is_placement else order), None):
            state, moves = play.key(), play.moves()
            bound, score, _ = play.bound(), play.score(), play.guess()
            if play.key() != state:
                raise play.mistake("moves", "it, or finished(), score(), bound() or guess(), changes the state")
            if bound is not None and (tightest is None or sign * bound < sign * tightest[0]):
                tightest = bound, len(play.order)
            if score is not None and tightest and sign * score > sign * tightest[0]:
                cause = f"it gives {to_text(tightest[0])} after {tightest[1]} moves"
                raise play.mistake("bound", f"a wrong bound(): {cause} of a game that scores {to_text(score)}")
            if move is not None:
                if move not in moves:
                    raise play.mistake("fits", f"{board.moves_text([move])} fits in one order, and not in another")
                play.play(move)
        if self.is_placement:
            self._examine_placement(board, order, score)
        return score

    def _examine_placement(self, board: Board, order: Order, score: int | None) -> None:
        """Adds the pieces backwards, and removes the first to be added."""
        play, without = self.begin(board), self.begin(board)
        for move in sorted(order, reverse=True):
            if not play.allows(move):
                raise play.mistake("fits", f"{board.moves_text([move])} fits in one order, and not in another")
            play.put(move)
        if play.score() != score:
            raise play.mistake("score", "it, or finished(), depends on the order of the pieces")
        for move in play.order[1:]:
            without.put(move)
        if order:
            play.lift(play.order[0])
        if (play.moves(), play.score()) != (without.moves(), without.score()):
            raise play.mistake("remove", f"it does not undo add() for {board.moves_text([max(order)])}")

    def examine_found(self, board: Board, order: Order) -> int | None:
        """A good game may show a false bound or symmetry that random games do not."""
        score, images = self.examine(board, order), sorted(_kept(self, board))
        images = random.Random(len(order)).sample(images, min(len(images), _MOST_IMAGES))
        if fault := self.counterexample(board, board, images, order):
            raise PluginError(fault)
        return score


@lru_cache(maxsize=64)
def samples(rules: PluginSolitaire, board: Board) -> list[Order]:
    """Seeded random games, which have been examined."""
    games = list(rules.random_games(board, 1, 100, _SAMPLE_WORK / (1 + 3 * rules.chooses_values)))
    for order in games:
        rules.examine(board, order)
    return games


@lru_cache(maxsize=1)
def _last_position(rules: PluginSolitaire, board: Board, order: Order) -> Play:
    """The referee asks for a game's values, and then for its score."""
    return rules.played(board, order)


def is_puzzle(definition: object) -> bool:
    return isinstance(definition, type) and issubclass(definition, Puzzle | Solitaire | GameForTwo)


def as_rules(name: str, definition: Any) -> Rules:
    """The name may end in a parameter. Raises TypeError or InputError if the class is not a whole puzzle."""
    if not is_puzzle(definition):
        raise TypeError("it must name a subclass of gridhunt.Puzzle, Placement, Solitaire or GameForTwo")
    if missing := sorted(definition.__abstractmethods__):
        raise TypeError(f"{definition.__name__} lacks the abstract method {', '.join(missing)}")
    puzzle = definition if issubclass(definition, Puzzle) else definition()
    check_neighbours(str(puzzle.neighbours))
    summary, _, rest = inspect.cleandoc(definition.__doc__ or name).partition("\n")
    facts: dict[str, Any] = {
        "name": name,
        "puzzle": puzzle,
        "summary": summary.rstrip("."),
        "how_to_play": " ".join(rest.split()),
        "default_neighbours": puzzle.neighbours,
        "plugin": True,
        "version": operator.index(puzzle.version),
        "digest": digest_of(definition),
        "source": Source(definition, source_files(definition)),
    }
    if isinstance(puzzle, GameForTwo):
        return PluginGame(**facts)
    if isinstance(puzzle, Solitaire):
        return PluginSolitaire(maximise=bool(puzzle.maximise), **facts)
    is_placement = issubclass(definition, Placement)
    if is_placement and defines(definition, "add") != defines(definition, "remove"):
        raise TypeError("a Placement must define both add() and remove(), or neither")
    if is_placement and (defines(definition, "moves") or defines(definition, "play")):
        raise TypeError("a Placement defines fits(), add() and remove() in place of moves() and play()")
    if not all(isinstance(each, Published) for each in puzzle.published):
        raise TypeError("published must be a list of gridhunt.Published")
    return PluginSolitaire(
        maximise=bool(puzzle.maximise),
        sequence=puzzle.sequence,
        published=tuple(puzzle.published),
        takes_parameter=len(inspect.signature(definition).parameters) > 1,
        parameter=int(name.partition(":")[2]) if ":" in name else None,
        chooses_values=len(inspect.signature(puzzle.fits if is_placement else puzzle.play).parameters) > 2,
        is_placement=is_placement,
        **facts,
    )
