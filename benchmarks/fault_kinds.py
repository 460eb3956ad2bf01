"""For the fault benchmark: a real cluster and its faults. Each fault has ended when its method returns."""

import os
import random
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from redis.exceptions import OutOfMemoryError

from benchmarks.harness import HERE
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.broker import Broker
from gridhunt_worker.messages import Beat
from gridhunt_worker.names import identity_of
from tests.hosts import Loopback, Namespaces
from tests.processes import wait_until

LEASE_SECONDS = 3
_LONGEST_CUT = 16  # seconds


def _group_of(worker: str) -> int | None:
    """The process group of a worker's process, if that is still there."""
    with suppress(ProcessLookupError):
        return os.getpgid(_process_of(worker))
    return None


def _process_of(worker: str) -> int:
    return int(worker.partition("/")[2].partition(".")[0])


class FaultyCluster:
    """Two workers of one process each."""

    def __init__(self, hosts: Loopback, seed: int) -> None:
        hosts.machine.env.update(GRIDHUNT_LEASE_SECONDS=str(LEASE_SECONDS), PYTHONPATH=str(HERE.parent))
        self.hosts, self._random = hosts, random.Random(seed)
        self._broker, self.client = Broker(hosts.url), LocalClient(Home(hosts.machine.home))
        hosts.start_redis()
        self.coordinator = hosts.start_coordinator()
        self.workers = {host: self._new_worker(host) for host in ("worker0", "worker1")}

    def kinds(self) -> list[Callable[[], None]]:
        return [
            *(self.kill_worker, self.kill_pool_process, self.end_worker, self.freeze_worker),
            *(self.restart_redis, self.empty_redis, self.freeze_redis, self.repeat_reports, self.send_junk),
            *(self.fill_redis_with_reports, self.fill_redis_with_other_data),
            *(self.kill_coordinator, self.end_coordinator, self.pause_and_resume),
        ]

    def kill_worker(self) -> None:
        self._replace_worker(signal.SIGKILL)

    def end_worker(self) -> None:
        self._replace_worker(signal.SIGTERM)

    def kill_pool_process(self) -> None:
        pools = {worker.pid for worker in self.workers.values()}
        for worker in self.client.workers():
            with suppress(ProcessLookupError):
                if worker.state == "busy" and _group_of(worker.name) in pools:
                    os.kill(_process_of(worker.name), signal.SIGKILL)
                    return

    def freeze_worker(self) -> None:
        with self._frozen(self._random.choice(list(self.workers.values()))):
            self._rest(1.5 * LEASE_SECONDS)

    @contextmanager
    def liar(self) -> Iterator[str]:
        """A third worker, which lies about every job of a tree proof. Gives its name."""
        liar = self._new_worker("worker2", "lying")

        def joined() -> list[str]:
            return [worker.name for worker in self.client.workers() if _group_of(worker.name) == liar.pid]

        yield identity_of(wait_until(joined)[0])
        liar.terminate()
        liar.wait(120)

    def restart_redis(self) -> None:
        self.hosts.kill_redis()
        self._rest(1)
        self.hosts.start_redis()

    def empty_redis(self) -> None:
        with self.hosts.admin() as redis:
            redis.flushall()

    def freeze_redis(self) -> None:
        with self._frozen(self.hosts.redis):
            self._rest(1.5 * LEASE_SECONDS)

    def fill_redis_with_reports(self) -> None:
        """Only the coordinator can make room again."""
        beat = Beat(worker="filler", leaving=True).model_dump_json() + " " * 50_000
        with self._frozen(self.coordinator), self.hosts.admin() as redis:
            with suppress(OutOfMemoryError):
                while True:
                    redis.xadd(self._broker.reports, {"report": beat})
            self._rest(LEASE_SECONDS)

    def fill_redis_with_other_data(self) -> None:
        with self.hosts.admin() as redis:
            redis.setrange("other", int(redis.config_get("maxmemory")["maxmemory"]), "x")
            self._rest(2 * LEASE_SECONDS)
            redis.delete("other")

    def repeat_reports(self) -> None:
        """While the coordinator is held up, so that there are reports to repeat. Queued jobs are doubled too."""
        with self._frozen(self.coordinator), self.hosts.admin() as redis:
            self._rest(2)
            for _, report in redis.xrevrange(self._broker.reports):
                redis.xadd(self._broker.reports, report)
            for job in redis.lrange(self._broker.queue(), 0, -1):
                redis.lpush(self._broker.queue(), job)

    def send_junk(self) -> None:
        junk = self._random.randbytes(40)
        with self.hosts.admin() as redis:
            redis.xadd(self._broker.reports, {"report": junk})
            redis.lpush(self._broker.queue(), junk)
            redis.publish(self._broker.control, junk)

    def kill_coordinator(self) -> None:
        self._replace_coordinator(signal.SIGKILL)

    def end_coordinator(self) -> None:
        self._replace_coordinator(signal.SIGTERM)

    def pause_and_resume(self) -> None:
        search = self._random.choice(self.client.searches(2)).id
        with suppress(InputError):  # it has just ended
            self.client.steer(search, "pause")
            self._rest(1)
            self.client.steer(search, "resume")

    def _new_worker(self, host: str, manner: str = "slow") -> Any:
        program = f"from benchmarks import slow_worker; slow_worker.{manner}()"
        return self.hosts.spawn(host, sys.executable, "-c", program, "worker", "--workers", 1)

    def _replace_worker(self, how: signal.Signals) -> None:
        worker = self.workers.pop(host := next(iter(self.workers)))
        worker.send_signal(how)
        self.workers[host] = self._new_worker(host)
        worker.wait(120)

    def _replace_coordinator(self, how: signal.Signals) -> None:
        self.coordinator.send_signal(how)
        self.coordinator.wait(120)
        self.coordinator = self.hosts.start_coordinator()

    @contextmanager
    def _frozen(self, process: Any) -> Iterator[None]:
        os.killpg(process.pid, signal.SIGSTOP)
        yield
        os.killpg(process.pid, signal.SIGCONT)

    def _rest(self, most: float) -> None:
        time.sleep(self._random.uniform(0.15, 1) * most)


class FaultyNetwork(FaultyCluster):
    """Each part is on a host of its own."""

    hosts: Namespaces

    def kinds(self) -> list[Callable[[], None]]:
        return [*super().kinds(), self.partition, self.restart_redis_unheard, self.reboot_redis]

    def partition(self) -> None:
        with self.hosts.cut(self._random.choice(["redis", "coordinator", *self.workers])):
            self._rest(_LONGEST_CUT)

    def restart_redis_unheard(self) -> None:
        self.hosts.restart_redis_unheard(self._random.uniform(1, _LONGEST_CUT))

    def reboot_redis(self) -> None:
        self.hosts.reboot_redis(_LONGEST_CUT)
