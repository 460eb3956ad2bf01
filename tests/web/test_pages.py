"""What the pages say, from stores in states that a real search reaches only by bad luck."""

import html
import math
import re
import time

import pytest

from gridhunt_coordinator.results import words
from gridhunt_coordinator.schemas.views import Counters, Credit, Live, Worker
from gridhunt_coordinator.store import charts, goals, jobs, records
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.web import pictures, progress
from gridhunt_plans.protocol import Part
from gridhunt_plans.request import request_of
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import RULES
from tests.web.games import HOSTILE, first_legal_moves, in_reading_order, snake

pytestmark = pytest.mark.usefixtures("no_atlas")


def text_of(answer):
    assert answer.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", answer.text)).split())


def publish(store, states, trouble=None, name="worker"):
    idle = {"search": None, "nodes_per_second": 1500, "jobs_done": 0, "seconds_since_seen": 0, "note": name}
    workers = [Worker(name=f"{name}-{number}", state=state, **idle) for number, state in enumerate(states)]
    rest = {"serving": True, "transport": "redis", "queue_depth": 0, "retries_queued": 1, "counters": Counters()}
    store.home.prepare()
    store.home.live.write_text(Live(at=time.time(), trouble=trouble, workers=workers, **rest).model_dump_json())


def test_empty_pages_say_what_to_do(web):
    http = web()
    assert "Start gridhunt serve" in text_of(http.get("/"))
    assert "Start one with the form" in text_of(http.get("/searches"))
    assert "Try gridhunt solve nz-quadrex 3x3" in text_of(http.get("/records"))
    missing = http.get("/records/sums/5x5", headers={"Accept": "text/html"})
    assert (missing.status_code, "run gridhunt search" in missing.text, "<nav" in missing.text) == (404, True, True)


@pytest.mark.parametrize(
    ("states", "trouble", "said"),
    [
        (["busy", "idle"], None, "Healthy"),
        (["busy", "idle"], None, "Nodes a second3 k"),
        (["busy", "lost", "lost"], None, "2 workers lost"),
        (["busy", "refused"], None, "1 worker refused"),
        (["lost"], None, "gridhunt worker --redis"),
        (["busy"], "Redis is down", "Redis is down"),
    ],
)
def test_the_overview_judges_the_cluster(web, store, states, trouble, said):
    publish(store, states, trouble)
    overview = text_of(web().get("/"))
    assert said in overview
    assert ("Healthy" in overview) == (states == ["busy", "idle"])


def test_a_lost_worker_comes_first_among_many(web, store):
    publish(store, ["busy"] * 300 + ["lost"])
    http = web()
    assert "worker-300" in text_of(http.get("/"))
    listed = "".join(text_of(http.get(f"/workers?number={number}")) for number in (1, 2))
    assert len(set(re.findall(r"worker-\d+", listed))) == 301


def test_names_and_errors_stay_text(web, store):
    store.submit(in_reading_order("sums", "3"), Credit(finder=HOSTILE, origin=HOSTILE, found_at=HOSTILE))
    search = store.launch(request_of(puzzle="sums", board="4")).id
    publish(store, ["busy"], trouble=HOSTILE, name=HOSTILE)
    with writing(store.home) as db:
        goals.insert(db, search, goal := GoalRow(name="goal", solver="sums.anneal", args={}, unfinished=1))
        jobs.add(db, search, goal.id, 0, [Part(label=HOSTILE)])
        db.execute("UPDATE jobs SET error = ?, set_aside = 1", (HOSTILE,))
        db.commit()
    for address in ("/", "/workers", "/records", "/records/sums/3x3", f"/searches/{search}"):
        answer = web().get(address)
        assert HOSTILE in text_of(answer)
        assert "<img src=x" not in answer.text and 'onerror="' not in answer.text
    assert "set aside" in text_of(answer)


@pytest.mark.parametrize("board", ["1x1", "1x7", "torus:3x4", "hex:3", "shape:[#.,##]", "graph:[0-1,0-2,0-3]", "32x32"])
def test_every_kind_of_board_is_listed_and_drawn(web, store, board):
    game, http = in_reading_order("sums", board), web()
    store.submit(game, Credit())
    address = re.search(r'href="\.(/records/sums/[^"]+)"', http.get("/records").text)[1]
    page = http.get(address)
    assert page.text.count('class="gh-cell"') == game.problem.board.size
    assert to_text(game.score) in text_of(page)
    assert http.get(f"{address}/thumbnail.svg").text.count('class="gh-cell"') == game.problem.board.size


def test_a_record_stands_beside_the_published_value(web, store):
    store.submit(in_reading_order("sums", "5"), Credit())
    for address in ("/records", "/records/sums/5x5"):
        page = text_of(web().get(address))
        assert "349712" in page and "Christian Boyer" in page and "best known" in page
        assert "beats published" not in page
    assert "Short of the published value" in page


@pytest.mark.parametrize("puzzle", [name for name, rules in RULES.items() if not rules.has_records])
def test_a_solved_game_is_listed_and_its_replay_ends_on_its_board(web, store, puzzle):
    game = first_legal_moves(puzzle, "4x4")
    store.home.prepare()
    with writing(store.home) as db:
        records.offer(db, game, Credit())
        db.commit()
    assert "1 board solved" in text_of(web().get("/records"))
    assert "With best play" in text_of(web().get(f"/records/{puzzle}/4x4"))
    shown = {cell for frame in pictures.frames(game) for cell in frame["fills"]}
    assert shown == {cell for cell, value in enumerate(game.values) if value is not None}


def test_a_replay_explains_each_move():
    assert pictures.frames(in_reading_order("sums", "2"))[-1]["text"] == "(1,1) gets 4 = 1 + 1 + 2"
    assert pictures.frames(snake("differences", "2"))[-1]["text"] == "(1,0) gets 4, for differences of 3, 1"


def test_the_chart_takes_scores_past_a_double(store):
    search = store.launch(request_of(puzzle="differences-product", board="16", start=snake("differences", "16").moves))
    with writing(store.home) as db:
        charts.add_moment(db, search.id, 0, 2 * 10**5000, None)
        db.commit()
    (series,) = progress.chart(store.search_detail(search.id))["series"]
    assert series["logs"] == pytest.approx([5000 + math.log10(2), math.log10(search.result.game.score)])


@pytest.mark.parametrize(("puzzle", "ranked"), [("sums", ["100", "99", "9"]), ("sums-min", ["9", "99", "100"])])
def test_the_map_ranks_regions_by_their_best_game(web, store, puzzle, ranked):
    search = store.launch(request_of(puzzle=puzzle, board="4")).id
    with writing(store.home) as db:
        for label, best in (("0,0 0,1", "99"), ("table 10", "100"), ("table 9", "9"), ("9,9", None)):
            pruned = 3 * (best == "99")
            charts.count_jobs(db, search, label, opened=1 + pruned, pruned=pruned)
            db.execute("UPDATE regions SET best = ? WHERE label = ?", (best, label))
        db.commit()
    tiles = progress.tiles(store.search_detail(search))
    heats = {tile.region.best: tile.heat for tile in tiles}
    assert progress.HEAT_LEVELS == heats[ranked[0]] > heats[ranked[1]] > heats[ranked[2]] > heats[None] == 0
    assert [tile.region.label for tile in tiles] == ["0,0 0,1", "9,9", "table 9", "table 10"]
    page = web().get(f"/searches/{search}").text
    assert re.findall('<svg class="opening".*?<path d="(.*?)"', page) == ["M0.5 0.5L1.5 0.5"]
    bars = re.findall(r'<rect class="(\w+)" x="(\d)" width="(\d)"', page)
    assert bars[:2] == [("pruned", "0", "3"), ("waiting", "3", "1")]


def test_a_shortened_score_says_that_it_is():
    assert words.short("123456789", 9) == "123456789"
    assert words.short("123456789", 8) == "1.23456… \xd7 10⁸"
    assert words.short("-123456789", 8) == "-1.23456… \xd7 10⁸"


@pytest.mark.parametrize(
    ("score", "rounded"),
    [("177453149747", "1.8e11"), ("9960000", "1.0e7"), ("-1250000", "-1.3e6"), ("1" + "0" * 50_000, "1.0e50000")],
    ids=len,
)
def test_a_tables_score_is_rounded(score, rounded):
    assert words.rounded(score) == rounded
