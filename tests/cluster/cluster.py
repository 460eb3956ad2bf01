"""A real Redis and coordinator, to which a test adds workers."""

import json
import os
import sys
from pathlib import Path

from gridhunt_coordinator.clients.http import HttpClient
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.request import request_of
from tests.processes import wait_until


class Cluster:
    def __init__(self, machine, redis_url=None, **settings):
        """Without a URL it starts a Redis."""
        self.machine, self.redis_url = machine, redis_url or machine.redis().url
        machine.env.update(GRIDHUNT_REDIS=self.redis_url, **settings)
        self.coordinator = machine.serve()
        self.client = HttpClient(self.coordinator.url, None)
        self.store = LocalClient(Home(machine.home))

    def idler(self, behaviour="", processes=1):
        folders = filter(None, [self.machine.env.get("PYTHONPATH"), str(Path(__file__).parents[2])])
        environment = {**self.machine.env, "IDLER": behaviour, "PYTHONPATH": os.pathsep.join(folders)}
        environment["GRIDHUNT_WORKER_NAME"] = str(os.getpid())  # so that no test beside this one takes its number
        command = (sys.executable, "-m", "tests.cluster.idler", "worker", "--workers", processes)
        return self.machine.spawn(*command, env=environment)

    def launch(self, **options):
        return self.client.launch(request_of(puzzle="sums", board="3x3", cold=True, **options)).id

    def events(self, kind="start"):
        """The process and the seed of each thing of this kind that idlers have done."""
        file = self.machine.folder / "jobs.txt"
        lines = [line.split() for line in file.read_text().splitlines()] if file.exists() else []
        return [(int(process), seed) for event, process, seed in lines if event == kind]

    def started(self, count):
        return wait_until(lambda: len(self.events()) >= count and self.events())

    def until(self, search, condition):
        return wait_until(lambda: condition(found := self.client.search(search)) and found)

    def workers(self, state):
        return [worker for worker in self.client.workers() if worker.state == state]


def logged(process):
    """Its events, but for kombu's note that a job came just as the worker stopped. Every line must be JSON."""
    events = [json.loads(line)["event"] for line in process.log.read_text().splitlines()]
    return [event for event in events if not event.startswith("Requeuing undeliverable message")]
