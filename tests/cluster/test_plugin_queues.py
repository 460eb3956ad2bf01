"""Only the workers that have a plug-in get its jobs, and the others are neither starved nor blamed."""

import os

import pytest

from gridhunt_coordinator.store.mailbox import Launch
from gridhunt_plans.request import request_of
from gridhunt_puzzles.puzzles import RULES
from gridhunt_worker.messages import Restart
from tests.cluster.cluster import Cluster, logged
from tests.plugins.installing import WORKING, install, installed
from tests.processes import wait_until

GRUNDY = {"grundy": WORKING["grundy"]}


def grundy():
    return f"grundy@{RULES['grundy'].digest}"


@pytest.fixture
def launch(stage, tmp_path):
    """The worker `able` has the plug-in."""
    say = stage.say
    stage.say = lambda kind, worker, job, **fields: say(
        kind, worker, job, plugins=[grundy()] * (worker == "able"), **fields
    )
    with installed(tmp_path, GRUNDY):
        yield lambda puzzle, **options: stage.ask(
            Launch(request=request_of(puzzle=puzzle, board="4x4", cold=True, **options))
        )


def take(stage, worker, plugin):
    stage.queue.sort(key=lambda job: job.plugin != plugin)
    assert stage.queue[0].plugin == plugin
    return stage.take(worker)


def test_a_search_waits_for_its_plugin_says_so_and_holds_up_no_other(stage, launch):
    launch("grundy", priority=1)
    stage.join("plain")
    stage.wait(40)
    assert (stage.queue, stage.client.live().stall_seconds) == ([], 0)
    assert "No worker has the plug-in for grundy" in stage.client.health().advice
    assert stage.client.workers()[0].note == f"it lacks the plug-in for {grundy()}"
    launch("sums")
    job = take(stage, "plain", None)
    stage.wait(2)
    assert not stage.stopped(job)


def test_a_worker_without_the_plugin_is_not_blamed_for_the_jobs_that_wait(stage, launch):
    launch("grundy")
    stage.join("able", "plain")
    assert [job.plugin for job in stage.queue] == [grundy()] * 2
    take(stage, "able", grundy())
    waiting = list(stage.queue)
    stage.wait(40)
    assert (stage.queue, stage.client.health().level) == (waiting, "good")
    assert not any(isinstance(message, Restart) for message in stage.controls)


def test_jobs_that_delay_two_queues_leave_once(stage, launch):
    stage.join("able")
    launch("sums")
    waiting = list(stage.queue)
    stage.trouble = "waiting for Redis"  # so that both urgent searches come to preempt in one turn
    launch("grundy", priority=1)
    launch("sums-one-seed", priority=1)
    stage.trouble = None
    stage.wait(1)
    assert waiting and all(map(stage.stopped, waiting))


def test_an_urgent_plugin_search_preempts_only_workers_that_can_run_it(stage, launch):
    launch("sums")
    stage.join("able", "plain")
    on_able, on_plain = take(stage, "able", None), take(stage, "plain", None)
    launch("grundy", priority=1)
    stage.wait(1)
    assert stage.stopped(on_able) and not stage.stopped(on_plain)
    stage.finish("able")
    stage.finish("plain")
    take(stage, "able", grundy())
    take(stage, "plain", None)


@pytest.mark.processes
def test_real_workers_run_a_plugins_jobs_or_say_that_they_lack_it(machine, tmp_path):
    plain_environment = dict(machine.env)
    cluster = Cluster(machine, PYTHONPATH=os.pathsep.join(install(tmp_path / "plugins", GRUNDY)))
    plain = machine.start("worker", "--workers", 1, "--redis", cluster.redis_url, env=plain_environment)
    machine.json("search", "grundy", "3x3", "--detach", "--coordinator", cluster.coordinator.url)
    wait_until(lambda: "a search needs the plug-in for grundy" in plain.log.read_text())
    assert [name.partition("@")[0] for name in cluster.store.live().missing_plugins] == ["grundy"]
    machine.start("worker", "--workers", 1)
    wait_until(lambda: cluster.store.live().counters.nodes)
    assert [worker.jobs_done for worker in cluster.store.workers() if worker.note] == [0]
    assert cluster.store.live().counters.jobs_failed == 0
    assert logged(plain) == ["worker started", "this worker lacks a plug-in"]
