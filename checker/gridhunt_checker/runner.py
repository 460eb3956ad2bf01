"""Compiles the programs and runs their tasks, on every core. Each answer is kept in a file, so a check can resume."""

import hashlib
import os
import platform
import re
import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from math import inf
from multiprocessing.connection import wait
from pathlib import Path
from shutil import which
from subprocess import PIPE, STDOUT, Popen, run
from tempfile import TemporaryFile
from typing import Any

from gridhunt_checker.boards import Board
from gridhunt_checker.claims import Task, parts
from gridhunt_checker.errors import Refuted, Unusable

SOURCES = Path(__file__).parent
FLAGS = "-std=c++17 -O3 -march=native"  # never -ffast-math, which voids the arguments about rounding


@dataclass(frozen=True)
class Limits:
    jobs: int = os.cpu_count() or 1
    memory: int = 2000 * 10**6  # bytes, for all the jobs together
    seconds: float = inf  # of CPU time, after which no task is started


@dataclass
class Stage:
    """How far the tasks of one stage have come, over all runs. A task that is split is done once its parts are."""

    name: str
    tasks: int = 0
    done: int = 0
    share: float = 0  # of the work, by the tasks' weights
    states: int = 0
    seconds: float = 0


@cache
def source_digest(name: str) -> str:
    """Of a C++ file, and the headers beside it that it includes."""
    text = (SOURCES / name).read_text("utf-8")
    headers = map(source_digest, re.findall(r'#include "(.*)"', text))
    return hashlib.sha256(" ".join([text, *headers]).encode()).hexdigest()[:16]


def private_cache() -> Path:
    """Programs and answers are trusted, so they are kept where no bundle can bring any and nobody else can write."""
    named = Path(os.environ.get("XDG_CACHE_HOME", ""))
    cache = (named if named.is_absolute() else Path.home() / ".cache") / "gridhunt-checker"
    try:
        cache.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unusable(f"cannot make {cache} ({error.strerror}): set XDG_CACHE_HOME to a folder of yours") from None
    if (status := cache.stat()).st_uid != os.getuid() or status.st_mode & 0o022:
        raise Unusable(f"others can write in {cache}: remove it, or set XDG_CACHE_HOME to a folder of yours")
    return cache


class Runner:
    def __init__(self, cache: Path, limits: Limits, tell: Callable[[str], object] = lambda _: None) -> None:
        self.limits, self.tell = limits, tell
        self._compiler = shlex.split(f"{os.environ.get('CXX', 'c++')} {os.environ.get('CXXFLAGS', FLAGS)}")
        # Machines may share a home folder, and a program that was built with unsound flags must not answer for others.
        build = hashlib.sha256(repr((platform.node(), self._compiler)).encode()).hexdigest()[:16]
        self.work = cache.absolute() / build
        self.spent = 0.0  # CPU seconds in this run
        (self.work / "answers").mkdir(parents=True, exist_ok=True)

    def run(self, tasks: list[Task], board: Board) -> list[Stage]:
        """Raises Refuted if any task does not hold. The claim is confirmed only if every stage is done."""
        stages = {name: Stage(name, count) for name, count in Counter(task.stage for task in tasks).items()}
        weights = {name: sum(task.weight for task in tasks if task.stage == name) for name in stages}
        unfinished = [1] * len(tasks)  # of each task's parts
        waiting = list(enumerate(tasks))[::-1]
        running: dict[Any, tuple[Popen[bytes], int, Task]] = {}  # by the pipe on which each will answer

        def take_answer(origin: int, task: Task) -> None:
            seconds, verdict, *numbers = self._answer_file(task).read_text().split()
            stage = stages[task.stage]
            stage.seconds += float(seconds)
            if verdict == "split":
                cuts = parts(int(numbers[0]), map(int, numbers[1:]))
                unfinished[origin] += len(cuts) - 1
                for cut in cuts:
                    waiting.append((origin, replace(task, cuts=(*task.cuts, cut), weight=task.weight / len(cuts))))
            elif verdict == "holds":
                unfinished[origin] -= 1
                stage.done += unfinished[origin] == 0
                stage.share += task.weight / weights[task.stage]
                stage.states += int(numbers[0])
                self.tell(f"{stage.name}: {stage.done} of {stage.tasks} done, {stage.states:,} states")
            else:
                game = f": the search met {board.moves_text(map(int, numbers))}" if numbers else ""
                raise Refuted(f"it is false that {task.claim}{game}")

        try:
            while waiting or running:
                if waiting and len(running) < self.limits.jobs:
                    origin, task = waiting.pop()
                else:
                    process, origin, task = running.pop(wait(list(running))[0])
                    self._keep_answer(process, task)
                if self._answer_file(task).exists():
                    take_answer(origin, task)
                elif self.spent < self.limits.seconds:
                    process = self._start(task)
                    running[process.stdout] = process, origin, task
        finally:
            self.tell("")
            for process, _, _ in running.values():
                process.kill()
                process.communicate()
        return list(stages.values())

    def _answer_file(self, task: Task) -> Path:
        """Named by all that the answer depends on, so an answer to another question is never used."""
        question = f"{source_digest(task.program + '.cpp')}\n{task.input}\n{task.cuts}"
        return self.work / "answers" / hashlib.sha256(question.encode()).hexdigest()

    def _start(self, task: Task) -> Popen[bytes]:
        source = SOURCES / f"{task.program}.cpp"
        binary = self.work / f"{task.program}-{source_digest(source.name)}"
        if not binary.exists():
            compiler, draft = self._compiler[0], binary.with_suffix(f".{os.getpid()}")
            if not which(compiler):
                raise Unusable(f"there is no C++ compiler {compiler!r}: install g++ or clang++, or set CXX")
            if (built := run([*self._compiler, "-o", draft, source], capture_output=True)).returncode:
                raise Unusable(f"{source.name} does not compile:\n{built.stderr.decode(errors='replace')}")
            draft.replace(binary)
        scope = [len(task.cuts), *chain(*task.cuts), self.limits.memory // self.limits.jobs]
        with TemporaryFile("w+", encoding="utf-8", dir=self.work) as question:
            print(task.input, " ".join(map(str, scope)), sep="\n", file=question)
            question.seek(0)
            return Popen(binary, stdin=question, stdout=PIPE, stderr=STDOUT)

    def _keep_answer(self, process: Popen[bytes], task: Task) -> None:
        with process:
            line = b"".join(process.stdout or ()).decode().strip()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0 or line.partition(" ")[0] not in ("holds", "refuted", "split"):
            raise Unusable(f"{task.program}.cpp failed: {line or f'it ended with the wait status {status}'}")
        self.spent += (seconds := usage.ru_utime + usage.ru_stime)
        draft = self._answer_file(task).with_suffix(f".{process.pid}")
        draft.write_text(f"{seconds:.3f} {line}\n")
        draft.replace(draft.with_suffix(""))
