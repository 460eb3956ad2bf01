"""A newcomer's steps through the dashboard, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.drawing import game_text
from tests.processes import free_port, listens, wait_until
from tests.web.games import snake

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


@pytest.fixture
def server(machine):
    return machine.serve("--workers", 1)


def choose(page, **options):
    for label, value in options.items():
        page.get_by_label(label).first.select_option(value)


def test_behind_a_proxy_the_default_form_starts_a_search_with_something_to_watch(machine, server, page, store):
    assert shutil.which("nginx"), "this test needs nginx: `make test` installs it"
    port, failures = free_port(), []
    (machine.folder / "nginx.conf").write_text(_PROXY % (port, server.url))
    machine.spawn("nginx", "-e", "stderr", "-p", machine.folder, "-c", "nginx.conf")
    wait_until(lambda: listens(port))
    page.on("response", lambda answer: answer.ok or failures.append(answer.url))
    page.goto(f"http://127.0.0.1:{port}/gridhunt/")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#chart canvas")).to_be_visible()
    expect(page.locator("h1")).to_contain_text("first record")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("h1 .state")).to_have_text("paused")
    page.get_by_role("link", name="Replay the record").click()
    expect(page.locator(".replay")).to_be_visible()
    assert (f":{port}/gridhunt/records/" in page.url, failures) == (True, [])
    assert shipped.entry(store.searches()[0].problem) is None


def test_a_chart_has_its_line_as_soon_as_it_is_drawn(machine, server, page):
    search = machine.json("search", "sums", "tri:5", "--time", "1s", "--coordinator", server.url)["id"]
    page.route("**/live.js*", lambda route: route.abort())  # so that it is drawn only once
    page.goto(f"{server.url}/searches/{search}")
    wait_until(lambda: page.evaluate(_HAS_A_COLOURED_LINE), 30)


def test_searches_are_told_apart_and_the_running_one_comes_first(server, page, store):
    names = [store.launch(SearchRequest(puzzle="sums", board="tri:5", seed=1, cold=True, priority=3)).id]
    for seed in range(2, 15):
        names.append(store.launch(SearchRequest(puzzle="sums", board="tri:5", seed=seed)).id)
        store.steer(names[-1], "pause")
    page.goto(server.url)
    rows = page.locator("article.running")
    expect(rows.first).to_contain_text(f"{names[0]} · priority 3 · cold")
    expect(rows.nth(1)).to_contain_text("priority 0")
    assert "cold" not in rows.nth(1).inner_text()
    expect(page.locator("#activity")).to_contain_text("6 more")


def test_the_form_starts_proofs_estimates_and_open_searches(server, page, store):
    def start(kind, puzzle, board=None, time=""):
        page.goto(f"{server.url}/searches")
        choose(page, Puzzle=puzzle, Aim=kind)
        if board:
            page.get_by_label("Board", exact=True).fill(board)
        page.get_by_label("Time").fill(time)
        page.get_by_role("button", name="Start").click()
        expect(page.locator("h1 .state")).to_be_visible()

    start("estimate", "differences", "3x9")
    expect(page.locator("#search > section").first).to_contain_text("Under a second")
    start("prove", "differences", "4x30", "2h")
    start("prove", "differences", "4x30", "1h")
    expect(page.locator("#launched")).to_contain_text("already running")
    expect(page.locator("#launched")).to_contain_text("a time limit of 2 h")
    start("open", "sums-one-seed", time="1m")
    expect(page.locator("h1")).to_contain_text("open boards, now sums-one-seed")


def test_verify_reads_a_mended_file_and_speaks_of_its_own_fields(machine, server, page):
    file = machine.folder / "grid.csv"
    page.goto(f"{server.url}/verify")
    for content, place, said in (
        ("1,1\r\n2,5", "#verify .complaint", "The marked cell holds 5"),
        ("Résultat\r\n1,1,1\r\n1,2,3", "#verify .complaint", "Set “Neighbours” to edge"),
        ("1,1\r\n2,4", "#verdict .headline", "4"),
    ):
        file.write_bytes(content.encode("cp1252"))
        page.locator("[type=file]").set_input_files(file)
        expect(page.get_by_label("Grid or moves")).to_have_value(content.replace("\r", ""))
        page.get_by_role("button", name="Verify").click()
        expect(page.locator(place)).to_contain_text(said)
        assert "--" not in page.locator("#verify .complaint").inner_text()

    page.get_by_label("Grid or moves").fill(game_text(snake("sums", "9x11", thickness=2)))
    for name, said in (("", "fill in “Found by”"), ("Ada", "The name was added")):
        page.get_by_label("Found by").fill(name)
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#submitted")).to_contain_text(said)


def test_a_record_is_legible_on_a_phone(server, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{server.url}/records/sums/16x16")
    assert page.locator("#record .headline").evaluate("line => line.scrollWidth <= line.clientWidth")
    page.get_by_role("button", name="Zoom").click()
    for move in (1, 100, 200):
        page.get_by_role("slider").fill(str(move))
        cell, view = (page.locator(each).bounding_box() for each in (".gh-cell.current", ".replay .board"))
        assert 0 <= cell["x"] - view["x"] <= view["width"] - cell["width"]
        assert 0 <= cell["y"] - view["y"] <= view["height"] - cell["height"]
    page.goto(f"{server.url}/records/sums-duel/4x4")
    expect(page.locator(".legend span")).to_have_count(2)
