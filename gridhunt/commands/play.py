"""`play`."""

import random
from typing import Annotated, Literal

from typer import Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt_plans.options import seconds as in_seconds
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import GameRules


def play(
    game: Annotated[str, options.puzzle("GAME")],
    board: options.Board,
    neighbours: options.Neighbours = None,
    position: options.Position = None,
    to_move: options.ToMove = None,
    moves: options.Moves = None,
    against: Annotated[Literal["engine", "human"] | None, Option(help="Default: engine; a solitaire has none.")] = None,
    second: Annotated[bool, Option("--second", help="Let the opponent start.")] = False,
    think: Annotated[str, Option(metavar="TIME", help="The engine's time for a move, a hint or a solitaire.")] = "1s",
    match: Annotated[bool, Option("--match", help="Add up two rounds, the other player starting the second.")] = False,
    pie: Annotated[bool, Option("--pie", help="In NZ, one makes three moves and the other picks a side.")] = False,
    seed: Annotated[int | None, Option(metavar="N", help="For the engine's sampling. Default: a fresh one.")] = None,
    coordinator: options.Coordinator = None,
) -> None:
    """Play in the terminal: a solitaire, or against the engine or another person."""
    from gridhunt.play.engine import Engine
    from gridhunt.play.sessions import ENGINE, Session, help_text
    from gridhunt.play.terminal import Abandoned

    problem = arguments.problem(game, board, neighbours)
    rules = problem.rules
    if (seconds := in_seconds(think)) is None:
        raise InputError("the engine cannot think for ever: give --think a time such as 5s")
    if pie and not (isinstance(rules, GameRules) and rules.pie):
        raise InputError(f"--pie is for the games of NZ, not {game}")
    if pie and (position or moves):
        raise InputError("--pie starts from the empty board, and takes no --position or --moves")
    if rules.has_records and (match or (second and not against)):
        raise InputError(f"{game} is a solitaire, which has no --match, and no --second without --against")
    if position == "-":
        raise InputError("play reads its moves from standard input: give the position as a file, or as its rows")
    drawing = arguments.position(arguments.drawing_or_file(position), to_move)
    start = arguments.request("solve", problem, position=drawing, prefix=moves)
    session = Session(start.problem, Engine(seconds, random.Random(seed)), start.opening, pie)
    players = (["Player 1", "Player 2"] if against == "human" else ["Player", ENGINE])[:: -1 if second else 1]
    print(f"{start.problem}. {rules.summary}.\n{help_text(problem)}")
    try:
        if rules.has_records:
            session.solitaires(players if against else players[:1], coordinator)
        else:
            (session.match if match else session.game)(players)
    except Abandoned as why:
        print(why)
