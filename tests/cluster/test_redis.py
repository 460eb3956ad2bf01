"""Real searches and proofs through Redis, and its passwords and TLS."""

import subprocess
import urllib.request

import pytest

from gridhunt_puzzles.errors import InputError
from gridhunt_worker.broker import Broker
from tests.cluster.cluster import Cluster, logged
from tests.processes import free_port, wait_until

PASSWORD, IN_URL = "hunter2/@x", "hunter2%2F%40x"


def test_a_search_a_proof_and_its_audit_run_on_two_worker_processes(machine):
    cluster = Cluster(machine)
    worker = machine.start("worker", "--workers", 2)
    machine.env["GRIDHUNT_COORDINATOR"] = cluster.coordinator.url
    wait_until(lambda: len(cluster.workers("idle")) == 2)
    assert (
        machine.json("search", "differences", "6x6", "--cold", "--target", 536, "--time", "forever")["score"] == "536"
    )
    proved = machine.json("prove", "differences", "5x5", "--cold", "--no-warm-start")
    assert (proved["score"], proved["status"]) == ("262", "optimal")
    assert machine.run("audit", "differences", "5x5", "--all").returncode == 0
    assert sum(worker.jobs_done for worker in cluster.client.workers()) > 2
    assert logged(worker) == ["worker started"]


def test_serve_runs_workers_of_its_own_if_asked_and_takes_them_with_it(machine):
    redis = machine.redis()
    serve = machine.serve("--redis", redis.url, "--workers", 1)
    assert machine.json("prove", "differences", "3x3", "--cold", "--coordinator", serve.url)["status"] == "optimal"
    serve.kill()
    wait_until(lambda: "worker stopped" in logged(serve))


@pytest.fixture
def certificate(tmp_path):
    file = tmp_path / "redis.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=redis"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", file.with_suffix(".key"), "-out", file]
    subprocess.run([*request.split(), *options], check=True, capture_output=True)
    return file


def test_a_password_and_tls_work_and_no_secret_is_shown(machine, certificate):
    port, key = free_port(), certificate.with_suffix(".key")
    tls = ("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no")
    redis = machine.redis("--requirepass", PASSWORD, *tls)
    server = f"rediss://:{IN_URL}@127.0.0.1:{port}/2"
    cluster = Cluster(machine, f"{server}?ssl_ca_certs={certificate}")
    worker = cluster.idler()
    cluster.until(cluster.launch(), lambda search: search.result)
    untrusting = machine.start("worker", "--redis", server)
    mistaken = machine.start("worker", "--redis", cluster.redis_url.replace(IN_URL, "hunter2-wrong"))
    wait_until(lambda: "certificate verify failed" in untrusting.log.read_text())
    wait_until(lambda: "invalid username-password" in mistaken.log.read_text())
    redis.kill()
    wait_until(lambda: cluster.store.live().trouble and "waiting for Redis" in logged(worker))
    shown = [process.log.read_text() for process in (cluster.coordinator, worker, untrusting, mistaken)]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path in ("healthz", "metrics", "api/v1/workers", "api/v1/searches"):
        with direct.open(f"{cluster.coordinator.url}/{path}") as page:
            shown.append(page.read().decode())
    assert f"127.0.0.1:{port}/2" in shown[4]
    assert not any("hunter2" in text for text in shown)


@pytest.mark.parametrize(
    "url",
    [
        "http://:hunter2@127.0.0.1",
        "redis://:hunter2/x@127.0.0.1",
        "redis://:hunter2#x@127.0.0.1",
        "redis://:hunter2@127.0.0.1:99999",
        "redis://:hunter2@127.0.0.1/db",
        "redis://127.0.0.1?password=hunter2",
        "rediss://:hunter2@127.0.0.1?ssl_cert_reqs=maybe",
        "rediss://:hunter2@127.0.0.1?ssl_ca_certs=missing.pem",
    ],
)
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(InputError, match="Redis URL") as refusal:
        Broker(url)
    assert "hunter2" not in str(refusal.value)
