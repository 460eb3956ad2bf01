"""`gridhunt serve`: a scheduler and the web application, until told to stop."""

import gc
import ipaddress
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import uvicorn

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.clients.tokens import own_token
from gridhunt_coordinator.scheduler.thread import SchedulerThread
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.transports import Transport
from gridhunt_coordinator.transports.local import LocalTransport
from gridhunt_coordinator.web.app import create_app
from gridhunt_puzzles.errors import InputError, Unavailable, quoted
from gridhunt_worker import processes
from gridhunt_worker.broker import Broker
from gridhunt_worker.logs import log
from gridhunt_worker.resources import default_workers

_OWNER_SECONDS = 10  # for another scheduler to finish leaving


def serve(home: Home, host: str, port: int, token: str | None, broker: Broker | None, workers: int | None) -> None:
    """Ends by KeyboardInterrupt, or by the error that stopped the scheduler."""

    def connect() -> Transport:
        if broker is None:
            return LocalTransport(default_workers() if workers is None else workers)
        from gridhunt_coordinator.transports.cluster import ClusterTransport

        return ClusterTransport(broker, f"{socket.gethostname()}:{home.folder}")

    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port, token))
        scheduler = stack.enter_context(SchedulerThread(home, connect, serving=True))
        deadline = time.monotonic() + _OWNER_SECONDS
        while not scheduler.ready.wait(0.05):
            scheduler.check()
            if time.monotonic() > deadline and not scheduler.owns_store.is_set():
                raise Unavailable(f"another gridhunt is scheduling on the store in {home.folder}: stop it first")
        if broker and workers:
            # The URL may hold a password, so it is no argument, which any user could read.
            settings = {"GRIDHUNT_REDIS": broker.url, "GRIDHUNT_NAMESPACE": broker.namespace}
            stack.enter_context(processes.start("gridhunt_worker.cluster", workers, None, **settings))
        url, sign_in = stack.enter_context(web_server(home, listener, token))
        gc.freeze()  # or else every full collection walks all that the web framework imported
        log.info("serving", url=url, link=f"{url}/{sign_in}", store=str(home.folder), redis=broker and str(broker))
        while True:
            time.sleep(0.2)
            scheduler.check()


def listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)[0]
        if not token and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"other machines can reach {quoted(host)}, and need a token to share: set GRIDHUNT_TOKEN or --token"
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {quoted(host)}, port {port}: {error}") from None


@contextmanager
def web_server(home: Home, listener: socket.socket, given: str | None) -> Iterator[tuple[str, str]]:
    """Serves on a thread while the block runs. Gives its URL, and an ending for a page's that signs a browser in.

    Only a token of its own making is in that ending, so that a secret that it was given is never logged.
    """
    host, port = listener.getsockname()[:2]
    with nullcontext(given) if given else own_token(home, port) as token:
        app, sign_in = create_app(LocalClient(home), token, loopback=not given), "" if given else f"#token={token}"
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2))
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}", sign_in
        finally:
            server.should_exit = True
            thread.join()
