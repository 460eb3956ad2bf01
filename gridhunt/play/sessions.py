"""The ways to play: alone, by comparing solitaire scores, or head to head. Each is made of rounds."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gridhunt import api
from gridhunt.play.engine import PIE_MOVES, Engine
from gridhunt.play.terminal import Abandoned, Terminal, linked_picture, picture
from gridhunt_plans.minimax.questions import Advice
from gridhunt_puzzles.boards import Order, parse_moves
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound
from gridhunt_puzzles.game_rules import SECOND, GameRules, Position, for_two, pairs_text
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Game, Problem


def help_text(problem: Problem) -> str:
    pairs = " For a link or a swap, type its two cells, such as 0,0 1,1." * problem.rules.repeats_cells
    form = "row,column=value, such as 0,2=1" if problem.rules.chooses_values else "row,column, such as 0,2"
    return f"Type a cell as {form}.{pairs} Or type hint, undo, help or quit."


@dataclass(frozen=True)
class Person:
    name: str
    adviser: Engine = field(default_factory=lambda: Engine(1.0))  # gives the hints


Player = Person | Engine


class Round:
    """`players` holds one for a solitaire, and otherwise the first and the second."""

    def __init__(self, terminal: Terminal, problem: Problem, players: Sequence[Player], opening: Order = ()) -> None:
        self._terminal, self._problem, self._players = terminal, problem, players
        self._before_typed_moves: list[Order] = []
        self._rules = problem.rules if isinstance(problem.rules, GameRules) else None  # None in a solitaire
        self.order, self._has_stopped = opening, False

    def play(self) -> Game:
        self.play_until(math.inf)
        self._terminal.say(f"Moves: {self._problem.board.moves_text(self.order)}")
        return self._problem.replay(self.order)

    def play_until(self, moves: float) -> None:
        try:
            while (mover := self._show()) is not None and len(self.order) < moves:
                player = self._players[mover]
                if isinstance(player, Engine):
                    self._engine_turn(player)
                else:
                    self._typed_turn(player, player.name + self._side(mover))
        except Abandoned:
            if self.order:
                self._terminal.say(f"Moves so far: {self._problem.board.moves_text(self.order)}")
            raise

    def _position(self, order: Order) -> Position:
        return for_two(self._problem.rules).position(self._problem.board, order)

    def _side(self, mover: int) -> str:
        return f" ({self._rules.sides[mover]})" if self._rules else ""

    def _show(self) -> int | None:
        """Draws the game, and returns who is to move."""
        if self._rules is None:
            self._terminal.draw(picture(self._problem, self._problem.play(self.order)))
            try:
                score = self._problem.replay(self.order).score
            except IllegalGame:
                return 0
            moves_left = set(self._problem.rules.next_moves(self._problem.board, self.order)) - set(self.order)
            if self._has_stopped or not moves_left:
                return None
            self._terminal.say(f"Type stop to end with a score of {to_text(score)}.")
            return 0
        rules, position = self._rules, self._position(self.order)
        self._terminal.draw(linked_picture(self._problem, position))
        if position.loop:
            self._terminal.say("The winning loop is in square brackets.")
        if rules.most_lead is None:
            scores = zip(rules.sides, position.scores, strict=True)
            self._terminal.say("Scores: " + ", ".join(f"{side} {to_text(score)}" for side, score in scores))
        if position.passed is not None:
            self._terminal.say(f"{rules.sides[position.passed]} has no legal move, and passes.")
        if swaps := [cells for cells in position.pairs if position.values[cells[0]] != position.values[cells[1]]]:
            self._terminal.say(f"The move may begin with one of these swaps: {pairs_text(self._problem.board, swaps)}")
        return position.mover

    def _engine_turn(self, engine: Engine) -> None:
        self._terminal.say(f"{engine.name} is thinking...")
        advice = engine.advise(self._problem, self.order)
        self._terminal.say(f"{engine.name} plays {self._described(advice)}")
        self.order += tuple(advice.turn)

    def _described(self, advice: Advice) -> str:
        board, position = self._problem.board, self._position(self.order)
        turn = board.moves_text(advice.turn)
        if tuple(advice.turn) in position.pairs:
            first, second = (position.values[cell] for cell in advice.turn)
            turn = f"the {'link' if first == second else 'swap'} {turn}"
        value = None if advice.value is None else self._problem.rules.score_text(advice.value)
        return turn if value is None else f"{turn} (value with best play: {value})"

    def _hint(self, adviser: Engine) -> str:
        if self._rules:
            return self._described(adviser.advise(self._problem, self.order))
        try:
            game = adviser.play_solitaire(self._problem, self.order)
        except NotFound as error:
            return f"undo, since {error}"
        cell = self._problem.board.moves_text(game.order[len(self.order) :][:1]) or "stop"
        return f"{cell} (a score of {to_text(game.score)} can be reached from there)"

    def _typed_turn(self, person: Person, prompt: str) -> None:
        """Asks until the game has changed."""
        before = self.order
        while self.order == before and not self._has_stopped:
            answer = self._terminal.ask(prompt)
            if answer in ("u", "undo"):
                self._undo()
            elif answer == "hint":
                self._terminal.say(f"Hint: {self._hint(person.adviser)}")
            elif answer in ("", "?", "h", "help"):
                self._terminal.say(help_text(self._problem))
            else:
                try:
                    if answer == "stop":
                        self._has_stopped = bool(self._problem.replay(self.order))  # which refuses an unfinished game
                        return
                    self.order = self._with_fills_chosen(self._with_move(answer))
                    self._before_typed_moves.append(before)
                except GridhuntError as error:
                    self._terminal.say(f"Illegal move: {re.sub(r'^move [0-9]+: ', '', str(error))}")

    def _undo(self) -> None:
        if self._before_typed_moves:
            self.order = self._before_typed_moves.pop()
        else:
            self._terminal.say("There is no move to undo.")

    def _cells(self, answer: str, most: int) -> Order:
        answer = re.sub(r"^\(?([0-9]+)[ ,]+([0-9]+)\)? *(=|$) *", r"\1,\2\3", answer)
        cells = parse_moves(re.sub(r"^(?:link|swap)\b|[()]|(?<=[0-9) ])-", " ", answer) if most > 1 else answer)
        if not 1 <= len(cells) <= most:
            raise InputError("type one cell at a time" + ", or the two of a link or a swap" * (most > 1))
        return self._problem.board.order_of(cells)

    def _with_move(self, answer: str) -> Order:
        turn = self._cells(answer, most=2 if self._problem.rules.repeats_cells else 1)
        label = self._problem.board.label(cell := cell_of(turn[0]))
        if len(turn) == 2 and not any(turn[0] in cells for cells in self._position(self.order).pairs):
            raise IllegalGame(f"no link or swap is open at cell {label}")
        # The referee might read a filled cell as a choice of fill, or as half a pair.
        if len(turn) == 1 and self._problem.play(self.order)[cell] is not None:
            raise IllegalGame(f"cell {label} is already filled")
        self._problem.play(self.order + turn)
        return self.order + turn

    def _with_fills_chosen(self, order: Order) -> Order:
        while self._rules and (position := self._position(order)).contested:
            self._terminal.draw(picture(self._problem, position.values, position.contested))
            cells = self._problem.board.moves_text(position.contested)
            self._terminal.say(f"The order of the fills matters: these could take the other colour: {cells}")
            answer = self._terminal.ask("Type one to change it, or nothing to keep the board as shown")
            if not answer:
                break
            try:
                if (cell := self._cells(answer, most=1)[0]) not in position.contested:
                    raise InputError(f"cell {self._problem.board.label(cell)} is not one of them")
                order += (cell,)
            except GridhuntError as error:
                self._terminal.say(f"Illegal choice: {error}")
        return order


Pair = tuple[Player, Player]


def play_solitaires(
    terminal: Terminal, problem: Problem, players: Sequence[Player], opening: Order, coordinator: str | None
) -> None:
    """Each player has a game of their own on the same board."""
    scores = [_solitaire(terminal, problem, player, opening).score for player in players]
    shown = (f"{player.name}: {to_text(score)}" for player, score in zip(players, scores, strict=True))
    terminal.say(f"Final score. {'; '.join(shown)}. Best known: {_best_known(problem, coordinator)}.")
    if len(players) == 2:
        _announce(terminal, players, (scores[0] - scores[1]) * (1 if problem.rules.maximise else -1), "")


def _best_known(problem: Problem, coordinator: str | None) -> str:
    try:
        best = api.best(
            problem.rules.name, problem.board.spec, neighbours=problem.board.neighbours, coordinator=coordinator
        )
    except NotFound:
        return "none yet for this board"
    except GridhuntError as error:
        return f"unavailable ({error})"
    return f"{best.json['score']} (optimal)" if best.status == "optimal" else str(best.json["score"])


def _solitaire(terminal: Terminal, problem: Problem, player: Player, opening: Order) -> Game:
    if not isinstance(player, Engine):
        return Round(terminal, problem, [player], opening).play()
    terminal.say(f"{player.name} is thinking...")
    game = player.play_solitaire(problem, opening)
    terminal.draw(picture(problem, game.values))
    return game


def play_game(terminal: Terminal, problem: Problem, players: Pair, pie: bool, opening: Order = ()) -> tuple[int, int]:
    """Returns the players' scores. With the pie, the first of them offers an opening and the second picks a side."""
    rules = for_two(problem.rules)
    swapped = rules.position(problem.board, opening).mover == SECOND  # the first of them moves next
    if pie:
        opening, swapped = _pie(terminal, problem, players)
    seated = players[::-1] if swapped else players
    game = Round(terminal, problem, seated, opening).play()
    margin = "" if rules.most_lead else f" by {to_text(abs(game.score))}"
    _announce(terminal, seated, game.score, f" as {rules.sides[game.score < 0]}{margin}")
    scores = rules.position(problem.board, game.order).scores
    return scores[::-1] if swapped else scores


def play_match(terminal: Terminal, problem: Problem, players: Pair, pie: bool, opening: Order = ()) -> None:
    """Adds up two rounds, the other player starting the second."""
    totals = [0, 0]
    for starter in (0, 1):
        terminal.say(f"Round {starter + 1} of 2: {players[starter].name} starts.")
        scores = play_game(terminal, problem, (players[starter], players[1 - starter]), pie, opening)
        totals[starter] += scores[0]
        totals[1 - starter] += scores[1]
    shown = (f"{player.name}: {to_text(total)}" for player, total in zip(players, totals, strict=True))
    terminal.say(f"Match totals. {'; '.join(shown)}.")
    _announce(terminal, players, totals[0] - totals[1], " the match")


def _announce(terminal: Terminal, players: Sequence[Player], lead: int, how: str) -> None:
    terminal.say(f"{players[lead < 0].name} wins{how}." if lead else "A draw.")


def _pie(terminal: Terminal, problem: Problem, players: Pair) -> tuple[Order, bool]:
    """The opening, and whether the chooser took N."""
    offerer, chooser = players
    terminal.say(f"{offerer.name} makes the first three moves, for N, Z and N. {chooser.name} then picks a side.")
    offer = Round(
        terminal, problem, [offerer, offerer], offerer.offer_pie(problem) if isinstance(offerer, Engine) else ()
    )
    offer.play_until(PIE_MOVES)
    if isinstance(chooser, Engine):
        side = "z" if chooser.advise(problem, offer.order).prospects >= 0.5 else "n"
    else:
        while (side := terminal.ask(f"{chooser.name}, play N or Z? Z moves next")) not in ("n", "z"):
            terminal.say("Type N or Z.")
    terminal.say(f"{chooser.name} takes {side.upper()}.")
    return offer.order, side == "n"
