"""Real worker processes on a real Redis, whose jobs sleep, hang or die."""

import os
import shutil
import signal
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest
from redis import Redis

from gridhunt_coordinator.clients.http import HttpClient
from gridhunt_plans.request import request_of
from gridhunt_worker import messages
from gridhunt_worker.broker import Broker
from gridhunt_worker.names import identity_of
from gridhunt_worker.queues import TASK, celery_app, job_queue
from tests.cluster.cluster import Cluster, logged
from tests.processes import free_port, wait_until

pytestmark = pytest.mark.processes

PACKAGES = [
    "gridhunt",
    *(f"gridhunt_{name}" for name in ["coordinator", "worker", "kernels", "families", "plans", "puzzles", "checker"]),
]


def pid_of(worker):
    return int(worker.partition("/")[2].partition(".")[0])


@pytest.fixture
def cluster(machine):
    return Cluster(machine)


@pytest.fixture
def impatient(machine):
    return Cluster(machine, GRIDHUNT_LEASE_SECONDS="3", GRIDHUNT_STALL_SECONDS="3")


def test_games_and_scores_stream_while_jobs_run_and_sigterm_hands_the_jobs_back(cluster):
    worker, search = cluster.idler(processes=2), cluster.launch()
    found = cluster.until(search, lambda search: search.result and search.jobs.running == 2)
    assert found.jobs.done == 0
    wait_until(lambda: len(cluster.events(f"to-beat-{found.result.score}")) == 2)
    cluster.client.steer(search, "pause")
    cluster.until(search, lambda search: search.jobs.done == 2)
    cluster.client.steer(search, "resume")
    cluster.started(4)
    os.killpg(worker.pid, signal.SIGTERM)  # as systemd and Slurm do
    assert worker.wait() == 0
    assert cluster.until(search, lambda search: search.jobs.done == 4).jobs.running == 0
    wait_until(lambda: not cluster.client.workers())
    assert logged(worker) == ["worker started", "worker stopped"]
    assert [logged(cluster.coordinator).count(f"worker {event}") for event in ("joined", "left")] == [2, 2]


def test_sigterm_waits_for_the_present_step(cluster):
    worker, search = cluster.idler("slow"), cluster.launch()
    cluster.started(1)
    worker.terminate()
    assert worker.wait() == 0
    cluster.until(search, lambda search: search.jobs.done == 1)
    assert logged(worker) == ["worker started", "worker stopped"]


def test_sigterm_does_not_wait_for_the_compiler(cluster):
    worker, search = cluster.idler("compile"), cluster.launch()
    cluster.until(search, lambda search: search.compiling)
    worker.terminate()
    assert worker.wait() == 0
    cluster.until(search, lambda search: not search.jobs.running)
    assert "job failed" not in logged(cluster.coordinator)


def test_a_killed_a_frozen_and_a_stalled_workers_jobs_run_again_elsewhere(impatient):
    killed, frozen, _ = impatient.idler(), impatient.idler(), impatient.idler("hang")
    search = impatient.launch()
    seeds = {seed for _, seed in impatient.started(3)}
    impatient.until(search, lambda search: search.jobs.running == 3)
    killed.kill()  # its pool must die with it
    os.killpg(frozen.pid, signal.SIGSTOP)
    # The store keeps only a job's last error, and the hanging worker may take the job next.
    wait_until(lambda: logged(impatient.coordinator).count("job failed") >= 3)
    assert impatient.coordinator.log.read_text().count("was silent") >= 2
    impatient.idler(processes=4)  # only now, or they would be busy for ever with new jobs
    wait_until(lambda: seeds <= {seed for _, seed in impatient.events()[3:]})
    assert impatient.store.search_detail(search).troubled_jobs
    os.killpg(frozen.pid, signal.SIGCONT)
    wait_until(lambda: impatient.store.live().counters.reports_stale)


def test_a_stuck_process_ends_itself_and_is_replaced(impatient):
    worker = impatient.idler("hang")
    impatient.launch()
    (first, _), (second, _) = impatient.started(2)[:2]
    assert first != second
    assert f"pid:{first} exited" in logged(worker)[1]


def test_a_pool_that_beats_and_takes_no_jobs_is_replaced(cluster):
    worker = cluster.idler()
    process = pid_of(name := wait_until(lambda: cluster.workers("idle"))[0].name)
    celery = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    os.kill(celery, signal.SIGSTOP)
    search = cluster.launch()
    cluster.until(search, lambda search: search.result)
    assert logged(worker) == ["worker started", "this worker gets no jobs", "worker restarting"]
    (successor,) = wait_until(lambda: cluster.workers("busy"))
    assert (identity_of(successor.name), pid_of(successor.name) == process) == (identity_of(name), False)
    assert "job failed" not in logged(cluster.coordinator)


def test_a_broken_machine_is_told_why_it_rests(cluster):
    cluster.idler()
    search = cluster.launch()
    cluster.started(1)
    broken = cluster.idler("raise")
    wait_until(lambda: "this machine is broken" in broken.log.read_text())
    cluster.started(4)
    assert "job failed" not in logged(cluster.coordinator)
    assert cluster.client.search(search).state == "running"


def test_a_worker_of_another_protocol_gets_no_jobs_and_is_told_why(cluster, tmp_path):
    package = shutil.copytree(Path(messages.__file__).parent, tmp_path / "other/gridhunt_worker")
    source = (package / "messages.py").read_text()
    (package / "messages.py").write_text(source.replace(f"PROTOCOL = {messages.PROTOCOL}", "PROTOCOL = 999"))
    cluster.machine.env["PYTHONPATH"] = str(package.parent)
    worker, search = cluster.idler(), cluster.launch()
    wait_until(lambda: "it speaks protocol 999" in worker.log.read_text())
    wait_until(lambda: cluster.workers("refused"))
    assert (cluster.events(), cluster.client.search(search).jobs.running) == ([], 0)


def test_a_second_coordinator_in_a_namespace_waits_for_the_first(cluster, tmp_path):
    cluster.machine.env["GRIDHUNT_HOME"] = str(tmp_path / "second")
    second = cluster.machine.serve()
    assert "another coordinator uses the namespace gridhunt" in second.log.read_text()
    cluster.coordinator.terminate()
    wait_until(lambda: "Redis is back" in logged(second))


def test_local_workers_that_are_killed_or_frozen_are_replaced(machine):
    machine.env["GRIDHUNT_LEASE_SECONDS"] = "3"
    client = HttpClient(machine.serve("--workers", 1).url, None)
    client.launch(request_of(puzzle="differences", board="32x32", method="anneal"))
    names = set()
    for fault in (signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM):
        busy = wait_until(lambda: {worker.name for worker in client.workers() if worker.state == "busy"} - names)
        names.update(busy)
        os.kill(pid_of(busy.pop()), fault)
    assert wait_until(lambda: {worker.name for worker in client.workers()} - names)


def test_both_wait_for_a_redis_that_is_down_and_outlive_its_restart(machine):
    port = free_port()
    url = f"redis://127.0.0.1:{port}"
    cluster = Cluster(machine, url)
    worker, search = cluster.idler(), cluster.launch()
    for process in (worker, cluster.coordinator):
        wait_until(lambda process=process: "waiting for Redis" in logged(process))
        assert url in process.log.read_text()
    redis = machine.redis(port=port)
    cluster.until(search, lambda search: search.jobs.running)
    redis.kill()
    wait_until(lambda: logged(worker).count("waiting for Redis") >= 2)
    cluster.client.steer(search, "pause")
    redis = machine.redis(port=port)
    cluster.until(search, lambda search: search.jobs.done == 1)
    cluster.client.steer(search, "resume")
    cluster.started(2)
    redis.kill()
    worker.terminate()
    assert worker.wait() == 0


def test_malformed_messages_are_counted_and_other_keys_are_untouched(machine):
    cluster = Cluster(machine, GRIDHUNT_NAMESPACE="ours")
    broker, redis = Broker(cluster.redis_url, "ours"), Redis.from_url(cluster.redis_url)
    theirs = {b"celery": b"1", b"unacked": b"2", b"jobs-v3": b"3", b"gridhunt:reports": b"4"}
    redis.mset(theirs)
    worker = cluster.idler()
    wait_until(lambda: cluster.workers("idle") and redis.pubsub_numsub(broker.control)[0][1])
    with celery_app(broker) as app:
        for task in (TASK, "another.task"):
            app.send_task(task, ["junk"], queue=job_queue(broker, None))
    junk = [b"\xff", "{}", "[1]"]
    redis.lpush(broker.queue(), *junk)
    redis.publish(broker.control, "junk")
    redis.xadd(broker.reports, {"other": "junk"})
    wait_until(lambda: cluster.store.live().counters.messages_malformed == len(junk) + 4)
    cluster.until(cluster.launch(), lambda search: search.result)
    assert logged(worker) == ["worker started"]
    assert {key: redis.get(key) for key in redis.scan_iter() if not key.startswith(b"ours:")} == theirs
    wait_until(lambda: redis.xlen(broker.reports) == 0)


def test_workers_start_where_gridhunt_was_put_on_the_path_at_run_time(machine, tmp_path):
    venv.create(tmp_path / "bare")
    folders = {*sys.path, *(str(Path(find_spec(name).origin).parents[1]) for name in PACKAGES)}
    (tmp_path / "numba.py").write_text("raise SystemExit")
    script = f"import sys; sys.path += {sorted(folders)}; import gridhunt"
    script += "; print(gridhunt.prove('differences', '3x3', cold=True, workers=1).status)"
    command = [tmp_path / "bare/bin/python", "-c", script]
    assert subprocess.check_output(command, env=machine.env, cwd=tmp_path, text=True) == "optimal\n"
