"""`play`."""

import io
import random
import sys
from typing import Annotated

from typer import Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt_plans.options import seconds as in_seconds
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.game_rules import GameRules
from gridhunt_puzzles.referee import Problem

_OPPONENTS = ("engine", "human")


def play(
    game: Annotated[str, options.puzzle("GAME")],
    board: options.Board,
    neighbours: options.Neighbours = None,
    position: options.Position = None,
    to_move: options.ToMove = None,
    moves: options.Moves = None,
    against: Annotated[
        str | None,
        Option(
            metavar="engine|human", help="Default: the engine, or nobody in a solitaire, where scores are compared."
        ),
    ] = None,
    second: Annotated[bool, Option("--second", help="Let the opponent start.")] = False,
    think: Annotated[str, Option(metavar="TIME", help="The engine's time for a move, a hint or a solitaire.")] = "1s",
    match: Annotated[bool, Option("--match", help="Add up two rounds, the other player starting the second.")] = False,
    pie: Annotated[
        bool, Option("--pie", help="NZ only: the starter makes three moves, and the other player picks a side.")
    ] = False,
    seed: Annotated[int | None, Option(metavar="N", help="For the engine's sampling. Default: a fresh one.")] = None,
    coordinator: options.Coordinator = None,
) -> None:
    """Play in the terminal: a solitaire, or against the engine or another person."""
    from gridhunt.play import sessions
    from gridhunt.play.engine import Engine
    from gridhunt.play.sessions import Person, Player, help_text
    from gridhunt.play.terminal import Abandoned, Terminal

    problem, seconds = arguments.problem(game, board, neighbours), in_seconds(think)
    if seconds is None:
        raise InputError("the engine cannot think for ever: give --think a time such as 5s")
    _check_form(problem, against, second, match, pie)
    if position == "-":
        raise InputError("play reads its moves from standard input: give the position as a file, or as its rows")
    drawing = arguments.position(arguments.drawing_or_file(position), to_move)
    if pie and (drawing or moves):
        raise InputError("--pie starts from the empty board, and takes no --position or --moves")
    start = arguments.request("solve", problem, position=drawing, prefix=moves)
    problem, opening = start.problem, start.opening
    engine = Engine(seconds, random.Random(seed))
    players: sessions.Pair = (Person("Player 1", engine), Person("Player 2", engine))
    if against != "human":
        players = (Person("Player", engine), engine)
    players = players[::-1] if second else players
    terminal = Terminal(_keyboard(), sys.stdout)
    terminal.say(f"{problem}. {problem.rules.summary}.\n{help_text(problem)}")
    try:
        if problem.rules.has_records:
            taking_part: tuple[Player, ...] = players if against else players[:1]
            sessions.play_solitaires(terminal, problem, taking_part, opening, coordinator)
        else:
            (sessions.play_match if match else sessions.play_game)(terminal, problem, players, pie, opening)
    except Abandoned as why:
        terminal.say(str(why))


def _check_form(problem: Problem, against: str | None, second: bool, match: bool, pie: bool) -> None:
    name = problem.rules.name
    if against not in (None, *_OPPONENTS):
        raise InputError(f"unknown opponent {quoted(str(against))}: use {' or '.join(_OPPONENTS)}")
    if pie and not (isinstance(problem.rules, GameRules) and problem.rules.pie):
        raise InputError(f"--pie is for the games of NZ, not {name}")
    if problem.rules.has_records and match:
        raise InputError(f"--match is for a game for two, and {name} is a solitaire: use --against to compare scores")
    if problem.rules.has_records and second and not against:
        raise InputError(f"--second needs an opponent, and {name} is a solitaire: add --against")


def _keyboard() -> io.TextIOBase:
    """Standard input, on which bytes that are not text make an illegal move and not a crash."""
    if not isinstance(sys.stdin, io.TextIOWrapper):  # closed by the shell
        return io.StringIO()
    sys.stdin.reconfigure(errors="replace")
    return sys.stdin
