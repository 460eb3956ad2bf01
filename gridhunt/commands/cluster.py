"""`serve` and `worker`."""

from contextlib import suppress
from typing import Annotated

from typer import Option

from gridhunt import arguments
from gridhunt.commands import options
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError

Namespace = Annotated[str, Option(metavar="NAME", envvar="GRIDHUNT_NAMESPACE", help="The prefix of our keys in Redis.")]


def serve(
    redis: options.Redis = None,
    namespace: Namespace = "gridhunt",
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    workers: Annotated[
        int | None,
        Option(metavar="N", help="Worker processes here. Default: none with --redis, else one for each core."),
    ] = None,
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
