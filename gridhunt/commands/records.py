"""`verify` and `submit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt.commands.output import print_result
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import Result, submitted_by

GameFile = Annotated[str, Argument(metavar="FILE", help="A grid or an order of moves; - reads standard input.")]
GameBoard = Annotated[str | None, Option("--board", metavar="BOARD", help="Needed unless it is a plain rectangle.")]


def verify(
    puzzle: options.Puzzle,
    file: GameFile = "-",
    board: GameBoard = None,
    neighbours: options.Neighbours = None,
    coordinator: Annotated[str | None, Option(hidden=True)] = None,  # the referee is the same everywhere
    as_json: options.AsJson = False,
) -> None:
    """Replay a game in exact integers, and print its score."""
    game = arguments.game(puzzle, Path(file), board, neighbours)
    print_result(Result(**result_fields(game.problem, game, None)), as_json)


def submit(
    how: options.Usual,
    puzzle: options.Puzzle,
    file: GameFile = "-",
    board: GameBoard = None,
    neighbours: options.Neighbours = None,
    by: Annotated[str | None, Option(metavar="NAME", help="Who found it.")] = None,
) -> None:
    """Verify a game, and store it if it is a record."""
    game = arguments.game(puzzle, Path(file), board, neighbours)
    credit = submitted_by(by)
    submission = how.client.submit(game, credit)
    print_result(submission, how.as_json)
    if not how.as_json:
        before = f"the best known was {submission.previous}" if submission.previous else "none was known"
        print(f"record: {'yes' if submission.improved else 'no'}, {before}")
        stored = ", ".join(str(each.problem) for each in submission.stored)
        print(f"stored as the record of {stored}" if stored else "no game was stored")
        if submission.finder_added:
            print("the finder's name was added to the record")
