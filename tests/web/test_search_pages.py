"""What the pages say of searches in given states."""

import json
import re
import time
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup

from gridhunt_coordinator.schemas.views import Counters, Credit, Live, Loss
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.request import Named, naming
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import Problem
from tests.web.games import UNSHIPPED, first_legal_moves, in_reading_order
from tests.web.steps import change, launched


class Page:
    def __init__(self, http, address):
        self.http, self.address = http, address
        self.soup = BeautifulSoup(http.get(address).raise_for_status().text, "html.parser")

    def texts(self, selector):
        return [" ".join(each.get_text().split()) for each in self.soup.select(selector)]

    def follow(self, selector):
        (link,) = self.soup.select(selector)
        return Page(self.http, urljoin(self.address, link["href"]))


@pytest.fixture
def visit(web):
    return lambda address: Page(web(), address)


def test_searches_are_told_apart_and_the_running_one_comes_first(visit, store):
    running = launched(store, "search", board="tri:9", seed=1, cold=True, priority=3)
    for seed in range(2, 15):
        store.steer(launched(store, "search", board="tri:9", seed=seed), "pause")
    first, second, *others = (page := visit("/")).texts("#activity article")
    assert f"{running} · priority 3 · cold" in first
    assert "priority 0" in second and "cold" not in second
    assert (len(others), page.texts("#activity .more")) == (6, ["6 more"])


def test_ended_searches_are_listed_by_when_they_ended_and_a_failure_stands_out(visit, store):
    old, failed = launched(store), launched(store, board="tri:9")
    change(store, failed, state="failed", reason="a job failed 5 times: no memory")
    for seed in range(5):
        store.steer(launched(store, "search", seed=seed), "cancel")
    store.steer(old, "cancel")
    page = visit("/")
    assert re.search(f"{old}.*ended just now", page.texts("#ended article")[0])
    assert page.texts("#faults .notice.bad") == ["Failed just now: prove sums tri:9: a job failed 5 times: no memory."]


def test_a_proof_gives_an_honest_figure_or_none(visit, store):
    search = launched(store, time=31)
    for share, highest, said in (
        (0.5, 0.5, "50% done, about 10 s left, "),
        (0.48, 0.5, "50% done, about 11 s left, "),
        (0.25, 0.5, "about 30 s left, "),
        (0.9999, 0.9999, "over 90% done, "),
        (0.97, 0.9999, "over 90% done, about 0.3 s left, "),
    ):
        change(store, search, seconds=10, share=share, highest_share=highest)
        assert visit(f"/searches/{search}").texts(".pace span") == [f"10 s so far, {said}stops in 21 s"]


def test_a_campaign_gives_its_boards_figures_and_links_to_what_improved(visit, store):
    game, search = in_reading_order("sums", UNSHIPPED), launched(store, "search")
    store.submit(game, Credit())
    turn = {"turn_began": 60, "seconds": 70, "seconds_to_best": 66, "nodes": 5000, "details": {"starts_at_best": 1}}
    improved = [Named(**naming(game.problem))]
    change(store, search, campaign=Campaign(open=True, turn=60), best=list(game.order), improved=improved, **turn)
    page = visit(f"/searches/{search}")
    assert re.search(r"for 4\.0 s.*500 a second", *page.texts("#facts"))
    assert page.follow("#improved a").texts("#record .headline") == [to_text(game.score)]


def test_lists_give_what_each_search_was_for(visit, store):
    ended = {"state": "done", "reason": "finished", "resumable": False}
    line = first_legal_moves("nz-quadrex", "3x3")
    solved = launched(store, "solve", "nz-quadrex", "3x3", prefix=line.moves[:1])
    change(store, solved, best=list(line.order), bound=str(line.score), **ended)
    estimate = launched(store, "estimate", board="9x9")
    change(store, estimate, details={"core_hours": 1.5}, **ended)
    for page in map(visit, ("/", "/searches")):
        assert page.texts(f"#row-{estimate} .answer") == ["1.5 core-hours"]
        assert page.texts(f"#row-{solved} .answer") == ["N, the first player, wins"]
        assert page.texts(f"#row-{solved} a") == [title := f"solve {line.problem} after 0,0"]
    page = page.follow(f"#row-{solved} a")
    assert page.texts("head title") == [f"{title} · gridhunt"]
    assert "Value from this position" in page.texts("#standing h2")[0]
    assert visit(f"/searches/{estimate}").texts("#cost .headline") == ["1.5 core-hours"]


def test_a_cold_search_says_that_it_equalled_the_optimum(visit, store):
    search, best = launched(store, "search", board="5x5", cold=True), store.record(Problem.parse("sums", "5x5")).game
    change(store, search, state="done", reason="time", resumable=False, best=list(best.order), equalled="optimum")
    page = visit(f"/searches/{search}")
    assert page.texts("h1 .state") == ["equalled the optimum"]
    assert "that we found. It equalled the proved optimum." in page.texts("#standing")[0]


def test_a_sample_never_says_optimal(visit, store):
    record = store.record(Problem.parse("sums", "5x5"))
    search = launched(store, "audit", board="5x5", manifest=json.loads(store.manifest(record.problem)), sample=1)
    change(store, search, state="done", reason="finished", best=list(record.game.order), bound=record.bound)
    page = visit(f"/searches/{search}")
    assert page.texts("h1 .state") == ["sample passed"]
    assert "optimal" not in page.texts("main")[0]


def test_the_workers_have_a_link_and_their_losses_a_readable_time(visit, store):
    loss = Loss(worker="a", at="2026-01-31T12:00:00+00:00", cause="it fell silent")
    idle = {"trouble": None, "queue_depth": 0, "counters": Counters(), "workers": []}
    live = Live(at=time.time(), serving=True, transport="redis", losses=[loss], **idle)
    store.home.prepare()
    store.home.live.write_text(live.model_dump_json())
    assert "31 Jan 2026, 12:00 UTC" in visit("/").follow("nav a:-soup-contains(Workers)").texts(".losses td")
