"""What the forms and lists tell a user."""

import re
import shlex
from html import unescape
from urllib.parse import urljoin

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_puzzles.referee import Problem
from tests.web.games import UNSHIPPED, snake


def start(http, **fields):
    return http.post("/api/v1/searches", json={"puzzle": "sums", "board": UNSHIPPED, **fields}).json()


def test_a_repeated_proof_says_which_settings_apply(web, store):
    http = web()
    first = start(http, kind="prove", time=50, priority=2)
    assert first["notice"] is None
    store.steer(first["id"], "pause")
    assert start(http, kind="prove", priority=7)["notice"].endswith("new settings: no time limit and priority 7")


def test_a_name_can_be_added_once(store):
    game = snake("sums", "9x15", thickness=2)
    assert store.submit(game, Credit()).improved
    assert [store.submit(game, Credit(finder=name)).finder_added for name in ("Ada", "Bob")] == [True, False]
    assert store.record(game.problem).credit.finder == "Ada"


def test_a_shapes_command_names_its_board(web):
    http = web()
    html = http.get(f"/searches/{start(http)['id']}").text
    words = shlex.split(unescape(re.sub("<.*?>", "", re.search('<code class="command">(.*?)</code>', html)[1])))
    assert Problem.parse(*words[2:4]) == Problem.parse("sums", UNSHIPPED)


def test_links_stay_under_a_proxys_path(web):
    http = web()
    for path in ("", "searches", f"searches/{start(http)['id']}", "records/sums/3x3", "verify", "no/such/page"):
        links = re.findall('(?:href|src)="(.*?)"', http.get(f"/{path}", headers={"Accept": "text/html"}).text)
        assert links
        assert [link for link in links if not urljoin(f"/under/{path}", link).startswith("/under/")] == []


def test_a_wrong_cell_is_marked(web):
    refusal = web().post("/verify", json={"puzzle": "sums", "text": "1 1\n2 5"}).json()
    assert "the cell in row 2, column 2" in refusal["detail"]
    assert re.search(r"at-fault.*?>(\d+)</text>", refusal["picture"], re.DOTALL)[1] == "5"


def test_a_validation_error_names_the_field_as_typed(web):
    assert start(web(), seed="x")["detail"].startswith("seed: ")
