"""Real Chromium against a real `gridhunt serve`."""

import re

from playwright.sync_api import expect

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.web.static_site import write_site
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.drawing import game_text
from tests.web.games import HOSTILE, snake

UNSHIPPED = "shape:[####,#..#,####,.##.]"


def launch(page, board, time):
    page.get_by_label("Board", exact=True).fill(board)
    page.get_by_label("Time").fill(time)
    page.get_by_role("button", name="Start").press("Enter")


def filled_cells(page):
    return page.locator(".gh-cell:not(.later)").evaluate_all("cells => cells.map(cell => +cell.dataset.cell)")


def test_a_search_is_launched_watched_steered_and_its_record_replayed(machine, page, store):
    server = machine.serve("--workers", 1)
    overview = page.context.new_page()
    overview.goto(server.url)
    overview.evaluate("window.neverReloaded = true")
    page.goto(f"{server.url}/searches")
    launch(page, "40x40", "forever")
    expect(page.locator("#launch .complaint")).to_contain_text("the limit is 1,024")
    launch(page, UNSHIPPED, "forever")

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


def test_a_pasted_12x12_game_needs_the_token_and_is_read_digit_for_digit(machine, page, store):
    server = machine.serve("--workers", 1, "--token", "open-sesame")
    game = snake("sums", "torus:12x12", thickness=2)
    digits = to_text(game.score)
    assert int(float(game.score)) != game.score
    page.goto(f"{server.url}/verify")
    page.get_by_label("Grid or moves").fill("1 1\n2 5")
    page.get_by_role("button", name="Verify").click()
    expect(page.locator("#verify .complaint")).to_contain_text("5")

    page.get_by_label("Grid or moves").fill(game_text(game))
    page.get_by_label("Found by").fill(HOSTILE)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#verdict .headline")).to_have_text(digits)
    for token, complaint in (("guess", ""), ("open-sesame", "That is not this coordinator's token.")):
        expect(page.get_by_role("dialog").locator(".complaint")).to_have_text(complaint)
        with store.catalogue() as catalogue:
            assert catalogue.find(game.problem) is None
        page.get_by_role("textbox", name="Token").fill(token)
        page.keyboard.press("Enter")
    page.get_by_role("link", name="See the record").click()

    assert page.locator("#record .headline").inner_text() == digits
    expect(page.locator("#history")).to_contain_text(HOSTILE)
    assert page.evaluate("window.ran") is None
    page.locator(".gh-cell[data-move='144']").click()
    expect(page.locator("figcaption")).to_contain_text(f"gets {digits} ")

    page.set_viewport_size({"width": 360, "height": 700})
    search = machine.json(
        "search",
        "sums",
        "torus:12x12",
        "--target",
        1,
        "--detach",
        "--coordinator",
        server.url,
        "--token",
        "open-sesame",
    )
    for address in ("/", "/searches", f"/searches/{search['id']}", "/records", "/records/sums/torus:12x12", "/verify"):
        page.goto(server.url + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_a_page_says_when_it_has_lost_the_coordinator_and_recovers(machine, page):
    server = machine.serve("--workers", 1)
    page.goto(server.url)
    page.get_by_label("Board", exact=True).fill("half typed")
    page.locator("#activity a").first.focus()
    server.terminate()
    server.wait()
    expect(page.locator("#connection")).to_contain_text("Lost the coordinator")
    machine.serve("--workers", 1, port=server.port)
    expect(page.locator("#connection")).to_be_hidden()
    expect(page.locator(".health")).to_contain_text("Healthy")
    expect(page.get_by_label("Board", exact=True)).to_have_value("half typed")
    expect(page.locator("#activity a").first).to_be_focused()


def test_a_page_of_another_origin_cannot_cancel_a_search(machine, browser, store, tmp_path):
    server = machine.serve("--workers", 1)
    search = machine.json("search", "sums", UNSHIPPED, "--detach", "--coordinator", server.url)["id"]
    store.steer(search, "pause")
    action = f"{server.url}/api/v1/searches/{search}/cancel"
    (tmp_path / "other.html").write_text(f'<form method="post" action="{action}"><button>Go</button></form>')
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "other.html").as_uri())
        with page.expect_response(action) as answer:
            page.get_by_role("button").click()
        assert answer.value.status == 403
    assert store.search(search).state == "paused"


def test_the_static_atlas_works_from_a_folder_in_light_and_dark(no_atlas, page, store, tmp_path):
    game = snake("sums", "12x12", thickness=2)
    store.submit(game, Credit())
    write_site(store, tmp_path / "site")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    page.locator("#sums").get_by_role("link", name="12x12").click()
    assert page.locator(".headline").inner_text() == to_text(game.score)
    page.get_by_role("button", name="Previous move").click()
    assert filled_cells(page) == sorted(game.order[:-1])
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_the_form_and_the_buttons_do_what_was_meant(machine, page, store):
    server = machine.serve("--workers", 1)
    page.goto(f"{server.url}/searches")
    page.get_by_text("More options").click()
    page.get_by_label("Target score").fill("1,000,000,000,000")
    page.get_by_text("More options").click()
    launch(page, UNSHIPPED, "1h")
    page.get_by_role("button", name="Pause").dblclick(delay=250)
    expect(page.get_by_role("button", name="Resume")).to_be_enabled()
    page.get_by_role("button", name="Cancel").click()  # its question is dismissed
    page.go_back()
    expect(page.get_by_label("Time")).to_have_value("1h")
    assert [(search.state, search.target) for search in store.searches()] == [("paused", str(10**12))]

    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{server.url}/records/sums/8x8")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("figcaption")).to_contain_text("Move 63 of 64")
    expect(page.locator("figcaption")).to_be_in_viewport(ratio=1)
