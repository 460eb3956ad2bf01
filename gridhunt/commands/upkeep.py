"""`backup`, `restore` and `repair`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from gridhunt.commands import options
from gridhunt_coordinator.clients.base import connect
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError, printable

_MAX_LINES = 20


def backup(
    how: options.Where, file: Annotated[Path, Argument(metavar="FILE", help="New, or an earlier backup of this store.")]
) -> None:
    """Copy the store, or a coordinator's, also while a search is running."""
    from tempfile import TemporaryDirectory

    from gridhunt_coordinator.store.upkeep import back_up

    if isinstance(client := how.client, LocalClient):
        back_up(client.home, file)
        return print(printable(f"copied {client.home.database} to {file}"))
    with TemporaryDirectory() as folder:
        (fetched := Home(Path(folder))).database.write_bytes(client.backup())
        back_up(fetched, file)
    return print(printable(f"copied the store of {client.connection.name} to {file}"))


def restore(file: Annotated[Path, Argument(metavar="FILE", help="Written by backup.")]) -> None:
    """Make a backup this machine's store. The present one is kept beside it."""
    from gridhunt_coordinator.store import upkeep

    if not isinstance(client := connect(), LocalClient):
        raise InputError("a coordinator's store is restored on its own machine: stop it, and set no coordinator there")
    former = upkeep.restore(client.home, file)
    print(printable(f"restored {client.home.database}" + f". The store as it was is in {former}" * bool(former)))


def repair() -> None:
    """Check every row of the store, and remove the damaged ones after keeping a copy."""
    from gridhunt_coordinator.store import upkeep

    removed, copy = upkeep.repair(Home.find())
    for damage in removed[:_MAX_LINES]:
        print(printable(f"removed {damage}"))
    print(f"damaged rows removed: {len(removed):,}. The store as it was is in {copy}" if copy else "the store is sound")
