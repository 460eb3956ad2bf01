"""Starts gridhunt's processes as forks of one that has already imported everything, which saves each about a second.

They are real processes, with their own arguments, environment, files and exit status. A command that changes how
Python starts gets a new interpreter, as does any other program.
"""

import gc
import importlib
import json
import os
import runpy
import select
import socket
import subprocess
import sys
import threading
from pathlib import Path

_MODULES = ("gridhunt", "gridhunt_worker.local", "gridhunt_worker.cluster", "tests.cluster.idler")
_IMPORTED = (
    *("gridhunt.cli", "gridhunt_coordinator.web.server", "gridhunt_coordinator.transports.cluster"),
    *("gridhunt_worker.cluster", "gridhunt_kernels.jit", "celery.worker.consumer", "celery.concurrency.prefork"),
)
_READ_AT_START = ("PYTHON", "NUMBA", "LC_", "LANG", "XDG_CACHE_HOME")
_CODE = ("*.dist-info", "gridhunt*")
_ROOT = Path(__file__).parents[1]


def _start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START) and name != "PYTHONPATH"}


_FIRST_ENV = dict(os.environ)
_starting = threading.Lock()
_requests = None  # the socket on which the parent of the forks listens


def _can_fork(command, env):
    words = [word for word in command[:4] if word != "-P"]
    if len(words) < 3 or words[:2] != [sys.executable, "-m"] or words[2] not in _MODULES:
        return False
    is_customised = any(Path(folder, "sitecustomize.py").exists() for folder in _added_folders(env))
    return _start_settings(env) == _start_settings(_FIRST_ENV) and not is_customised


def _added_folders(env):
    """Those on its PYTHONPATH that are neither Python's nor this project's."""
    folders = (Path(folder).resolve() for folder in env.get("PYTHONPATH", "").split(os.pathsep) if folder)
    return [each for each in folders if not any(map(each.is_relative_to, (_ROOT, sys.prefix, sys.base_prefix)))]


def _has_its_own_gridhunt(env):
    """Whether it may have plug-ins, an atlas or source that an import would have found."""
    packaged = str(sys.modules["gridhunt_coordinator.results.shipped"].DATA)
    code = (file for folder in _added_folders(env) for name in _CODE for file in folder.glob(name))
    return any(code) or env.get("GRIDHUNT_PLUGINS") or env.get("GRIDHUNT_DATA", packaged) != packaged


def _parent():
    global _requests
    with _starting:
        if _requests is None:
            _requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            script = f"import sys; sys.path.append({str(_ROOT)!r}); from tests import forking; forking.serve()"
            quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0), (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)]
            env = {**_FIRST_ENV, "OPENBLAS_NUM_THREADS": "1"}
            with theirs:
                os.posix_spawn(sys.executable, [sys.executable, "-P", "-c", script], env, file_actions=quiet)
    return _requests


class Popen(subprocess.Popen):
    _replies = None  # of a fork: its process id, and then its exit status

    def _execute_child(self, command, *options):
        _, before_exec, _, _, folder, env, _, _, shell, *pipes = options[:15]
        given = (pipes[0], pipes[3], pipes[5])
        files = [number if file == -1 else file for number, file in enumerate(given)]
        env = dict(os.environ if env is None else env)
        if shell or before_exec or isinstance(command, str | Path) or not _can_fork(list(map(str, command)), env):
            return super()._execute_child(command, *options)
        session, group = options[-2:]
        request = [list(map(str, command)), env, str(Path(folder or "").absolute()), session, group]
        self._replies, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            socket.send_fds(_parent(), [json.dumps(request).encode()], [theirs.fileno(), _requests.fileno(), *files])
        self._close_pipe_fds(*pipes)
        self.pid = int(self._replies.recv(32))

    def poll(self):
        return self._await_status(0) if self._replies else super().poll()

    def wait(self, timeout=None):
        if self._replies and self._await_status(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode if self._replies else super().wait(timeout)

    def _await_status(self, timeout):
        if self.returncode is None and select.select([self._replies], [], [], timeout)[0]:
            self.returncode = int(self._replies.recv(32, socket.MSG_PEEK))  # another thread may be waiting too
        return self.returncode


def serve():
    """Forks for each request on standard input, until that closes. Only a fork returns."""
    for module in _IMPORTED:
        importlib.import_module(module)
    importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()
    incoming = socket.socket(fileno=os.dup(0))
    while True:
        request, files, _, _ = socket.recv_fds(incoming, 2**20, 5)
        if not request:
            os._exit(0)
        if not os.fork():
            incoming.close()
            return _run(*json.loads(request), *files)
        for file in files:
            os.close(file)
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG)


def _run(command, env, folder, session, group, replies, requests, *files):
    """One fork stays, to report the exit status of another, which runs the command."""
    global _requests
    if child := os.fork():
        try:
            for file in (requests, *files):
                os.close(file)
            os.write(replies, b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        finally:
            os._exit(0)
    if session:
        os.setsid()
    elif group >= 0:
        os.setpgid(0, group)
    os.write(replies, b"%d" % os.getpid())
    os.set_inheritable(requests, False)
    _requests = socket.socket(fileno=requests)
    for number, file in enumerate(files):
        os.dup2(file, number)
    for file in (replies, *files):
        os.close(file)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    if _has_its_own_gridhunt(env):
        for name in [name for name in sys.modules if name.startswith("gridhunt")]:
            del sys.modules[name]
    if "serve" in command:  # other commands' workers stay their children, which tests look for
        subprocess.Popen = Popen
    sys.path[:0] = filter(None, [folder * (command[1] != "-P"), *env.get("PYTHONPATH", "").split(os.pathsep)])
    sys.orig_argv, sys.argv = command, command[command.index("-m") + 1 :]
    sys.modules.pop(sys.argv[0] if "." in sys.argv[0] else "", None)  # runpy warns of a module that is loaded
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
