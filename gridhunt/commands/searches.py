"""`search`, `prove` and `solve`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gridhunt import arguments
from gridhunt.commands import foreground, options
from gridhunt_plans.campaign import Campaign
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.validation import naming_the_field


def search(
    how: options.How,
    puzzle: Annotated[str | None, options.puzzle("PUZZLE")] = None,
    boards: Annotated[list[str] | None, Argument(metavar="BOARD...", help=options.BOARDS_HELP)] = None,
    open_boards: Annotated[
        bool, Option("--open", help="Take the unproved boards in turn, of this puzzle or of all, until stopped.")
    ] = False,
    turn: Annotated[str | None, Option(metavar="1m", help="With --open, the time for each board at a go.")] = None,
    neighbours: options.Neighbours = None,
    **fields: Any,
) -> None:
    """Look for a record on each board: for 30 s, or until cancelled if detached."""
    if fields["time"] is None and not (how.detach or open_boards):
        fields["time"] = arguments.SEARCH_SECONDS
    if fields["start"] is not None:
        if open_boards or arguments.are_several(boards or []):
            raise InputError("a game to improve belongs to one board")
        fields["start"] = Path(fields["start"])
    if open_boards:
        return _run_many(how, puzzle, boards or [], neighbours, fields, open=True, turn=turn)
    if puzzle is None or not boards or turn:
        raise InputError("--turn goes with --open" if turn else "give a PUZZLE and a BOARD, as in: search sums 8x8")
    return _run(how, "search", puzzle, boards, neighbours, **fields)


def prove(
    how: options.How,
    puzzle: options.Puzzle,
    boards: options.Boards,
    neighbours: options.Neighbours = None,
    estimate: Annotated[bool, Option("--estimate", help="Only sample the proof, and print its core-hours.")] = False,
    **fields: Any,
) -> None:
    """Prove the optimum. Stopped early, it gives a bound, and the same command resumes it."""
    _run(how, "estimate" if estimate else "prove", puzzle, boards, neighbours, **fields)


def solve(
    how: options.How,
    game: Annotated[str, options.puzzle("GAME", "A game for two, such as sums-duel or nz-quax.")],
    boards: options.Boards,
    neighbours: options.Neighbours = None,
    position: options.Position = None,
    to_move: options.ToMove = None,
    moves: options.Moves = None,
    **fields: Any,
) -> None:
    """Find the value of a game for two, and a line of best play."""
    drawing = arguments.position(arguments.drawing_or_file(position), to_move)
    _run(how, "solve", game, boards, neighbours, position=drawing, prefix=moves, **fields)


def _run(how: options.How, kind: str, puzzle: str, boards: list[str], neighbours: str | None, **fields: Any) -> None:
    if arguments.are_several(boards):
        return _run_many(how, puzzle, boards, neighbours, {"kind": kind, **fields})
    request = arguments.request(kind, arguments.problem(puzzle, boards[0], neighbours), **fields)
    return foreground.run(how, lambda: [how.client.launch(request)])


def _run_many(
    how: options.How, puzzle: str | None, boards: list[str], neighbours: str | None, fields: dict[str, Any], **more: Any
) -> None:
    specs = [problem.board.spec for problem in arguments.problems(puzzle or "", boards, neighbours)]
    named = {"puzzle": puzzle, "boards": specs, "neighbours": neighbours, "options": arguments.given(fields)}
    with naming_the_field():
        campaign = Campaign.model_validate(named | more)
    foreground.run(how, lambda: how.client.launch_campaign(campaign), several=not campaign.open)
