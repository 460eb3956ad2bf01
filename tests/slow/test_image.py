"""deploy/Dockerfile, built and started with buildah. It needs root, and keeps its images in the test's folder.

No registry is asked: a minimal Debian 12 with its Python 3.11 stands in for the base image, and pip takes wheels that
the host has fetched in its own way. The image's programs run as its user and with its settings, in a chroot,
which needs no container runtime.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.test_deploy import check, fetch
from tests.processes import free_port, wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """The start of a buildah command that knows the image `gridhunt`."""
    folder = tmp_path_factory.mktemp("image")
    command = ("buildah", f"--root={folder / 'root'}", f"--runroot={folder / 'runroot'}")
    (base,) = set(re.findall(r"^FROM (\S+)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE))
    packages = "--include=python3-venv,python-is-python3,ca-certificates"
    check("debootstrap", "--variant=minbase", packages, "bookworm", folder / "base")
    check(*command, "from", "--name=base", "scratch")
    check(*command, "add", "base", folder / "base", "/")
    check(
        *command,
        "config",
        "--env=PATH=/usr/sbin:/usr/bin",
        "--env=PIP_NO_INDEX=1",
        "--env=PIP_IGNORE_REQUIRES_PYTHON=1",  # its 3.11.2 is too old only for reading users' files
        "--env=PIP_FIND_LINKS=/wheels",
        "base",
    )
    check(*command, "commit", "--rm", "base", f"docker.io/library/{base}")
    shutil.rmtree(folder / "base")
    pins = ROOT / "requirements.txt"
    wanted = (ROOT, "hatchling", "async-timeout")  # redis needs the last on Debian's Python, which is before 3.11.3
    check(sys.executable, "-m", "pip", "wheel", f"--wheel-dir={folder / 'wheels'}", "-c", pins, *wanted)
    build = ("build", "--pull=never", "--isolation=chroot", f"--volume={folder / 'wheels'}:/wheels:ro")
    check(*command, *build, "--file=deploy/Dockerfile", "--tag=gridhunt", ".", cwd=ROOT)
    yield command
    check(*command, "rm", "--all")
    check(*command, "rmi", "--all")


def container(buildah, *options):
    """The command that starts a new container's entry point, and the image's default arguments."""
    settings = json.loads(check(*buildah, "inspect", "--type=image", "gridhunt").stdout)["OCIv1"]["config"]
    name = check(*buildah, "from", "--pull=never", "gridhunt").stdout.strip()
    run = (*buildah, "run", "--isolation=chroot", "--cap-drop=ALL", *options, name, "--")
    assert check(*run, "id", "-u").stdout == "10001\n"
    return (*run, *settings["Entrypoint"]), settings["Cmd"]


def test_by_default_it_refuses_to_serve_without_a_token(buildah):
    gridhunt, default = container(buildah)
    done = subprocess.run([*gridhunt, *default], capture_output=True, text=True)
    assert done.returncode
    assert "GRIDHUNT_TOKEN" in done.stderr


def test_a_coordinator_and_a_worker_prove_a_board_and_the_store_outlives_them(buildah, machine):
    redis, port = f"--env=GRIDHUNT_REDIS={machine.redis().url}", free_port()
    (here, _), (there, _) = container(buildah, redis, "--env=GRIDHUNT_TOKEN=a-secret"), container(buildah, redis)
    coordinator, worker = machine.spawn(*here, "serve", "--port", port), machine.spawn(*there, "worker", "--workers", 1)
    wait_until(lambda: '"serving"' in coordinator.log.read_text() or coordinator.poll() is not None)
    url = f"http://127.0.0.1:{port}"
    assert "gridhunt" in fetch(url)
    proof = machine.json("prove", "differences", "3x9", "--coordinator", url, "--token", "a-secret")
    assert (proof["score"], proof["status"]) == ("270", "optimal")
    check(*here, "backup", "/var/lib/gridhunt/backup.sqlite")
    for process in (worker, coordinator):
        process.terminate()  # buildah then kills it
        process.wait()
    kept = json.loads(check(*here, "best", "differences", "3x9", "--json").stdout)
    assert (kept["status"], kept["credit"]["search"]) == ("optimal", proof["credit"]["search"])
    assert check(*there[:-1], "find", "/var/cache/gridhunt", "-name", "*.nbc").stdout
