"""What the dashboard shows in Chromium when a worker, Redis or the coordinator goes away."""

import os
import re
import signal

from playwright.sync_api import expect

SHAPE = "shape:[####,#..#,####,.##.]"


def start_search(machine, server):
    return machine.json("search", "sums", SHAPE, "--time", "forever", "--detach", "--coordinator", server.url)["id"]


def test_the_cluster_is_healthy_again_after_a_loss_and_says_when_redis_stops(machine, page):
    redis, machine.env["GRIDHUNT_LEASE_SECONDS"] = machine.redis(), "3"
    server = machine.serve("--redis", redis.url)
    worker = machine.start("worker", "--redis", redis.url, "--workers", 1)
    start_search(machine, server)
    page.goto(server.url)
    health, rows = page.locator(".health"), page.locator("#workers tbody tr")
    expect(rows.first).to_contain_text("busy")
    os.killpg(worker.pid, signal.SIGKILL)
    expect(health).to_contain_text("No workers")
    machine.start("worker", "--redis", redis.url, "--workers", 1)
    expect(rows.last).to_contain_text("busy")
    expect(health).to_contain_text("Healthy")
    expect(rows.first).to_contain_text("lost")

    redis.kill()
    expect(health).to_contain_text("Cut off from the workers")
    expect(health).to_contain_text("check that it runs and can be reached")
    expect(rows.last).to_contain_text(re.compile(r"\b([3-9]|\d\d) s ago"))


def test_a_buttons_error_clears_when_the_coordinator_is_back(machine, page):
    server = machine.serve("--workers", 1)
    page.goto(f"{server.url}/searches/{start_search(machine, server)}")
    server.terminate()
    server.wait()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#steering-complaint")).to_contain_text("cannot be reached")
    machine.serve("--workers", 1, port=server.port)
    expect(page.locator("#steering-complaint")).to_be_empty()
