"""What Chromium shows of searches in given states."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from gridhunt_coordinator.schemas.views import Counters, Credit, Live, Loss
from gridhunt_coordinator.store import searches
from gridhunt_coordinator.store.connection import writing
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.request import Named, naming, request_of
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import Problem
from tests.web.games import UNSHIPPED, first_legal_moves, in_reading_order

pytestmark = pytest.mark.processes


def change(store, search, **fields):
    with writing(store.home) as db:
        searches.save(db, searches.get(db, search).model_copy(update=fields))
        db.commit()


def test_searches_are_told_apart_and_the_running_one_comes_first(site, page, store):
    names = [store.launch(request_of(puzzle="sums", board="tri:9", seed=1, cold=True, priority=3)).id]
    for seed in range(2, 15):
        names.append(store.launch(request_of(puzzle="sums", board="tri:9", seed=seed)).id)
        store.steer(names[-1], "pause")
    page.goto(site.url)
    rows = page.locator("article.running")
    expect(rows.first).to_contain_text(f"{names[0]} · priority 3 · cold")
    expect(rows.nth(1)).to_contain_text("priority 0")
    assert "cold" not in rows.nth(1).inner_text()
    expect(page.locator("#activity")).to_contain_text("6 more")


def launched(store, kind="prove", puzzle="sums", board=UNSHIPPED, **options):
    return store.launch(request_of(kind=kind, puzzle=puzzle, board=board, **options)).id


def test_ended_searches_are_listed_by_when_they_ended_and_a_failure_stands_out(site, page, store):
    old, failed = launched(store), launched(store, board="tri:9")
    change(store, failed, state="failed", reason="a job failed 5 times: no memory")
    for seed in range(5):
        store.steer(launched(store, "search", seed=seed), "cancel")
    store.steer(old, "cancel")
    page.goto(site.url)
    expect(page.locator("#ended tbody tr").first).to_contain_text(re.compile(f"{old}.*ended just now", re.DOTALL))
    expect(page.locator("#faults .bad")).to_contain_text("prove sums tri:9: a job failed 5 times: no memory")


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


def test_a_proof_gives_an_honest_figure_or_none(site, page, store):
    search = launched(store, time=31)
    for share, highest, said in (
        (0.5, 0.5, "50% done, about 10 s left, "),
        (0.48, 0.5, "50% done, about 11 s left, "),
        (0.25, 0.5, "about 30 s left, "),
        (0.9999, 0.9999, "over 90% done, "),
        (0.97, 0.9999, "over 90% done, "),
    ):
        change(store, search, seconds=10, share=share, highest_share=highest)
        page.goto(f"{site.url}/searches/{search}")
        assert page.locator(".pace span").first.inner_text() == f"10 s so far, {said}stops in 21 s"


def test_a_campaign_gives_its_boards_figures_and_links_to_what_improved(site, page, store):
    game, search = in_reading_order("sums", UNSHIPPED), launched(store, "search")
    store.submit(game, Credit())
    turn = {"turn_began": 60, "seconds": 70, "seconds_to_best": 66, "nodes": 5000, "details": {"starts_at_best": 1}}
    improved = [Named(**naming(game.problem))]
    change(store, search, campaign=Campaign(open=True, turn=60), best=list(game.order), improved=improved, **turn)
    page.goto(f"{site.url}/searches/{search}")
    expect(page.locator("#facts")).to_contain_text(re.compile(r"for 4\.0 s.*500 a second", re.DOTALL))
    page.locator("#improved").get_by_role("link").click()
    expect(page.locator("#record .headline")).to_have_text(to_text(game.score))


def test_lists_give_what_each_search_was_for(site, page, store):
    ended = {"state": "done", "reason": "finished", "resumable": False}
    line = first_legal_moves("nz-quadrex", "3x3")
    solved = launched(store, "solve", "nz-quadrex", "3x3", prefix=line.moves[:1])
    change(store, solved, best=list(line.order), bound=str(line.score), **ended)
    estimate = launched(store, "estimate", board="9x9")
    change(store, estimate, details={"core_hours": 1.5}, **ended)
    for address in ("/", "/searches"):
        page.goto(site.url + address)
        expect(page.locator(f"#row-{estimate} .answer")).to_have_text("1.5 core-hours")
        expect(page.locator(f"#row-{solved} .answer")).to_have_text("N, the first player, wins")
    page.get_by_role("link", name=(title := f"solve {line.problem} after 0,0")).click()
    expect(page).to_have_title(f"{title} · gridhunt")
    expect(page.locator("#standing h2").first).to_contain_text("Value from this position")
    page.goto(f"{site.url}/searches/{estimate}")
    expect(page.locator("#cost")).to_contain_text("1.5 core-hours")


def test_a_cold_search_says_that_it_equalled_the_optimum(site, page, store):
    search, best = launched(store, "search", board="5x5", cold=True), store.record(Problem.parse("sums", "5x5")).game
    change(store, search, state="done", reason="time", resumable=False, best=list(best.order), equalled="optimum")
    page.goto(f"{site.url}/searches/{search}")
    expect(page.locator("h1 .state")).to_have_text("equalled the optimum")
    expect(page.locator("#standing")).to_contain_text("that we found. It equalled the proved optimum.")


def test_a_sample_never_says_optimal(site, page, store):
    record = store.record(Problem.parse("sums", "5x5"))
    search = launched(store, "audit", board="5x5", manifest=json.loads(store.manifest(record.problem)), sample=1)
    change(store, search, state="done", reason="finished", best=list(record.game.order), bound=record.bound)
    page.goto(f"{site.url}/searches/{search}")
    expect(page.locator("h1 .state")).to_have_text("sample passed")
    assert "optimal" not in page.locator("main").inner_text()


def test_the_workers_have_a_link_and_their_losses_a_readable_time(site, page, store):
    loss = Loss(worker="a", at="2026-01-31T12:00:00+00:00", cause="it fell silent")
    idle = {"trouble": None, "queue_depth": 0, "counters": Counters(), "workers": []}
    live = Live(at=time.time(), serving=True, transport="redis", losses=[loss], **idle)
    store.home.live.write_text(live.model_dump_json())
    page.goto(site.url)
    page.get_by_role("navigation").get_by_role("link", name="Workers").click()
    expect(page.locator("#losses")).to_contain_text("31 Jan 2026, 12:00 UTC")
