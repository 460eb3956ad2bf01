"""Who may change a store through `serve`, and where secrets may show."""

import stat
from pathlib import Path

import httpx2 as httpx
import pytest

from gridhunt_coordinator.clients.http import HttpClient
from gridhunt_coordinator.clients.tokens import find_token, own_token
from gridhunt_coordinator.store.home import Home
from tests.processes import wait_until

SEARCH = ("search", "sums", "tri:4", "--detach")


@pytest.mark.processes
def test_serve_makes_a_token_that_only_its_owner_has(machine):
    server = machine.serve("--workers", 0)
    assert stat.S_IMODE((machine.home / "token").stat().st_mode) == 0o600
    assert (machine.home / "token").read_text().strip() == server.token
    machine.env["GRIDHUNT_HOME"] = str(machine.folder / "another")
    search = machine.json(*SEARCH, "--coordinator", server.url)["id"]
    with httpx.Client(base_url=f"{server.url}/api/v1", trust_env=False) as http:
        assert http.post(f"searches/{search}/cancel").status_code == 401
        assert http.get(f"searches/{search}").json()["state"] == "running"
        assert http.get("searches", headers={"Host": "rebound.invalid"}).status_code == 403
        assert http.post(f"searches/{search}/cancel", headers={"Authorization": f"Bearer {server.token}"}).is_success
    server.kill()
    server.wait()
    assert list(machine.home.glob("serving-*"))
    assert find_token(server.port) is None


def test_a_token_is_kept_unless_others_could_read_it_and_is_found_for_its_port_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    home = Home.find()
    with own_token(home, 1) as first:
        assert (find_token(1), find_token(2)) == (first, None)
    assert find_token(1) is None
    with own_token(home, 1) as again:
        assert again == first
    (home.folder / "token").chmod(0o644)
    with own_token(home, 1) as fresh:
        assert first != fresh == find_token(1)


def test_a_token_goes_only_with_changes_and_ones_own_only_to_this_machine(monkeypatch, tmp_path):
    sent = []

    def answer(_transport, request):
        sent.append(request.headers.get("Authorization"))
        return httpx.Response(200, content=b"[]")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)  # so that nothing leaves this process
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with own_token(Home.find(), 8000) as own:
        for host, given in (("127.0.0.1", "given"), ("127.0.0.1", None), ("192.0.2.1", None)):
            client = HttpClient(f"http://{host}:8000", given)
            client.workers()
            client.backup()
    assert sent == [None, "Bearer given", None, f"Bearer {own}", None, None]


@pytest.mark.processes
def test_secrets_leave_the_process_list_and_still_work(machine):
    redis = machine.redis("--requirepass", "hunter2")
    url = redis.url.replace("//", "//:hunter2@")
    server = machine.serve("--token", "open-sesame", f"--redis={url}")
    worker = machine.start("worker", "--redis", url, "--workers", 1)
    wait_until(lambda: HttpClient(server.url, None).workers())
    for process in (server, worker):
        shown = Path(f"/proc/{process.pid}/cmdline").read_text() + process.log.read_text()
        assert "--redis" in shown and "hunter2" not in shown and "open-sesame" not in shown
    assert "needs its token" in machine.run(*SEARCH, "--coordinator", server.url).stderr
    assert machine.run_process(*SEARCH, "--coordinator", server.url, "--token", "open-sesame").returncode == 0
