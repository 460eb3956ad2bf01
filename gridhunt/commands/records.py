"""`best`, `verify`, `submit` and `audit`: what is known, and whether a game or a proof holds."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gridhunt import arguments
from gridhunt.audits import DEFAULT_SAMPLE, Audit
from gridhunt.commands import options
from gridhunt.commands.output import absence_falls_short, note, print_json, print_result, table, warn
from gridhunt.commands.searches import attend
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.words import short
from gridhunt_coordinator.schemas.views import Change, Result, submitted_by
from gridhunt_puzzles.boards import check_neighbours
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.orientations import orientations


def best(
    how: options.Usual,
    puzzle: Annotated[str | None, options.puzzle("[PUZZLE]")] = None,
    boards: Annotated[list[str] | None, Argument(metavar="[BOARD...]", help=options.BOARDS_HELP)] = None,
    neighbours: options.Neighbours = None,
    since: Annotated[str | None, Option(metavar="12h", help="Only records and bounds that improved lately.")] = None,
    unproved: Annotated[bool, Option("--open", help="Only what is not proved.")] = False,
) -> None:
    """Look up the best known scores, and whether they are proved, and how far that is checked."""
    client = how.client
    check_neighbours(neighbours)
    problems = arguments.problems(puzzle, boards, neighbours) if puzzle and boards else []
    if len(problems) == 1 and not (since or unproved or arguments.are_several(boards or [])):
        with absence_falls_short():
            return print_result(client.record(problems[0]), how.as_json)
    if since is not None:
        wanted = {way.problem for problem in problems for way in orientations(problem)}
        known: list[Result] = [each for each in client.changes(since, puzzle) if not wanted or each.problem in wanted]
    else:
        known = [] if problems else client.records(puzzle)
        for problem in problems:
            try:
                known.append(client.record(problem))
            except NotFound as error:
                note(f"gridhunt: {error}")
    results = [each for each in known if neighbours in (None, each.neighbours) and not (unproved and each.is_proved)]
    warn(warning for result in results for warning in result.warnings)
    if how.as_json:
        print_json(results)
    elif since is None:
        print(table([("puzzle", "board", "neighbours", "status", "checked", "score"), *map(_row, results)]))
    else:
        changes = table([("problem", "change", "from", "score"), *map(_row, results)])
        print(changes if results else f"nothing has changed in the last {since}")
    raise typer.Exit(1 if len(known) < len(problems) and not (since or unproved) else 0)


def _row(result: Result) -> tuple[str, ...]:
    if isinstance(result, Change):
        news = ["improved" if result.previous else "first record"] * result.improved + ["proved"] * result.became_proved
        what = " and ".join(news) or f"new bound {short(result.bound or '-')}"
        return str(result.problem), what, short(result.previous or "-"), short(result.score or "-")
    checked = result.checked.level if result.checked else "-"
    return result.puzzle, result.board, result.neighbours or "-", result.status, checked, result.score or "-"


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
    submission = how.client.submit(arguments.game(puzzle, Path(file), board, neighbours), submitted_by(by))
    print_result(submission, how.as_json)
    if not how.as_json:
        before = f"the best known was {submission.previous}" if submission.previous else "none was known"
        print(f"record: {'yes' if submission.improved else 'no'}, {before}")
        stored = ", ".join(str(each.problem) for each in submission.stored)
        print(f"stored as the record of {stored}" if stored else "no game was stored")
        if submission.finder_added:
            print("the finder's name was added to the record")


_SAMPLE_HELP = f"Jobs to rerun. Default: {DEFAULT_SAMPLE} of a stored proof, and all of a file."


def audit(
    how: options.Attended,
    what: Annotated[str, options.puzzle("PUZZLE|FILE", "A puzzle, or a manifest from export --format proof.")],
    board: Annotated[str | None, Argument(metavar="[BOARD|FILE]", help=options.BOARD_HELP)] = None,
    neighbours: options.Neighbours = None,
    sample: Annotated[int | None, Option(metavar="N", min=0, help=_SAMPLE_HELP)] = None,
    everything: Annotated[bool, Option("--all", help="Rerun every job.")] = False,
    seed: Annotated[int | None, Option(metavar="N", help="Chooses the sample. Default: a fresh one.")] = None,
) -> None:
    """Check a proof: that its jobs cover the space, that its game replays, and that rerun jobs agree."""
    if everything and sample is not None:
        raise InputError("give --sample or --all, not both")
    size = None if everything else "auto" if sample is None else sample
    with absence_falls_short():
        asked = Audit(how.client, what, board, neighbours, size, seed)
    [search], interrupted = attend(how, lambda: [how.client.launch(asked.request)])
    report, proof = asked.report(search), asked.proof
    passed, jobs, rerun = report["passed"], report["jobs"], report["rerun_jobs"]
    if how.as_json:
        print_json(report)
    elif passed and rerun < jobs:
        print(f"sample passed: on {proof.problem}, the {jobs} jobs cover the whole space")
        print(f"the {rerun} that were run again agree. That does not confirm the claim: --all reruns every job")
    elif passed:
        bound = proof.problem.rules.score_text(proof.bound)
        proves = f"{bound} is optimal" if report["status"] == "optimal" else f"no game beats {bound}"
        proves = proves if proof.problem.rules.has_records else f"the value under best play is {bound}"
        print(f"audit passed: on {proof.problem}, {proves}")
        print(f"its {jobs} jobs cover the whole space, and all agree when they are run again")
    warn(search.warnings)
    if not passed:
        note(f"gridhunt: audit failed: {search.reason}" if search.state == "failed" else "gridhunt: audit stopped")
    raise typer.Exit(130 if interrupted else 0 if passed else 1)
