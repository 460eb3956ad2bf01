"""Running a cluster and keeping its store: `serve`, `worker`, `backup`, `restore` and `repair`."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt_coordinator.clients.base import connect
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store import upkeep
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError, printable

Namespace = Annotated[str, Option(metavar="NAME", envvar="GRIDHUNT_NAMESPACE", help="The prefix of our keys in Redis.")]

_SERVE_WORKERS = "Worker processes here. Default: none with --redis, else one for each core."


def serve(
    redis: options.Redis = None,
    namespace: Namespace = "gridhunt",
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    workers: Annotated[int | None, Option(metavar="N", help=_SERVE_WORKERS)] = None,
    token: options.Token = None,
    plugins: options.Plugins = None,
) -> None:
    """Run the coordinator: the scheduler, the dashboard and the HTTP API."""
    from gridhunt_coordinator.web import server
    from gridhunt_worker.broker import Broker
    from gridhunt_worker.logs import start_logging

    broker = None if redis is None else Broker(redis, namespace)
    start_logging()
    with suppress(KeyboardInterrupt):
        server.serve(Home.find(), host, port, token, broker, workers and arguments.workers(workers))


def worker(
    redis: options.Redis = None,
    namespace: Namespace = "gridhunt",
    workers: options.Workers = None,
    plugins: options.Plugins = None,
    inspectable: Annotated[
        bool, Option("--inspectable", envvar="GRIDHUNT_INSPECTABLE", help="Answer celery inspect, and Flower.")
    ] = False,
) -> None:
    """Run jobs for the coordinator that uses the same Redis."""
    from gridhunt_worker.broker import Broker
    from gridhunt_worker.logs import start_logging
    from gridhunt_worker.resources import default_workers

    if redis is None:
        raise InputError("a worker needs a Redis: give its URL with --redis or GRIDHUNT_REDIS")
    broker, processes = Broker(redis, namespace), arguments.workers(workers) or default_workers()
    start_logging()
    with suppress(KeyboardInterrupt):
        from gridhunt_worker.cluster import work

        work(broker, processes, inspectable=inspectable)


def backup(
    how: options.Where, file: Annotated[Path, Argument(metavar="FILE", help="New, or an earlier backup of this store.")]
) -> None:
    """Copy the store, or a coordinator's, also while a search is running."""
    if isinstance(client := how.client, LocalClient):
        upkeep.back_up(client.home, file)
        return print(printable(f"copied {client.home.database} to {file}"))
    with TemporaryDirectory() as folder:
        (fetched := Home(Path(folder))).database.write_bytes(client.backup())
        upkeep.back_up(fetched, file)
    return print(printable(f"copied the store of {client.connection.name} to {file}"))


def restore(file: Annotated[Path, Argument(metavar="FILE", help="Written by backup.")]) -> None:
    """Make a backup this machine's store. The present one is kept beside it."""
    if not isinstance(client := connect(), LocalClient):
        raise InputError("a coordinator's store is restored on its own machine: stop it, and set no coordinator there")
    former = upkeep.restore(client.home, file)
    print(printable(f"restored {client.home.database}" + f". The store as it was is in {former}" * bool(former)))


def repair() -> None:
    """Check every row of the store, and remove the damaged ones after keeping a copy."""
    removed, copy = upkeep.repair(Home.find())
    for damage in removed[:20]:
        print(printable(f"removed {damage}"))
    print(f"damaged rows removed: {len(removed):,}. The store as it was is in {copy}" if copy else "the store is sound")
