"""The ways to play: alone, by comparing solitaire scores, or head to head. Each is made of rounds."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from gridhunt.play.engine import PIE_MOVES, Engine
from gridhunt.play.terminal import ask, draw, linked_picture, picture
from gridhunt_coordinator.clients.base import connect
from gridhunt_plans.minimax.questions import Advice
from gridhunt_puzzles.boards import Order, parse_moves
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound
from gridhunt_puzzles.game_rules import SECOND, GameRules, for_two, pairs_text
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Problem

ENGINE = "The engine"  # a player of any other name is a person


def help_text(problem: Problem) -> str:
    pairs = " For a link or a swap, type its two cells, such as 0,0 1,1." * problem.rules.repeats_cells
    form = "row,column=value, such as 0,2=1" if problem.rules.chooses_values else "row,column, such as 0,2"
    return f"Type a cell as {form}.{pairs} Or type hint, undo, help or quit."


@dataclass
class Round:
    problem: Problem
    engine: Engine  # which gives the hints too
    players: Sequence[str]  # one for a solitaire, and otherwise the first and the second
    order: Order
    _before_typed_moves: list[Order] = field(default_factory=list)
    _has_stopped: bool = False

    def play(self, moves: float = math.inf) -> Order:
        """To the end of the game, or until it has so many moves."""
        try:
            while not self._has_stopped and (player := self._show()) and len(self.order) < moves:
                if player.startswith(ENGINE):
                    print(f"{ENGINE} is thinking...", flush=True)
                    advice = self.engine.advise(self.problem, self.order)
                    print(f"{ENGINE} plays {self._described(advice)}")
                    self.order += tuple(advice.turn)
                else:
                    self._typed_turn(player)
        finally:
            print(f"Moves: {self.problem.board.moves_text(self.order) or 'none'}")
        return self.order

    def _show(self) -> str | None:
        """Draws the game, and returns who is to move."""
        rules, board = self.problem.rules, self.problem.board
        if not isinstance(rules, GameRules):
            draw(picture(self.problem, self.problem.play(self.order)))
            with suppress(IllegalGame):  # the game cannot end here
                score = self.problem.replay(self.order).score
                if set(rules.next_moves(board, self.order)) <= set(self.order):
                    return None
                print(f"Type stop to end with a score of {to_text(score)}.")
            return self.players[0]
        position = rules.position(board, self.order)
        draw(linked_picture(self.problem, position))
        if position.loop:
            print("The winning loop is in square brackets.")
        if rules.most_lead is None:
            print(f"Scores. {_listed(rules.sides, position.scores)}")
        if position.passed is not None:
            print(f"{rules.sides[position.passed]} has no legal move, and passes.")
        if swaps := [cells for cells in position.pairs if position.values[cells[0]] != position.values[cells[1]]]:
            print(f"The move may begin with one of these swaps: {pairs_text(board, swaps)}")
        return None if position.mover is None else f"{self.players[position.mover]} ({rules.sides[position.mover]})"

    def _described(self, advice: Advice) -> str:
        turn = self.problem.board.moves_text(advice.turn)
        value = None if advice.value is None else self.problem.rules.score_text(advice.value)
        return turn if value is None else f"{turn} (value with best play: {value})"

    def _hint(self) -> str:
        if not self.problem.rules.has_records:
            return self._described(self.engine.advise(self.problem, self.order))
        try:
            game = self.engine.play_solitaire(self.problem, self.order)
        except NotFound as error:
            return f"undo, since {error}"
        cell = self.problem.board.moves_text(game.order[len(self.order) :][:1]) or "stop"
        return f"{cell} (a score of {to_text(game.score)} can be reached from there)"

    def _typed_turn(self, prompt: str) -> None:
        """Asks until the game has changed."""
        before = self.order
        while self.order == before and not self._has_stopped:
            try:
                match answer := ask(prompt):
                    case "u" | "undo" if self._before_typed_moves:
                        self.order = self._before_typed_moves.pop()
                    case "u" | "undo":
                        print("There is no move to undo.")
                    case "hint":
                        print(f"Hint: {self._hint()}")
                    case "" | "?" | "h" | "help":
                        print(help_text(self.problem))
                    case "stop":
                        self._has_stopped = bool(self.problem.replay(self.order))  # which refuses an unfinished game
                    case _:
                        self.order = self._with_fills_chosen(self._with_move(answer))
                        self._before_typed_moves.append(before)
            except (IllegalGame, InputError) as error:
                print(f"Illegal move: {re.sub(r'^move [0-9]+: ', '', str(error))}")

    def _cells(self, answer: str, most: int) -> Order:
        answer = re.sub(r"^\(?([0-9]+)[ ,]+([0-9]+)\)? *(=|$) *", r"\1,\2\3", answer)
        cells = parse_moves(re.sub(r"^(?:link|swap)\b|[()]|(?<=[0-9) ])-", " ", answer) if most > 1 else answer)
        if not 1 <= len(cells) <= most:
            raise InputError("type one cell at a time" + ", or the two of a link or a swap" * (most > 1))
        return self.problem.board.order_of(cells)

    def _with_move(self, answer: str) -> Order:
        rules, board = self.problem.rules, self.problem.board
        turn = self._cells(answer, most=2 if rules.repeats_cells else 1)
        label = board.label(cell := cell_of(turn[0]))
        if len(turn) == 2 and not any(cell in pair for pair in for_two(rules).position(board, self.order).pairs):
            raise IllegalGame(f"no link or swap is open at cell {label}")
        # The referee might read a filled cell as a choice of fill, or as half a pair.
        if len(turn) == 1 and self.problem.play(self.order)[cell] is not None:
            raise IllegalGame(f"cell {label} is already filled")
        self.problem.play(self.order + turn)
        return self.order + turn

    def _with_fills_chosen(self, order: Order) -> Order:
        rules, board = self.problem.rules, self.problem.board
        while isinstance(rules, GameRules) and (position := rules.position(board, order)).contested:
            draw(picture(self.problem, position.values, position.contested))
            print(f"The order of the fills matters: {board.moves_text(position.contested)} could take the other colour")
            if not (answer := ask("Type one to change it, or nothing to keep the board as shown")):
                break
            try:
                if (cell := self._cells(answer, most=1)[0]) not in position.contested:
                    raise InputError(f"cell {board.label(cell)} is not one of them")
                order += (cell,)
            except GridhuntError as error:
                print(f"Illegal choice: {error}")
        return order


@dataclass(frozen=True)
class Session:
    problem: Problem
    engine: Engine
    opening: Order = ()
    pie: bool = False  # the first player offers an opening, and the second picks a side

    def solitaires(self, players: Sequence[str], coordinator: str | None = None) -> None:
        """Each player has a game of their own on the same board."""
        problem, scores = self.problem, []
        for player in players:
            if player == ENGINE:
                print(f"{ENGINE} is thinking...", flush=True)
                draw(picture(problem, (game := self.engine.play_solitaire(problem, self.opening)).values))
            else:
                game = problem.replay(Round(problem, self.engine, [player], self.opening).play())
            scores.append(game.score)
        try:
            best = connect(coordinator).record(problem)
            known = f"{best.score}{' (optimal)' * best.is_proved}"
        except GridhuntError as error:
            known = "none yet for this board" if isinstance(error, NotFound) else f"unavailable ({error})"
        print(f"Final score. {_listed(players, scores)}. Best known: {known}.")
        if len(players) == 2:
            _announce(players, (scores[0] - scores[1]) * (1 if problem.rules.maximise else -1), "")

    def game(self, players: Sequence[str]) -> tuple[int, int]:
        """Returns the players' scores."""
        rules, board, opening = for_two(self.problem.rules), self.problem.board, self.opening
        swapped = rules.position(board, opening).mover == SECOND  # the first of them moves next
        if self.pie:
            opening, swapped = self._pie(*players)
        seated = players[::-1] if swapped else players
        game = self.problem.replay(Round(self.problem, self.engine, seated, opening).play())
        margin = "" if rules.most_lead else f" by {to_text(abs(game.score))}"
        _announce(seated, game.score, f" as {rules.sides[game.score < 0]}{margin}")
        scores = rules.position(board, game.order).scores
        return scores[::-1] if swapped else scores

    def match(self, players: Sequence[str]) -> None:
        """Adds up two rounds, the other player starting the second."""
        print(f"Round 1 of 2: {players[0]} starts.")
        first = self.game(players)
        print(f"Round 2 of 2: {players[1]} starts.")
        second = self.game(players[::-1])
        totals = first[0] + second[1], first[1] + second[0]
        print(f"Match totals. {_listed(players, totals)}.")
        _announce(players, totals[0] - totals[1], " the match")

    def _pie(self, offerer: str, chooser: str) -> tuple[Order, bool]:
        """The opening, and whether the chooser took N."""
        print(f"{offerer} makes the first three moves, for N, Z and N. {chooser} then picks a side.")
        offer = self.engine.offer_pie(self.problem) if offerer == ENGINE else ()
        offer = Round(self.problem, self.engine, [offerer, offerer], offer).play(PIE_MOVES)
        if chooser == ENGINE:
            side = "z" if self.engine.advise(self.problem, offer).prospects >= 0.5 else "n"
        else:
            while (side := ask(f"{chooser}, play N or Z? Z moves next")) not in ("n", "z"):
                print("Type N or Z.")
        print(f"{chooser} takes {side.upper()}.")
        return offer, side == "n"


def _listed(names: Sequence[str], scores: Sequence[int]) -> str:
    return "; ".join(f"{name}: {to_text(score)}" for name, score in zip(names, scores, strict=True))


def _announce(players: Sequence[str], lead: int, how: str) -> None:
    print(f"{players[lead < 0]} wins{how}." if lead else "A draw.")
