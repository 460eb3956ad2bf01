"""`audit`."""

import json
from typing import Annotated

import typer
from typer import Argument, Option

from gridhunt import audits
from gridhunt.audits import DEFAULT_SAMPLE
from gridhunt.commands import foreground, options
from gridhunt.commands.output import absence_falls_short, note, warn
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import InputError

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
    client = how.client
    with absence_falls_short():
        manifest, usual = audits.find_manifest(client, what, board, neighbours)
    request = audits.request(manifest, None if everything else usual if sample is None else sample, seed)
    [search], interrupted = foreground.attend(how, lambda: [client.launch(request)])
    report = audits.report(manifest, request, search)
    passed, claim, jobs, rerun = (report[field] for field in ("passed", "status", "jobs", "rerun_jobs"))
    if how.as_json:
        print(json.dumps(report))
    elif passed and rerun < jobs:
        print(f"sample passed: on {manifest.problem}, the {jobs} jobs cover the whole space")
        print(f"the {rerun} that were run again agree. That does not confirm the claim: --all reruns every job")
    elif passed:
        bound = to_text(manifest.bound)
        proves = f"{bound} is optimal" if claim == "optimal" else f"no game beats {bound}"
        if not (rules := manifest.problem.rules).has_records:
            proves = f"the value under best play is {rules.score_text(manifest.bound)}"
        print(f"audit passed: on {manifest.problem}, {proves}")
        print(f"its {jobs} jobs cover the whole space, and all agree when they are run again")
    warn(search.warnings)
    if not passed:
        how_it_ended = f"audit failed: {search.reason}" if search.state == "failed" else "the audit was stopped"
        note(f"gridhunt: {how_it_ended}")
    raise typer.Exit(130 if interrupted else 0 if passed else 1)
