"""Real Chromium against a real `gridhunt serve`, with workers."""

import os
import re
import shutil
import signal

import pytest
from playwright.sync_api import expect

from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import request_of
from tests.processes import free_port, listens, wait_until
from tests.web.games import UNSHIPPED
from tests.web.steps import filled_cells, launch

pytestmark = pytest.mark.processes

_PROXY = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path cgi; uwsgi_temp_path cgi; scgi_temp_path cgi;
  server { listen 127.0.0.1:%d; location /gridhunt/ { proxy_pass %s/; } }
}
"""
_HAS_A_COLOURED_LINE = """() => {
  const canvas = document.querySelector("#chart canvas");
  const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data ?? [];
  return pixels.some((red, at) => at % 4 === 0 && pixels[at + 3] === 255 && red > pixels[at + 1] + 60);
}"""


def test_a_search_is_launched_watched_steered_and_its_record_replayed(machine, page, store):
    server = machine.serve("--workers", 1)
    overview = page.context.new_page()
    overview.goto(server.link)  # which signs the other tab in too
    overview.evaluate("window.neverReloaded = true")
    page.goto(f"{server.url}/searches")
    launch(page, board="40x40", time="forever")
    expect(page.locator("#launch .complaint")).to_contain_text("the limit is 1,024")
    launch(page, board=UNSHIPPED)

    expect(page.locator("#chart canvas")).to_be_visible()
    expect(page.locator("#space .tile").first).to_be_visible()
    page.on("dialog", lambda question: question.accept())
    for button, state in (("Pause", "paused"), ("Resume", "running"), ("Cancel", "cancelled")):
        page.get_by_role("button", name=button).click()
        expect(page.locator("h1 .state")).to_have_text(state)
    (search,) = store.searches()
    record = store.record(search.problem)
    assert search.state == "cancelled"
    expect(page.locator("#chart .u-legend")).to_contain_text(search.result.score)
    page.route("**/live.js*", lambda route: route.abort())  # a chart has its line the first time that it is drawn
    page.reload()
    wait_until(lambda: page.evaluate(_HAS_A_COLOURED_LINE), 30)

    arrival = overview.locator("a.newest", has_text=f"sums {record.board}")
    expect(arrival.locator(".score")).to_have_text(record.score)
    assert overview.evaluate("window.neverReloaded")

    page.goto(arrival.evaluate("link => link.href"))
    page.get_by_role("slider").press("Home")
    assert filled_cells(page) == []
    for move in range(1, len(record.order) - 1):
        page.get_by_role("slider").press("ArrowRight")
        assert filled_cells(page) == sorted(record.game.order[:move])
    page.get_by_role("button", name="Replay").press("Enter")
    expect(page.locator("figcaption")).to_have_text(re.compile(rf"Move 12 of 12: \S+ gets {record.score}\b"))


def test_behind_a_proxy_the_default_form_starts_a_search_with_something_to_watch(machine, page, store):
    assert shutil.which("nginx"), "this test needs nginx: `make test` installs it"
    server, port, failures = machine.serve("--workers", 1), free_port(), []
    (machine.folder / "nginx.conf").write_text(_PROXY % (port, server.url))
    machine.spawn("nginx", "-e", "stderr", "-p", machine.folder, "-c", "nginx.conf")
    wait_until(lambda: listens(port))
    page.on("response", lambda answer: answer.status < 400 or failures.append(answer.url))
    page.goto(f"http://127.0.0.1:{port}/gridhunt/#token={server.token}")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#chart canvas")).to_be_visible()
    expect(page.locator("h1")).to_contain_text("first record")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("h1 .state")).to_have_text("paused")
    page.get_by_role("link", name="Replay the record").click()
    expect(page.locator(".replay")).to_be_visible()
    assert (f":{port}/gridhunt/records/" in page.url, failures) == (True, [])
    assert shipped.entry(store.searches()[0].problem) is None


def test_pages_say_when_they_have_lost_the_coordinator_and_recover(machine, page, store):
    search = store.launch(request_of(puzzle="sums", board=UNSHIPPED)).id
    store.steer(search, "pause")
    server, other = machine.serve("--workers", 1), page.context.new_page()
    page.goto(server.link)
    other.goto(f"{server.url}/searches/{search}")
    page.get_by_label("Board", exact=True).fill("half typed")
    page.locator("#activity a").first.focus()
    server.terminate()
    server.wait()
    expect(page.locator("#connection")).to_contain_text("Lost the coordinator")
    other.get_by_role("button", name="Resume").click()
    expect(other.locator("#steering-complaint")).to_contain_text("cannot be reached")
    machine.serve("--workers", 1, port=server.port)
    expect(page.locator("#connection")).to_be_hidden()
    expect(other.locator("#steering-complaint")).to_be_empty()
    expect(page.locator(".health")).to_contain_text("Healthy")
    expect(page.get_by_label("Board", exact=True)).to_have_value("half typed")
    expect(page.locator("#activity a").first).to_be_focused()


def test_the_cluster_is_healthy_again_after_a_loss_and_says_when_redis_stops(machine, page, store):
    redis, machine.env["GRIDHUNT_LEASE_SECONDS"] = machine.redis(), "3"
    server = machine.serve("--redis", redis.url)
    worker = machine.start("worker", "--redis", redis.url, "--workers", 1)
    store.launch(request_of(puzzle="sums", board=UNSHIPPED))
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
