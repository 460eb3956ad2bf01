"""Real searches and proofs through Redis, and its passwords and TLS."""

import json
import re
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis
from redis.exceptions import NoPermissionError, OutOfMemoryError, ResponseError

from gridhunt_coordinator.transports.cluster import ClusterTransport
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.broker import Broker
from gridhunt_worker.logs import without_secret
from gridhunt_worker.messages import Beat
from gridhunt_worker.queues import check_for_worker
from tests.cluster.cluster import Cluster, logged
from tests.processes import free_port, wait_until

pytestmark = pytest.mark.processes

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
    wait_until(lambda: machine.json("best", "differences", "5x5")["checked"]["repeated"] == 1)
    assert machine.run("audit", "differences", "5x5", "--all").returncode == 0
    assert machine.json("prove", "sums-min", "5x5", "--cold")["bound"] == "15"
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


def causes(process):
    """Why it has waited for Redis. Every line of its log must be JSON, and none may hold a traceback."""
    lines = [json.loads(line) for line in process.log.read_text().splitlines()]
    assert not any("exception" in line for line in lines)
    return [line["reason"] for line in lines if line["event"] == "waiting for Redis"]


def documented_rights():
    manual = (Path(__file__).parents[2] / "docs/operating.md").read_text()
    return re.search(r"user gridhunt on >PASSWORD (.*)", manual)[1].split()


def test_the_documented_rights_suffice_with_a_semicolon_in_the_password(machine):
    redis = machine.redis("--user", "gridhunt", "on", ">hunter2;x", *documented_rights())
    cluster = Cluster(machine, f"redis://gridhunt:hunter2;x@127.0.0.1:{redis.port}/1")
    worker, search = cluster.idler(), cluster.launch()
    cluster.until(search, lambda search: search.result)
    cluster.client.steer(search, "pause")
    cluster.until(search, lambda search: search.jobs.done)
    assert causes(worker) == causes(cluster.coordinator) == []
    inspectable = machine.start("worker", "--workers", 1, "--inspectable")
    assert "its ACL denies a right" in wait_until(lambda: causes(inspectable))[0]


@pytest.mark.parametrize("right", [right for right in documented_rights() if right not in ("+hello", "resetchannels")])
def test_each_missing_right_is_named_at_once_by_a_side_that_needs_it(machine, right):
    rights = [other for other in documented_rights() if other != right]
    server = machine.redis("--user", "gridhunt", "on", ">hunter2", *rights)
    broker = Broker(f"redis://gridhunt:hunter2@127.0.0.1:{server.port}/1")
    with closing(ClusterTransport(broker, "store")) as transport:
        transport.receive(0)
        trouble = transport.trouble
    if right in ("+brpop", "+xadd"):
        with pytest.raises(NoPermissionError), broker.connect() as redis:
            check_for_worker(redis, broker)
    else:
        assert "its ACL denies a right" in trouble


def test_a_replica_or_a_denied_channel_gives_one_line_and_work_resumes_once_it_is_mended(machine):
    server = machine.redis("--user", "default", "on", "nopass", "~*", "resetchannels", "+@all")
    cluster, redis = Cluster(machine, server.url), Redis.from_url(server.url)
    worker, search = cluster.idler(), cluster.launch()
    wait_until(lambda: causes(worker))
    time.sleep(1.5)  # several more tries
    for process in (worker, cluster.coordinator):
        assert ["channel" in cause for cause in causes(process)] == [True]
    redis.execute_command("ACL", "SETUSER", "default", "allchannels")
    cluster.until(search, lambda search: search.jobs.running)
    redis.replicaof("127.0.0.1", machine.redis().port)
    wait_until(lambda: "read-only replica" in cluster.client.health().advice and len(causes(worker)) > 1)
    cluster.client.steer(search, "pause")
    time.sleep(1.5)
    assert len(causes(cluster.coordinator)) <= 3  # it may also have found the replica loading
    redis.replicaof("NO", "ONE")
    cluster.client.steer(search, "resume")
    cluster.started(2)
    assert "read-only replica" in " ".join(causes(worker))


def trouble_with(url):
    with closing(ClusterTransport(Broker(url), "store")) as transport:
        transport.receive(0)
        return transport.trouble


@pytest.mark.parametrize("database", ["", "/1"])
@pytest.mark.parametrize("cause", ["it is in cluster mode", "it is older than version 6.2"])
def test_a_redis_of_the_wrong_kind_is_named_as_such(machine, cause, database):
    cluster_mode = ("--cluster-enabled", "yes", "--cluster-port", free_port())
    server = machine.redis(*(cluster_mode if "cluster" in cause else ("--rename-command", "HELLO", "")))
    assert cause in trouble_with(f"redis://127.0.0.1:{server.port}{database}")


@pytest.mark.parametrize("database", ["", "/1"])
def test_a_sentinel_is_named_as_such(machine, tmp_path, database):
    (settings := tmp_path / "sentinel.conf").write_text(f"bind 127.0.0.1\nport {(port := free_port())}\n")
    machine.spawn("redis-server", settings, "--sentinel")
    wait_until(lambda: "it is a Sentinel" in trouble_with(f"redis://127.0.0.1:{port}{database}"), 10)


def test_a_certificate_that_newer_pythons_refuse_is_named_as_such(machine, certificate, monkeypatch):
    port, key, signed = free_port(), certificate.with_suffix(".key"), certificate.with_suffix(".crt")
    request = ["openssl", "req", "-x509", "-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request, "-key", key, "-CA", certificate, "-CAkey", key, "-out", signed], check=True)
    machine.redis("--tls-port", port, "--tls-cert-file", signed, "--tls-key-file", key, "--tls-auth-clients", "no")

    def as_in_python_3_13(create=ssl.create_default_context, **options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    assert "keyUsage=keyCertSign" in trouble_with(f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")


def test_a_password_is_masked_where_it_stands_and_not_where_the_same_word_does(machine):
    server = machine.redis("--rename-command", "HELLO", "")
    with Redis.from_url(server.url, protocol=2) as redis, pytest.raises(ResponseError, match="hunter2") as error:
        redis.execute_command("HELLO", 3, "AUTH", "default", "hunter2")
    assert "hunter2" not in without_secret(error.value)
    assert without_secret("worker lost redis://me:worker@x@host:1/2") == "worker lost redis://***@host:1/2"


def test_a_full_redis_is_drained_if_reports_fill_it_and_is_named_if_other_data_does(machine):
    broker = Broker(machine.redis("--maxmemory", "4mb", "--maxmemory-policy", "noeviction").url)
    with closing(ClusterTransport(broker, "store")) as transport, broker.connect() as redis:
        with pytest.raises(OutOfMemoryError):
            while True:
                redis.xadd(broker.reports, {"report": Beat(worker="w" * 200).model_dump_json() + " " * 5000})
        redis.config_set("maxmemory", "3mb")
        waiting, heard = redis.xlen(broker.reports), transport.receive(0)
        assert "it is full" in transport.trouble
        wait_until(lambda: heard.extend(transport.receive(0)) or not transport.trouble, 20)
        assert len(heard) == waiting
        redis.config_set("maxmemory", 1)
        wait_until(lambda: transport.receive(0) or transport.trouble, 20)
        assert "it is full" in transport.trouble


def test_a_queue_that_nobody_reads_holds_only_the_jobs_that_are_wanted(machine):
    cluster = Cluster(machine)
    broker, search, sent = Broker(cluster.redis_url), cluster.launch(), set()
    with broker.connect() as redis:

        def sent_three_times():
            redis.xadd(broker.reports, {"report": Beat(worker="deaf").model_dump_json()})
            sent.update(queued := redis.lrange(broker.queue(), 0, -1))
            assert len(queued) <= 2
            return len(sent) >= 6

        wait_until(sent_three_times)
    assert (cluster.store.live().queue_depth, cluster.client.search(search).jobs.failed) == (2, 0)


def test_celerys_own_tools_see_a_busy_worker_that_is_inspectable(machine):
    cluster = Cluster(machine, GRIDHUNT_INSPECTABLE="1")
    worker = cluster.idler()
    cluster.until(cluster.launch(), lambda search: search.result)
    celery = [sys.executable, "-m", "celery", "--broker", cluster.redis_url, "inspect", "--timeout", "60"]
    name = f"gridhunt-{worker.pid}@{socket.gethostname()}"
    assert "pong" in subprocess.check_output([*celery, "--destination", name, "ping"], text=True)
    assert "gridhunt.run" in subprocess.check_output([*celery, "--destination", name, "active"], text=True)
