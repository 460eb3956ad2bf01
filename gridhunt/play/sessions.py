"""The ways to play: alone, by comparing solitaire scores, or head to head."""

from collections.abc import Sequence

from gridhunt import api
from gridhunt.play.engine import PIE_MOVES, Engine
from gridhunt.play.picture import picture
from gridhunt.play.rounds import Player, Round
from gridhunt.play.terminal import Terminal
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import GridhuntError, NotFound
from gridhunt_puzzles.game_rules import SECOND, for_two
from gridhunt_puzzles.referee import Game, Problem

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
