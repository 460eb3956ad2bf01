"""`export` and `import`."""

import shlex
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt.commands.output import absence_falls_short, note, print_json, watch
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.text_files import read_file

_LEFT_OUT = ("refused", "skipped")
_MAX_LINES = 20  # of an import, for each of those verdicts
_FORMAT_HELP = (
    "For a board: text, json, csv, svg, sheet, proof, progress, bundle. "
    "For a table: csv, markdown, bfile, oeis, bundle. Default: by the name."
)
_BOARD_HELP = f"{options.BOARD_HELP} Or a table: nxn, mxn, 2xn, hex:n or 2..9. Default: nxn."
_OUTPUT_HELP = "For a bundle, a new folder. Default: standard output."


def export(
    how: options.Usual,
    puzzle: Annotated[str | None, options.puzzle("[PUZZLE|site]")] = None,
    board: Annotated[str | None, Argument(metavar="[BOARD|TABLE|DIR]", help=_BOARD_HELP)] = None,
    form: Annotated[str | None, Option("--format", "-f", metavar="FORMAT", help=_FORMAT_HELP)] = None,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)] = "-",
    everything: Annotated[bool, Option("--all", help="Every record and proof, for import.")] = False,
    by: Annotated[str | None, Option("--by", metavar="NAME", help="The author of an OEIS entry or edit.")] = None,
    neighbours: options.Neighbours = None,
) -> None:
    """Write out a record, a proof, a bundle, a sheet to print, a table, OEIS text, the whole store, or a site."""
    from gridhunt import exporting

    if how.as_json and form not in (None, "json", "proof", "progress"):
        raise InputError("give --json or --format, not both")
    form, file = form.lower() if form else "json" if how.as_json else None, None if output == "-" else output
    if puzzle == "site":
        from gridhunt_coordinator.web.static_site import write_site

        if board is None or form or everything or neighbours or by or file is not None:
            raise InputError("a site takes a folder and nothing else: gridhunt export site DIR")
        return note(f"wrote {write_site(how.client, Path(board))} records: open {Path(board, 'index.html')}")
    if everything and form not in (None, "json"):
        raise InputError("--all writes JSON, and takes at most a puzzle")
    if puzzle is None and not everything:
        raise InputError("say what to export: PUZZLE BOARD, PUZZLE TABLE, --all, or site DIR")
    form = "archive" if everything else form
    with absence_falls_short():
        text = exporting.export(how.client, puzzle, board, neighbours, form, file, by=by, warn=note)
    if text is None:
        note(f"wrote the bundle: check it with make -C {shlex.quote(output)} check")
    elif file is None:
        sys.stdout.buffer.write(text.encode())


def import_(
    how: options.Attended,
    file: Annotated[str, Argument(metavar="FILE", help="Written by export; - reads standard input.")],
    skip_proofs: Annotated[bool, Option("--skip-proofs", help="Take the records only, and run no audit.")] = False,
    trust: Annotated[bool, Option("--trust", help="For your own unfinished proof: rerun none of its jobs.")] = False,
) -> None:
    """Merge records and proofs into the store. Every game is replayed, and every new proof is audited in full."""
    from gridhunt_coordinator.exports.archive import MAX_ARCHIVE_BYTES, read_archive
    from gridhunt_coordinator.exports.merging import merge

    entries = read_archive(read_file(file, MAX_ARCHIVE_BYTES))
    client, workers, stack, outcomes = how.client, arguments.workers(how.workers), ExitStack(), []
    counts = dict.fromkeys(("added", "known", "skipped", "refused"), 0)
    start_workers = cache(lambda: stack.enter_context(client.attending(workers)))  # once, if a proof needs them

    def audit(request: SearchRequest) -> Search:
        start_workers()
        return watch(client, client.launch(request))

    with stack:
        for outcome in merge(client, entries, None if skip_proofs else audit, trust=trust):
            outcomes.append(outcome)
            counts[outcome.verdict] += 1
            what = f"the {outcome.kind} of {outcome.problem}" if outcome.problem else "an entry"
            if outcome.verdict in _LEFT_OUT and counts[outcome.verdict] <= _MAX_LINES:
                note(f"gridhunt: {outcome.verdict} {what} ({outcome.place}): {outcome.detail}")
            elif outcome.verdict == "added" and not how.as_json:
                print(f"added {what}: {outcome.detail}", flush=True)
    for verdict in _LEFT_OUT:
        if counts[verdict] > _MAX_LINES:
            note(f"gridhunt: {verdict} {counts[verdict] - _MAX_LINES:,} more, which --json lists")
    if how.as_json:
        print_json({**counts, "entries": [outcome._asdict() for outcome in outcomes]})
    else:
        print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    raise typer.Exit(1 if counts["refused"] else 0)
