"""Records in Chromium: the arrays and plots, a replay, the static atlas and a printed sheet."""

import re
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gridhunt
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.web import pages
from gridhunt_coordinator.web.static_site import write_site
from gridhunt_families.plugins import catalogue, files
from gridhunt_puzzles import puzzles
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.reading import read_game
from tests.web.games import in_reading_order, snake
from tests.web.steps import filled_cells, launch

pytestmark = pytest.mark.processes

_CUT_CELLS = """view => {
  const edges = [view, view.querySelector("tbody th")].map((each) => each.getBoundingClientRect().right);
  return [...view.querySelectorAll("td a")].filter((link) => {
    const { left, right } = link.getBoundingClientRect();
    return link.scrollWidth > link.clientWidth || edges.some((edge) => left < edge - 1 && edge + 1 < right);
  }).map((link) => link.title);
}"""


def test_an_array_explains_itself_and_a_plot_gives_the_growth(site, page):
    page.goto(f"{site.url}/records")
    array = page.locator("#sums .array")
    expect(array.get_by_role("heading")).to_have_text("The best score on m rows by n columns")
    expect(array).to_contain_text("A blank cell has no record yet")
    for board, shown, standing in (
        ("7x3", "38028", "proved"),
        ("3x7", "38028", "proved"),
        ("7x7", "≈1.8e11", "proved"),
    ):
        expect(array.locator(f".{standing} [title^='{board}:']")).to_have_text(shown)
    expect(array.locator("td:not(.proved) [title^='16x16:']")).to_have_text(re.compile(r"≳\d\.\de\d\d"))
    expect(page.locator("#sums .growth .axis")).to_have_text(["cells on the board (logarithmic)", "factor per cell"])
    for puzzle, growth in (("sums", 2473 ** (1 / 16)), ("differences", 92 / 16)):
        assert f"4x4: {growth:.4g}" in page.locator(f"#{puzzle} circle title").all_text_contents()
    ticks = {tick.text_content(): tick for tick in page.locator("#sums .growth text").all()}
    unit = page.locator("#sums .growth .squares circle").first  # 1x1, with a factor of 1
    assert [unit.get_attribute(name) for name in ("cx", "cy")] == ["44.0", "210.0"]
    assert ticks["1024"].get_attribute("x") == "548.0"
    hint = array.get_by_text("Scroll sideways")
    assert hint.bounding_box()["width"] == 0

    for width in (360, 390, 700):
        page.set_viewport_size({"width": width, "height": 700})
        view = array.get_by_role("region")
        for distance in (0, 100, 9999):
            view.evaluate("(view, distance) => view.scrollTo(distance, 0)", distance)
            assert (box := hint.bounding_box())["x"] == pytest.approx(view.bounding_box()["x"]) and box["width"] > 200
            assert view.evaluate(_CUT_CELLS) == []
            assert view.locator("tbody th").first.bounding_box()["x"] == pytest.approx(view.bounding_box()["x"])
        assert view.evaluate("view => view.scrollLeft") > 0


def test_checked_says_what_was_checked_and_links_to_how(site, page):
    page.goto(f"{site.url}/records/sums/8x8")
    expect(page.locator("#checked")).to_contain_text("That no game does better: confirmed by the independent checker")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("figcaption")).to_contain_text("Move 63 of 64")
    expect(page.locator("figcaption")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="How results are checked").click()
    expect(page.locator("#checking")).to_be_in_viewport()


def test_a_long_list_is_paged_and_an_added_name_reaches_it_at_once(no_atlas, site, page, store, monkeypatch):
    monkeypatch.setattr(pages, "_RECORDS_A_PUZZLE", 2)
    monkeypatch.setattr(pages, "_ROWS_A_PAGE", 3)
    games = [in_reading_order("sums", f"tri:{side}") for side in range(2, 7)]
    for game in games:
        store.submit(game, Credit())
    page.goto(f"{site.url}/records")
    boards = page.locator("#sums .records tbody th")
    expect(boards).to_have_text(["tri:2", "tri:3"])
    page.locator("#sums").get_by_role("link", name="List all 5 boards").click()
    page.get_by_role("link", name="Next page").click()
    expect(boards).to_have_text(["tri:5", "tri:6"])
    store.submit(games[-1], Credit(finder="Ada"))
    for address in (page.url, site.url):
        page.goto(address)
        assert "Ada" in page.locator("main").inner_text()


def test_a_record_is_legible_on_a_phone(site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site.url}/records/sums/16x16")
    assert page.locator("#record .headline").evaluate("line => line.scrollWidth <= line.clientWidth")
    page.get_by_role("button", name="Zoom").click()
    for move in (1, 100, 200):
        page.get_by_role("slider").fill(str(move))
        cell, view = (page.locator(each).bounding_box() for each in (".gh-cell.current", ".replay .board"))
        assert 0 <= cell["x"] - view["x"] <= view["width"] - cell["width"]
        assert 0 <= cell["y"] - view["y"] <= view["height"] - cell["height"]
    page.goto(f"{site.url}/records/sums-duel/4x4")
    expect(page.locator(".legend span")).to_have_count(2)


def test_the_static_atlas_works_from_a_folder_in_light_and_dark(no_atlas, page, store, tmp_path):
    game = snake("sums", "12x12", thickness=2)
    store.submit(game, Credit())
    write_site(store, tmp_path / "site")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    page.locator("#sums").get_by_role("link", name="12x12", exact=True).click()
    assert page.locator(".headline").inner_text() == to_text(game.score)
    page.get_by_role("button", name="Previous move").click()
    assert filled_cells(page) == sorted(game.order[:-1])
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_a_sheet_prints_on_one_page(page, tmp_path):
    gridhunt.export("differences-product", "10x10", format="sheet", output=tmp_path / "sheet.svg")
    page.goto((tmp_path / "sheet.svg").as_uri())
    box = page.evaluate("(({x, y, width, height}) => [x, y, width, height])(document.documentElement.getBBox())")
    assert box == pytest.approx([0, 0, 180, 245], abs=0.1)
    for paper in ("A4", "Letter"):
        printed = page.pdf(format=paper, margin=dict.fromkeys(("top", "right", "bottom", "left"), "0.5in"))
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1, paper


def test_plug_ins_are_started_listed_and_replayed(no_atlas, site, page, store, tmp_path, monkeypatch, request):
    monkeypatch.setenv(catalogue.FILES, "")
    for file in ("stones.py", "no_squares.py"):
        for name in files.load_all(Path(__file__).parents[2] / "examples" / file):
            request.addfinalizer(partial(puzzles.forget, name))
    page.goto(site.link)
    expect(page.get_by_label("Its parameter")).to_be_hidden()
    launch(page, puzzle="stones", parameter="2", board="5x5", prefix="0,0=1")
    expect(page.locator("h1")).to_contain_text("search stones:2 5x5 after 0,0=1")

    for puzzle, text in (("stones:2", "0,0=1 2,2=1 1,1=2 0,1=3"), ("no-squares", "0,0 0,1 1,0")):
        store.submit(read_game(puzzle, text, "5x5"), Credit())
    write_site(store, tmp_path / "site")
    for records in (f"{site.url}/records", (tmp_path / "site" / "index.html").as_uri()):
        page.goto(records)
        page.locator("[id='stones:2']").get_by_role("link", name="5x5").click()
        expect(page.locator(".summary")).to_contain_text(re.compile("Short of the published.*Ladouceur", re.DOTALL))
        page.get_by_role("button", name="Previous move").click()
        expect(page.locator("figcaption")).to_have_text("Move 3 of 4: (1,1) gets 2.")
        assert filled_cells(page) == [0, 6, 12]
        page.goto(records)
        page.locator("#no-squares").get_by_role("link", name="5x5").click()
        expect(page.locator(".gh-cell:not(:has(.gh-empty))")).to_have_count(3)
        expect(page.locator(".replay")).to_have_count(0)
