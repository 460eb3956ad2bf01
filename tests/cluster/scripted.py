"""A real scheduler and store, with a clock and workers that the test plays by hand."""

import json
from contextlib import ExitStack

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.scheduler.loop import Scheduler
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_coordinator.store import mailbox
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.mailbox import Launch, Steer
from gridhunt_plans.request import request_of
from gridhunt_worker.messages import Job, Stop, read_report
from tests.cluster import toy

TICK = 0.25


class Stage:
    """It is its scheduler's transport too."""

    name, trouble = "redis", None

    def __init__(self, home, recheck_share=0):
        self.recheck_share = recheck_share
        home.prepare()
        self.home, self.client = home, LocalClient(home)
        self.now = 1000.0
        self.inbox, self.queue, self.controls = [], [], []
        self.running = {}  # the job of each worker that beats, or None
        self.stuck = set()
        self._open = ExitStack()
        self.restart()

    def send(self, messages):
        for message in messages:
            if isinstance(message, Job):
                self.queue.append(message)
            else:
                self.controls.append(message)
            if isinstance(message, Stop):
                self.queue = [job for job in self.queue if job.token != message.token]

    def receive(self, timeout):
        arrived, self.inbox = self.inbox, []
        return [read_report(text) for text in arrived]

    def close(self):
        self._open.close()

    def restart(self):
        """As after a kill: whatever was not committed is gone."""
        self.close()
        self.db = self._open.enter_context(writing(self.home))
        settings = Settings(recheck_share=self.recheck_share)
        self.scheduler = Scheduler(self.home, self.db, self, settings, serving=True, clock=lambda: self.now)

    def wait(self, seconds=TICK):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for worker, job in self.running.items():
                steps = 1 if worker in self.stuck else round(self.now / TICK)
                self.say("beat", worker, job, steps=steps)
            self.scheduler.turn()

    def say(self, kind, worker, job, **fields):
        self.inbox.append(json.dumps({"kind": kind, "worker": worker, "token": job and job.token, **fields}))

    def ask(self, command):
        return mailbox.ask(self.home, command, self.wait)

    def launch(self, kind="prove", board="3x3", cold=True, **options):
        request = request_of(kind=kind, puzzle="sums", board=board, cold=cold, **options)
        return self.ask(Launch(request=request))

    def steer(self, search, action):
        self.ask(Steer(id=search, action=action))

    def join(self, *workers):
        self.running.update(dict.fromkeys(workers))
        self.wait()

    def take(self, worker):
        self.running[worker] = job = self.queue.pop(0)
        self.wait()
        return job

    def finish(self, worker, **fields):
        job, self.running[worker] = self.running[worker], None
        self.say("final", worker, job, **{**honest(job), **fields})
        self.wait()

    def work(self, worker):
        """Does jobs until there are none, and returns them."""
        done = []
        while self.queue:
            done.append(self.take(worker))
            self.finish(worker)
        return done

    def stopped(self, job):
        return Stop(token=job.token) in self.controls

    @property
    def counters(self):
        return self.client.live().counters


def honest(job):
    """The fields of a true final report."""
    if job.solver != "sums.exact":
        return {"games": [list(range(9))] * (job.board == "3x3"), "nodes": 10}
    if job.scope is None:
        return {"data": "an entry", "nodes": 10}
    return {"games": [toy.BEST], "bound": str(toy.OPTIMUM), "settled": job.scope, "nodes": 10}
