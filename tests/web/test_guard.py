import json
import re

import pytest

from benchmarks.refusals import oversized
from gridhunt_coordinator.web.guard import MAX_BODY_BYTES, MAX_VALUES, OPEN_POSTS
from gridhunt_plans.options import MAX_MOVES
from gridhunt_puzzles.text_files import MAX_BYTES

TOKEN = "open-sesame"
SEARCH = {"puzzle": "sums", "board": "11x13"}
JSON = {"Content-Type": "application/json"}


def test_every_route_that_changes_anything_needs_the_token(web, store):
    http = web(TOKEN, loopback=False)
    paths = http.get("/openapi.json").json()["paths"]
    changing = [(verb, path) for path in paths for verb in paths[path] if verb != "get" and path not in OPEN_POSTS]
    assert len(changing) >= 3
    for verb, path in changing:
        assert paths[path][verb]["security"]
        for given in (None, "Bearer guess", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer", b"Bearer \xff"):
            headers = {"Authorization": given} if given else {}
            answer = http.request(verb, re.sub(r"{\w+}", "cancel", path), json=SEARCH, headers=headers)
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert "token" in answer.json()["detail"]
            assert TOKEN not in answer.text and "guess" not in answer.text
    assert store.searches() == []


def test_the_token_allows_a_change_and_reading_needs_none(web):
    http = web(TOKEN)
    assert http.post("/api/v1/searches", json=SEARCH, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 201
    assert len(http.get("/api/v1/searches").json()) == 1
    assert http.post("/api/v1/verify", json={"puzzle": "sums", "text": "1 1\n2 4"}).json()["score"] == "4"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:8001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({}, 200),
    ],
)
def test_only_our_own_pages_and_scripts_can_act(web, store, headers, status):
    http = web()
    search = http.post("/api/v1/searches", json=SEARCH).json()["id"]
    assert http.post(f"/api/v1/searches/{search}/cancel", headers=headers).status_code == status
    assert store.search(search).state == ("cancelled" if status == 200 else "running")


def test_a_body_that_a_form_could_send_is_refused(web):
    answer = web().post(
        "/api/v1/searches", content='{"puzzle":"sums","board":"3"}', headers={"Content-Type": "text/plain"}
    )
    assert answer.status_code == 415


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost", 200), ("127.0.0.1:9", 200), ("[::1]:9", 200), ("localhost.example", 403), ("[", 403), ("", 403)],
)
def test_unless_it_is_given_a_token_only_loopback_names_are_served(web, host, status):
    assert web().get("/api/v1/workers", headers={"Host": host}).status_code == status
    assert web(TOKEN, loopback=False).get("/api/v1/workers", headers={"Host": "hunt.example"}).status_code == 200


def test_a_large_body_is_refused_whether_or_not_it_says_so(web):
    http = web()
    declared = http.post("/api/v1/searches", content=b"{}", headers={**JSON, "Content-Length": str(MAX_BODY_BYTES + 1)})
    streamed = http.post("/api/v1/searches", content=iter([b" " * MAX_BODY_BYTES, b"{}"]), headers=JSON)
    assert declared.status_code == streamed.status_code == 413


def test_every_field_has_a_limit_and_the_refusal_is_short(web, store):
    http = web()
    for name, route, body in oversized(texts=["7" * (MAX_BYTES + 1)], others=[json.dumps([[0, 0]] * (MAX_MOVES + 1))]):
        answer = http.post(route, content=body, headers=JSON)
        assert answer.status_code in (400, 413, 422), name
        assert len(answer.text) < 300, name
    assert store.searches() == []


def test_a_nested_object_of_unknown_fields_is_refused_by_its_count(web):
    answer = web().post("/api/v1/records", json={"puzzle": "sums", "credit": dict.fromkeys(map(str, range(999)))})
    assert (answer.status_code, "999 fields" in answer.text) == (422, True)


def test_values_are_counted_before_they_are_parsed_and_a_real_manifest_may_have_more(web):
    job = {"scope": [[2, 4, 14], [2, 4, 22]], "bound": "4616", "nodes": 1}
    body = json.dumps({"puzzle": "sums", "board": "3", "unknown": [job] * (MAX_VALUES // 10)})
    assert web().post("/api/v1/verify", content=body, headers=JSON).status_code == 413
    assert web().post("/api/v1/searches", content=body.replace("scope", "x"), headers=JSON).status_code == 413
    assert "unknown: Extra" in web().post("/api/v1/searches", content=body, headers=JSON).text
    many = {"puzzle": "sums", **{str(number): 0 for number in range(1000)}}
    assert "1,001 fields" in web().post("/api/v1/verify", json=many).text


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[" * 100_000, b'{"time": NaN}', rb'{"puzzle": "\ud800"}', b"9" * 5000, b"[]", b"null"]
)
def test_a_broken_body_gets_one_line(web, body):
    for route in ("searches", "records", "verify"):
        answer = web().post(f"/api/v1/{route}", content=body, headers=JSON)
        assert answer.status_code in (400, 422)
        assert len(answer.json()["detail"].splitlines()) == 1


def test_no_file_is_opened_for_a_request(web, tmp_path):
    (tmp_path / "shape.txt").write_text("##\n##\n")
    board = f"shape:{tmp_path}/shape.txt"
    for route, more in (("searches", {}), ("records", {"text": "1 1\n2 4"}), ("verify", {"text": "1 1\n2 4"})):
        answer = web().post(f"/api/v1/{route}", json={"puzzle": "sums", "board": board, **more})
        assert (answer.status_code, answer.json()["detail"][:13]) == (400, "unknown board")


@pytest.mark.parametrize("path", ["/api/v1/workers", "/api/v1/nothing", "/"])
def test_every_answer_carries_a_strict_policy(web, path):
    policy = web().get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
