"""What can be checked of deploy/ and of the operator's recipes, with the real tools."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.cluster.cluster import Cluster
from tests.processes import free_port, wait_until

pytestmark = pytest.mark.processes

DEPLOY = Path(__file__).parents[2] / "deploy"
PROGRAMS = Path(sys.executable).parent


def check(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
        return page.read().decode()


def test_prometheus_takes_its_settings_and_every_alert_fires_when_it_should():
    check("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    check("promtool", "test", "rules", DEPLOY / "prometheus/alerts.test.yml")
    alerts = [line.split()[-1] for line in (DEPLOY / "prometheus/alerts.yml").open() if "- alert:" in line]
    for explained in (DEPLOY / "prometheus/alerts.test.yml", DEPLOY.parent / "docs/operating.md"):
        assert [alert for alert in alerts if alert not in explained.read_text()] == []


def test_every_dashboard_query_has_an_answer_from_a_prometheus_that_scrapes_a_live_proof(machine):
    serve, port = machine.serve("--workers", 1), free_port()
    settings = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("15s", "500ms")
    (machine.folder / "prometheus.yml").write_text(settings.replace("coordinator:8000", f"127.0.0.1:{serve.port}"))
    shutil.copy(DEPLOY / "prometheus/alerts.yml", machine.folder)
    machine.spawn(
        "prometheus",
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address=127.0.0.1:{port}",
    )

    def answer(query):
        with suppress(OSError):
            found = json.loads(fetch(f"http://127.0.0.1:{port}/api/v1/query?{urlencode({'query': query})}"))
            return [series for series in found["data"]["result"] if series["value"][1] != "NaN"]

    wait_until(lambda: answer("up == 1"))
    machine.json("prove", "differences", "8x8", "--cold", "--detach", "--coordinator", serve.url)
    panels = json.loads((DEPLOY / "grafana/dashboards/gridhunt.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "10m") for panel in panels for target in panel["targets"]]
    assert len(queries) > 20
    for query in queries:
        if sys.platform == "linux" or "process_" not in query:
            wait_until(lambda query=query: answer(query))
    metrics = fetch(f"{serve.url}/metrics")
    check("promtool", "check", "metrics", input=metrics)
    in_alerts = (DEPLOY / "prometheus/alerts.yml").read_text().translate(str.maketrans("([{", "   ")).split()
    assert [name for name in in_alerts if name.startswith("gridhunt_") and f"\n{name}" not in metrics] == []


def test_the_compose_file_is_valid_and_wants_its_secrets(tmp_path):
    text = (DEPLOY / "compose.yaml").read_text()
    if check("docker-compose", "version", "--short").stdout.startswith("1."):  # Debian 12's knows no project names
        text = text.replace("name: gridhunt\n", "")
    (tmp_path / "compose.yaml").write_text(text)
    command = ("docker-compose", "--file", tmp_path / "compose.yaml", "config")
    secrets = {**os.environ, "REDIS_PASSWORD": "a", "GRIDHUNT_TOKEN": "b", "GRAFANA_PASSWORD": "c"}
    services = check(*command, "--services", env=secrets).stdout.split()
    assert set(services) == {"redis", "coordinator", "worker", "prometheus", "grafana"}
    resolved = check(*command, env=secrets).stdout
    assert len(re.findall(r"host_ip: 127.0.0.1|- 127.0.0.1:\d+:", resolved)) == resolved.count("ports:") == 4
    assert subprocess.run(command, capture_output=True).returncode


def test_the_systemd_units_are_valid(tmp_path):
    for unit in (DEPLOY / "systemd").glob("*.service"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/gridhunt/bin", str(PROGRAMS)))
        assert unit.name not in check("systemd-analyze", "verify", tmp_path / unit.name).stderr


def test_the_scripts_pass_shellcheck():
    check(
        "shellcheck", DEPLOY / "local-cluster.sh", DEPLOY / "slurm/workers.sbatch", *DEPLOY.parent.glob("scripts/*.sh")
    )


def test_the_slurm_script_starts_a_worker_of_the_size_allowed_that_leaves_on_its_signal(machine):
    cluster = Cluster(machine)
    (machine.folder / ".gridhunt-redis").write_text(machine.env.pop("GRIDHUNT_REDIS") + "\n")
    (scratch := machine.folder / "scratch").mkdir()
    folders = {"HOME": str(machine.folder), "TMPDIR": str(scratch), "GRIDHUNT": str(PROGRAMS / "gridhunt")}
    job = machine.spawn(DEPLOY / "slurm/workers.sbatch", env={**machine.env, **folders, "SLURM_CPUS_PER_TASK": "1"})
    wait_until(lambda: cluster.workers("idle"))
    job.terminate()
    assert job.wait() == 0
    assert json.loads(job.log.read_text().splitlines()[0])["processes"] == 1
    assert not any(scratch.iterdir())


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_the_local_cluster_runs_a_command_and_leaves_nothing_behind(machine, ending):
    (scratch := machine.folder / "scratch").mkdir()
    settings = {"PATH": f"{PROGRAMS}{os.pathsep}{machine.env['PATH']}", "TMPDIR": str(scratch)}
    command = ("search", "differences", "3x3", "--cold", *(("--time", "forever") if ending else ("--target", 30)))
    script = machine.spawn(DEPLOY / "local-cluster.sh", *command, env={**machine.env, **settings})
    try:
        if ending:
            wait_until(lambda: any(search["result"] for search in machine.json("status")["searches"]))
            os.killpg(script.pid, ending)
        assert script.wait() == {None: 0, signal.SIGINT: 130, signal.SIGKILL: -9}[ending]
    finally:
        script.terminate()
    wait_until(lambda: not any(scratch.iterdir()))  # its folder goes last
    with pytest.raises(OSError):
        fetch(script.log.read_text().split("dashboard: ")[1].split()[0])
    assert machine.json("status")["searches"][0]["state"] == ("cancelled" if ending else "done")


def test_a_live_store_is_backed_up_and_the_copy_finishes_the_proof(stage, proof, machine):
    stage.take("a")
    stage.finish("a")
    stage.take("a")
    backup = machine.folder / "backup.sqlite"
    for _ in range(2):
        assert machine.run("backup", backup).returncode == 0
    stage.finish("a")
    stage.work("a")
    stage.close()
    for file in stage.home.folder.glob("store.sqlite*"):
        file.unlink()
    shutil.copy(backup, stage.home.database)
    stage.restart()
    assert stage.client.search(proof).jobs.done == 2
    stage.wait(11)
    assert len(stage.work("a")) == 3
    assert stage.client.search(proof).result.status == "optimal"
