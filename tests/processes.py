"""gridhunt's commands, real processes and a real Redis, on free loopback ports. Whatever is started is stopped."""

import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import chdir, suppress
from unittest import mock

from gridhunt import arguments, cli
from gridhunt.commands import output
from gridhunt_coordinator.results import shipped
from gridhunt_puzzles import puzzles

# Settings that a command reads each time. Under any other change of environment it needs a process of its own.
_READ_AFRESH = {"GRIDHUNT_HOME", "GRIDHUNT_COORDINATOR", "GRIDHUNT_TOKEN", "GRIDHUNT_REDIS", "GRIDHUNT_LEASE_SECONDS"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    """Returns the condition's first true value. The limit only stops a hang: no test depends on speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _run_here(words, env, folder, typed):
    stdin, stdout, stderr = (
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", "backslashreplace", write_through=True)
        for text in (typed, "", "")
    )
    with (
        chdir(folder),
        mock.patch.dict(os.environ, env, clear=True),
        mock.patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr),
        mock.patch.object(arguments, "on_board_file"),
        mock.patch.multiple(output, _NAMES={}, _WARNED=set()),
    ):
        before = set(puzzles.puzzle_names())
        status = cli.run(words)
        for name in set(puzzles.puzzle_names()) - before:  # from a file, which the next command may not name
            puzzles.forget(name)
    return subprocess.CompletedProcess(words, status, *(file.buffer.getvalue().decode() for file in (stdout, stderr)))


class Machine:
    """A home, and the processes that use it. Each process logs to its own file, `process.log`."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GRIDHUNT_")}
        self.env["GRIDHUNT_HOME"] = str(self.home)
        self.env["GRIDHUNT_DATA"] = str(shipped.DATA)
        self.env.setdefault("XDG_STATE_HOME", str(folder / "state"))
        self._first_env = dict(self.env)
        self._started = []

    def run(self, *arguments, stdin=None):
        """Runs a command in this process, which saves its start-up, unless `env` needs a new one."""
        changed = {name for name, _ in self.env.items() ^ self._first_env.items()}
        if changed - _READ_AFRESH or threading.current_thread() is not threading.main_thread():
            return self.run_process(*arguments, stdin=stdin)
        return _run_here(list(map(str, arguments)), self.env, self.folder, stdin or "")

    def run_process(self, *arguments, stdin=None):
        command = [sys.executable, "-m", "gridhunt", *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, input=stdin or "", capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, status=0, stdin=None):
        done = self.run(*arguments, "--json", stdin=stdin)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def spawn(self, *command, **options):
        log = self.folder / f"{len(self._started)}.log"
        with log.open("w") as file:
            options = {"env": self.env, "stdin": subprocess.DEVNULL, "stdout": file, "stderr": file, **options}
            process = subprocess.Popen(list(map(str, command)), cwd=self.folder, start_new_session=True, **options)
        process.log = log
        self._started.append(process)
        return process

    def start(self, *arguments, **options):
        return self.spawn(sys.executable, "-m", "gridhunt", *arguments, **options)

    def redis(self, *settings, port=None):
        """The process, with its `port` and `url`. It keeps nothing on disk."""
        assert shutil.which("redis-server"), "these tests need redis-server: `make test` installs it"
        port = port or free_port()
        process = self.spawn("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", *settings)
        process.port, process.url = port, f"redis://127.0.0.1:{port}"
        wait_until(lambda: listens(port) or process.poll() is not None)
        assert process.poll() is None, process.log.read_text()
        return process

    def serve(self, *arguments, port=None):
        """Once it answers: the process, with its `port`, `url`, the `token` that it made and a `link` that signs in."""
        port = port or free_port()
        process = self.start("serve", "--port", port, *arguments)
        process.port, process.url = port, f"http://127.0.0.1:{port}"

        def answers():
            assert process.poll() is None, process.log.read_text()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with suppress(OSError), direct.open(f"{process.url}/healthz", timeout=10):
                return True

        wait_until(answers)
        process.link = wait_until(lambda: re.search(r'"link": "(.*?)"', process.log.read_text()))[1]
        process.token = process.link.partition("#token=")[2]
        return process

    def stop_all(self):
        for process in reversed(self._started):
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
