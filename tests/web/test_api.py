import base64

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gridhunt_coordinator.clients.base import ALL, connect
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import searches
from gridhunt_coordinator.store.connection import reading
from gridhunt_coordinator.web.bodies import Offer
from gridhunt_plans.request import FIELDS
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.reading import read_game
from tests.web.games import in_reading_order, snake
from tests.web.steps import launched

pytestmark = pytest.mark.usefixtures("no_atlas")

GRID_36 = "1 3 5\n36 2 11\n16 14 1"
GRID_57 = "1 2 1\n3 7 30\n10 20 57"


def test_lists_are_paged_and_say_how_long_they_are(web, store):
    http = web()
    for side in range(2, 7):
        store.submit(snake("differences", str(side)), Credit())
        http.post("/api/v1/searches", json={"puzzle": "sums", "board": side})
    for route, boards in (("records", ["3x3", "4x4"]), ("searches", ["5x5", "4x4"])):
        answer = http.get(f"/api/v1/{route}", params={"limit": 2, "offset": 1, "puzzle": "differences"})
        assert ([item["board"] for item in answer.json()], answer.headers["X-Total-Count"]) == (boards, "5")
        assert http.get(f"/api/v1/{route}", params={"offset": 10}).json() == []
        assert http.get(f"/api/v1/{route}", params={"limit": 0}).status_code == 422


def test_a_client_fetches_a_long_list_in_parts(site, store, monkeypatch):
    monkeypatch.setattr("gridhunt_coordinator.clients.http.PAGE", 2)
    for side in range(2, 7):
        store.submit(snake("differences", str(side)), Credit())
        launched(store, "search", board=str(side))
    client = connect(site.url)
    assert client.records("differences") == store.records("differences")
    for window in ((), (ALL,), (4,), (3, 1), (ALL, 1), (ALL, 9)):
        assert [each.id for each in client.searches(*window)] == [each.id for each in store.searches(*window)]


def test_a_better_game_replaces_the_record_in_every_route(web):
    http = web()
    for grid, score, improved in ((GRID_36, "36", True), (GRID_57, "57", True), (GRID_36, "57", False)):
        answer = http.post("/api/v1/records", json={"puzzle": "sums", "text": grid, "credit": {"finder": "Ada"}})
        assert answer.json()["improved"] is improved
        assert [record["score"] for record in http.get("/api/v1/records?puzzle=sums").json()] == [score]
        assert http.get("/api/v1/records/sums/3").json()["score"] == score
    history = http.get("/api/v1/records/sums/3x3/history").json()
    assert [(step["score"], step["credit"]["finder"]) for step in history] == [("36", "Ada"), ("57", "Ada")]


def test_verifying_stores_nothing_and_names_the_fault(web, store):
    assert web().post("/api/v1/verify", json={"puzzle": "sums", "text": GRID_57}).json()["score"] == "57"
    wrong = web().post("/api/v1/verify", json={"puzzle": "sums", "text": GRID_57.replace("57", "58")})
    assert (wrong.status_code, "58" in wrong.json()["detail"]) == (409, True)
    assert store.records() == []


def test_a_refusal_says_what_it_is_about(web):
    wrong = web().post("/api/v1/verify", json={"puzzle": "sums", "text": GRID_57.replace("57", "58")}).json()
    assert (wrong["cell"], wrong["due"], wrong["board"], wrong["neighbours"]) == ([2, 2], "57", "3x3", "king")
    assert wrong["values"] == GRID_57.replace("57", "58").split()
    hinted = web().post("/verify", json={"puzzle": "sums", "text": "1 1\n1 2"}).json()
    assert (hinted["option"], hinted["option_value"]) == ("neighbours", "edge")
    assert hinted["detail"] == hinted["cause"] + "; the grid is legal with --neighbours edge"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_an_upload_is_decoded_as_a_file_is(web, encoding):
    text = "R\xe9sultat\n1;1\xa0239"
    answer = web().post("/verify/text", json={"file": base64.b64encode(text.encode(encoding)).decode()})
    assert answer.json() == {"text": text}


def test_a_score_too_long_for_int_and_str_stays_exact(web, store):
    edges = ",".join(f"{a}-{b}" for a in range(90) for b in range(a))
    game = in_reading_order("differences-product", f"graph:[{edges}]")
    store.submit(game, Credit())
    address, digits = f"/records/differences-product/{game.problem.board.name}", to_text(game.score)
    assert len(digits) > 4300
    assert web().get(f"/api/v1{address}").json()["score"] == digits
    assert f">{digits}<" in web().get(address).text


@pytest.mark.parametrize("form", WRITERS)
def test_every_export_reads_back(web, store, form):
    game = in_reading_order("sums", "4x5", "edge")
    store.submit(game, Credit())
    answer = web().get(f"/api/v1/records/sums/4x5/export/{form}?neighbours=edge")
    assert read_game("sums", answer.content) == game
    assert 'attachment; filename="sums-4x5-edge.' in answer.headers["Content-Disposition"]


def test_a_search_may_be_written_as_on_the_command_line(web, store):
    body = {"puzzle": "sums", "board": 5, "time": "2m", "target": 10**30 + 1, "prefix": "0,0 0,2", "seed": "7"}
    answer = web().post("/api/v1/searches", json=body)
    with reading(store.home) as db:
        request = searches.get(db, answer.json()["id"]).request
    assert (request.time, request.target, request.prefix) == (120, str(10**30 + 1), [(0, 0), (0, 2)])


@pytest.mark.parametrize("kind", ["search", "prove", "estimate"])
def test_a_body_may_hold_every_field_but_only_those_of_its_kind_may_be_filled(web, kind):
    empty = {"prefix": [], "start": None, "manifest": None, "sample": None, "adopt": False, "all_optima": False}
    body = {"puzzle": "sums", "board": "3", "kind": kind, "open": None, **empty}
    assert web().post("/api/v1/searches", json=body).json()["kind"] == kind
    refusal = web().post("/api/v1/searches", json={**body, "position": "N.."})
    assert (refusal.status_code, refusal.json()["detail"]) == (422, f"{kind} takes no position")


def test_the_open_boards_need_no_board(web):
    web().post("/api/v1/records", json={"puzzle": "sums", "text": GRID_36})
    search = web().post("/api/v1/searches", json={"open": True}).json()
    assert (search["open"], search["board"], search["priority"]) == (True, "3x3", -10)


def test_a_launch_that_is_sent_twice_with_one_key_makes_one_search(web):
    def launch(key, board):
        headers = {"Idempotency-Key": key} if key else {}
        return web().post("/api/v1/searches", json={"puzzle": "sums", "board": board}, headers=headers).json()["id"]

    first = launch("a", 5)
    assert launch("a", 5) == first
    assert len({first, launch("a", 6), launch("b", 5), launch(None, 5), launch(None, 5)}) == 5


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"target": "1e15"}, "target", "write a whole number"),
        ({"seed": "lucky"}, "seed", "write a whole number"),
        ({"priority": "1.5"}, "priority", "write a whole number"),
        ({"time": "soon"}, "time", "write a positive time"),
        ({"prefix": "a1"}, "prefix", "row,column"),
        ({"prefix": "9,9"}, "prefix", "not on the board"),
        ({"open": True, "cold": True}, "cold", "leave it out"),
        ({"open": True, "time": "soon"}, "time", "write a positive time"),
        ({"board": "big"}, "board", "unknown board"),
        ({"puzzle": "sudoku"}, "puzzle", "unknown puzzle"),
    ],
)
def test_a_refused_search_names_its_field_in_plain_words(web, fields, field, words):
    refusal = web().post("/api/v1/searches", json={"puzzle": "sums", "board": "5", **fields}).json()
    assert refusal["field"] == field
    assert words in refusal.get("cause", refusal["detail"])


@pytest.mark.parametrize(
    "credit",
    [
        {"finder": "two\nlines"},
        {"finder": "x" * 201},
        {"origin": "\x1b[2J"},
        {"found_at": "yesterday"},
        {"found_at": "0001-01-01T00:00:00+10:00"},
        {"search": "../x"},
        {"seed": -1},
        {"status": "optimal"},
    ],
)
def test_a_malformed_credit_is_refused(web, store, credit):
    answer = web().post("/api/v1/records", json={"puzzle": "sums", "text": GRID_57, "credit": credit})
    assert (answer.status_code, next(iter(credit)) in answer.json()["detail"]) == (422, True)
    assert store.records() == []


def test_the_openapi_document_types_every_answer(web):
    document = web().get("/openapi.json").json()
    for path, operations in document["paths"].items():
        for operation in operations.values():
            assert "503" in operation["responses"] or path == "/metrics"
            for answer in operation["responses"].values():
                assert answer["content"] and all(form["schema"] for form in answer["content"].values()), path
    assert {"type": "string"} in document["components"]["schemas"]["Result"]["properties"]["score"]["anyOf"]


ODD = ["", "0", "-1", "1e999", "9" * 5000, "\0", "3x3", "hex:2", "graph:[]", "shape:[]", "shape:" + "0" * 12, "audit"]
ODD += [-1, 2**70, 1e308, 0.5, True, None, {}, {"goals": 1}, [], [[0, 0]], [[-1, 2**70]], [[0, 0], [0, 0]], "sums-duel"]


def test_no_odd_field_or_address_breaks_the_server(web):
    http = web()
    fields = sorted({*FIELDS, "open", *Offer.model_fields})

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(st.sampled_from(fields), st.sampled_from(ODD), min_size=1, max_size=2))
    def post(odd):
        for route, usual in (("searches", {}), ("records", {"order": [[0, 0], [0, 1]]})):
            answer = http.post(f"/api/v1/{route}", json={"puzzle": "sums", "board": "1x2", **usual, **odd})
            assert answer.status_code < 500

    post()
    for odd in ("%00", "%ff", "9" * 5000, "shape:" + "0" * 12, "..%2f..%2fapp.py", "33x33"):
        for address in ("records/sums/{}", "records/{}/3", "records/sums/3?neighbours={}", "searches/{}", "static/{}"):
            for root in ("/", "/api/v1/"):
                assert 400 <= http.get(root + address.format(odd), headers={"Accept": "text/html"}).status_code < 500
