"""The forms and buttons, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from gridhunt_plans.request import request_of
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.drawing import game_text
from tests.web.games import HOSTILE, UNSHIPPED, snake
from tests.web.steps import change, fill, launch, launched

pytestmark = pytest.mark.processes


def test_the_printed_link_signs_in_and_only_changes_carry_the_token(site, page):
    sent = {}
    page.on("request", lambda request: sent.update({request.url: request.headers.get("authorization")}))
    page.goto(site.link)
    assert page.url == f"{site.url}/"
    page.get_by_role("link", name="Verify").click()
    page.get_by_label("Grid or moves").fill("1 1\n2 4")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#submitted")).to_contain_text("The record stands")
    assert {url: header for url, header in sent.items() if header} == {
        f"{site.url}/api/v1/records": f"Bearer {site.token}"
    }


def test_a_pasted_12x12_game_needs_the_token_and_is_read_digit_for_digit(site, page, store):
    game = snake("sums", "torus:12x12", thickness=2)
    digits = to_text(game.score)
    assert int(float(game.score)) != game.score
    page.goto(f"{site.url}/verify")
    page.get_by_label("Grid or moves").fill("1 1\n2 5")
    page.get_by_role("button", name="Verify").click()
    expect(page.locator("#verify .complaint")).to_contain_text("5")

    page.get_by_label("Grid or moves").fill(game_text(game))
    page.get_by_label("Found by").fill(HOSTILE)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#verdict .headline")).to_have_text(digits)
    for token, complaint in (("guess", ""), (site.token, "That is not this coordinator's token.")):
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
    search = store.launch(request_of(puzzle="sums", board="torus:12x12")).id
    lists = ("/", "/searches", "/workers", "/records", "/records/sums")
    for address in (*lists, f"/searches/{search}", "/records/sums/torus:12x12", "/verify"):
        page.goto(site.url + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_a_page_of_another_origin_cannot_cancel_a_search(site, browser, store, tmp_path):
    search = store.launch(request_of(puzzle="sums", board=UNSHIPPED)).id
    store.steer(search, "pause")
    action = f"{site.url}/api/v1/searches/{search}/cancel"
    (tmp_path / "other.html").write_text(f'<form method="post" action="{action}"><button>Go</button></form>')
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(site.link)
        page.goto((tmp_path / "other.html").as_uri())
        with page.expect_response(action) as answer:
            page.get_by_role("button").click()
        assert answer.value.status == 401
    assert store.search(search).state == "paused"


def test_verify_reads_a_mended_file_and_speaks_of_its_own_fields(site, page, tmp_path):
    file = tmp_path / "grid.csv"
    page.goto(f"{site.url}/verify#token={site.token}")
    for content, place, said in (
        ("1,1\r\n2,5", "#verify .complaint", "The cell in row 2, column 2 holds 5, but should hold 4"),
        ("Résultat\r\n1,1,1\r\n1,2,3", "#verify .complaint", "Set “Neighbours” to edge"),
        ("1,1\r\n2,4", "#verdict .headline", "4"),
    ):
        file.write_bytes(content.encode("cp1252"))
        page.locator("[type=file]").set_input_files(file)
        expect(page.get_by_label("Grid or moves")).to_have_value(content.replace("\r", ""))
        page.get_by_role("button", name="Verify").click()
        expect(page.locator(place)).to_contain_text(said)
        assert "--" not in page.locator("#verify .complaint").inner_text()

    page.get_by_label("Grid or moves").fill(game_text(snake("sums", "9x15", thickness=2)))
    for name, said in (("", "fill in “Found by”"), ("Ada", "The name was added")):
        page.get_by_label("Found by").fill(name)
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#submitted")).to_contain_text(said)
        assert ("now the record of sums 9x15" in page.locator("#submitted").inner_text()) == (not name)


def test_start_twice_starts_one_search_and_going_back_allows_another(site, page, store):
    page.goto(site.link)
    page.route("**/searches/*", lambda route: route.fulfill(status=204))  # the next page never arrives
    for _ in range(2):
        with page.expect_response("**/searches/*"):
            page.get_by_role("button", name="Start").click(no_wait_after=True)
    assert store.count_searches() == 1
    page.unroute("**/searches/*")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1 .state")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1 .state")).to_be_visible()
    assert store.count_searches() == 2


def test_a_searchs_time_limit_does_not_pass_to_a_proof(site, page, store):
    page.goto(site.link)
    launch(page, board=UNSHIPPED, time="1h", target="1,000,000,000,000")
    expect(page.locator("#progress")).to_contain_text("stops in 60 min")
    page.get_by_role("button", name="Pause").dblclick(delay=250)
    expect(page.get_by_role("button", name="Resume")).to_be_enabled()
    page.get_by_role("button", name="Cancel").click()  # its question is dismissed
    assert [(search.state, search.target) for search in store.searches()] == [("paused", str(10**12))]
    page.go_back()
    limit = page.get_by_label("Time limit")
    expect(limit).to_have_value("1h")
    for kind, shown in (("prove", ""), ("search", "30s"), ("estimate", "")):
        fill(page, kind=kind)
        expect(limit).to_have_value(shown)
    fill(page, time="5m", kind="prove")
    expect(limit).to_have_value("5m")


def test_a_resumed_proof_shows_the_limit_that_holds(site, page, store):
    search = launched(store, time=30)
    page.goto(site.link)
    for typed, command, pace in (("", "", "^((?!stops in).)*$"), ("1h", " --time 3600s", "stops in 60 min")):
        change(store, search, state="done", reason="time", seconds=30, deadline=30)
        page.goto(f"{site.url}/searches/{search}")
        page.get_by_label("Resume with a time limit of").fill(typed)
        page.get_by_role("button", name="Resume").click()
        expect(page.locator(".pace span").first).to_have_text(re.compile(pace))
        assert page.locator("header .command").text_content().endswith(f"'{command}")


def test_a_refusal_is_in_plain_words_at_its_field(site, page, store):
    page.goto(site.link)
    for fields, said in (
        ({"target": "1e15"}, "digits"),
        ({"seed": "-1"}, "0"),
        ({"time": "soon"}, "such as 30s"),
        ({"board": "40x40"}, "the limit is 1,024"),
        ({"prefix": "0,0 0,0"}, "already filled"),
        ({"kind": "open", "cold": True}, "cold"),
    ):
        page.locator("#launch").evaluate("form => { form.reset(); form.querySelector('details').open = false }")
        launch(page, **fields)
        expect(page.locator("#launch .complaint")).to_contain_text(said, ignore_case=True)
        *_, name = fields
        beside = page.locator(f"label:has([name={name}][aria-invalid]:focus) + .complaint")
        assert beside.count() == 1, name
        assert not re.search(r"[\^$]|--", beside.inner_text())
    assert store.searches() == []


def test_the_form_starts_proofs_estimates_and_open_searches(site, page):
    def start(**fields):
        page.goto(site.link)
        launch(page, **fields)
        expect(page.locator("h1 .state")).to_be_visible()

    start(puzzle="differences", kind="estimate", board="3x9")
    expect(page.locator("#cost")).to_contain_text("Still sampling")
    for limit in ("2h", "1h"):
        start(puzzle="differences", kind="prove", board="4x30", time=limit)
    expect(page.locator("#launched")).to_contain_text("already running")
    expect(page.locator("#launched")).to_contain_text("a time limit of 2")
    start(puzzle="sums-one-seed", kind="open", time="1m")
    expect(page.locator("h1")).to_contain_text("open boards, now sums-one-seed")
