"""The command line. Each command imports what it needs when it runs, so that a query starts quickly."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated

import typer

from gridhunt import arguments
from gridhunt.commands import control, operation, options, output, play, records, searches, transfer
from gridhunt_puzzles.errors import GridhuntError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *(searches.search, searches.prove, searches.solve, records.best, records.verify, records.submit, records.audit),
    *(control.status, control.pause, control.resume, control.cancel, transfer.export, transfer.import_, play.play),
    *(operation.serve, operation.worker, operation.backup, operation.restore, operation.repair),
)
for command in _COMMANDS:
    app.command(command.__name__.rstrip("_"))(options.spelt_out(command))


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def gridhunt(
    context: typer.Context,
    coordinator: options.Coordinator = None,
    plugins: options.Plugins = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Record search and proofs for grid puzzles. Try: gridhunt search sums 8x8 --cold"""
    arguments.on_board_file = output.describe_board
    if coordinator:
        os.environ["GRIDHUNT_COORDINATOR"] = coordinator
    if show_version:
        from gridhunt_coordinator.results.provenance import version

        print(f"gridhunt {version()}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


_parser = cache(lambda: typer.main.get_command(app))


def main() -> None:
    options.hide_secrets()
    gc.freeze()  # or else each full collection, and the one at exit, walks all that was imported
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a finder's name may not fit the locale
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or else Python's last flush fails too
    sys.exit(status)


def run(words: list[str]) -> int:
    """0 if done, 1 for a game, proof or target that falls short, 2 for bad input, and 130 if interrupted."""
    try:
        status = _parser().main(words, prog_name="gridhunt", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        return 0
    except (GridhuntError, typer.TyperException, OSError) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        output.note(f"gridhunt: {' '.join(message.splitlines())}")
        return error.exit_status if isinstance(error, GridhuntError) else 2
    return status or 0
