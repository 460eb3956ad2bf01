"""Redis, the coordinator and two workers, each in its own network namespace, through partitions and reboots."""

import sys
import time

import pytest

from gridhunt_coordinator.clients.base import follow
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.request import request_of
from tests.cluster import idler
from tests.cluster.cluster import logged
from tests.hosts import Namespaces
from tests.processes import wait_until

CUT_SECONDS = 16
RECOVERY_SECONDS = 15
SUMS_8X8 = "641588664990199"


class Cluster(Namespaces):
    def __init__(self, machine, *program):
        super().__init__(machine)
        self.start_redis()
        self.coordinator, self.client = self.start_coordinator(), LocalClient(Home(machine.home))
        self.workers = [self.spawn(f"worker{n}", sys.executable, *program, "worker", "--workers", 1) for n in (0, 1)]

    def busy_with(self, search):
        return sum(worker.state == "busy" and worker.search == search for worker in self.client.workers())

    def partition(self, host):
        with self.cut(host):
            time.sleep(CUT_SECONDS)


FAULTS = {
    "Redis's host reboots": lambda cluster: cluster.reboot_redis(CUT_SECONDS),
    "Redis's host is down for a minute": lambda cluster: cluster.reboot_redis(60),
    "Redis restarts while cut off": lambda cluster: cluster.restart_redis_unheard(CUT_SECONDS),
    "Redis is cut off": lambda cluster: cluster.partition("redis"),
    "the coordinator is cut off": lambda cluster: cluster.partition("coordinator"),
    "a worker is cut off": lambda cluster: cluster.partition("worker0"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_busy_and_idle_workers_take_new_jobs_soon_after(machine, fault):
    cluster = Cluster(machine, "-P", idler.__file__)
    client, request = cluster.client, request_of(puzzle="sums", board="3x3", cold=True)
    for busy in (False, True):
        wait_until(lambda: len([worker for worker in client.workers() if worker.state != "lost"]) == 2)
        FAULTS[fault](cluster)
        ended = time.monotonic()
        if busy:  # their jobs end only if the stop reaches them
            client.steer(client.searches()[0].id, "cancel")
        search = client.launch(request).id
        wait_until(lambda search=search: cluster.busy_with(search) == 2)
        print(f"{fault}, {'busy' if busy else 'idle'} workers: {time.monotonic() - ended:.1f} s")
        assert time.monotonic() - ended < RECOVERY_SECONDS
    assert client.health().level == "good"
    assert not any("worker restarting" in logged(worker) for worker in cluster.workers)


def test_the_8x8_proof_finishes_through_a_reboot_of_redis(machine):
    cluster = Cluster(machine, "-m", "gridhunt")
    client = cluster.client
    search = client.launch(request_of(kind="prove", puzzle="sums", board="8x8", cold=True))
    wait_until(lambda: (client.search(search.id).share_done or 0) > 0.2 and cluster.busy_with(search.id), 3600)
    cluster.reboot_redis(CUT_SECONDS)
    assert client.search(search.id).state == "running"
    result = follow(client, search).result
    assert (result.status, result.score) == ("optimal", SUMS_8X8)
    assert client.live().counters.jobs_failed == 0
    assert "worker takes no jobs" not in logged(cluster.coordinator)
