"""Compiles the programs and runs their tasks, on every core. Each answer is kept in a file, so a check can resume."""

import hashlib
import os
import platform
import re
import shlex
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cache
from math import inf
from pathlib import Path
from subprocess import PIPE, STDOUT, CalledProcessError, Popen, run

from gridhunt_checker.boards import Board
from gridhunt_checker.claims import Task, parts
from gridhunt_checker.errors import Refuted, Unusable

SOURCES = Path(__file__).parent
FLAGS = "-std=c++17 -O3 -march=native"  # never -ffast-math, which voids the arguments about rounding


@dataclass(frozen=True)
class Limits:
    jobs: int = field(default_factory=lambda: os.cpu_count() or 1)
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
        self._processes: set[Popen[bytes]] = set()
        self._stopping = False
        (self.work / "answers").mkdir(parents=True, exist_ok=True)

    def run(self, tasks: list[Task], board: Board) -> list[Stage]:
        """Raises Refuted if any task does not hold. The claim is confirmed only if every stage is done."""
        stages = {name: Stage(name, count) for name, count in Counter(task.stage for task in tasks).items()}
        weights = {name: sum(task.weight for task in tasks if task.stage == name) for name in stages}
        unfinished = [1] * len(tasks)  # of each task's parts
        waiting = list(enumerate(tasks))[::-1]
        running: dict[Future[None], tuple[int, Task]] = {}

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

        self._stopping = False
        with ThreadPoolExecutor(self.limits.jobs) as pool:
            try:
                while waiting or running:
                    if waiting and len(running) < self.limits.jobs:
                        origin, task = waiting.pop()
                        if self._answer_file(task).exists():
                            take_answer(origin, task)
                        elif self.spent < self.limits.seconds:
                            running[pool.submit(self._answer, self._compiled(task.program), task)] = origin, task
                        continue
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        future.result()
                        origin, task = running.pop(future)
                        self.spent += float(self._answer_file(task).read_text().split()[0])
                        take_answer(origin, task)
            finally:
                self._stopping = True
                for process in list(self._processes):
                    process.kill()
        return list(stages.values())

    def _answer_file(self, task: Task) -> Path:
        """Named by all that the answer depends on, so an answer to another question is never used."""
        question = f"{source_digest(task.program + '.cpp')}\n{task.input}\n{task.cuts}"
        return self.work / "answers" / hashlib.sha256(question.encode()).hexdigest()

    def _compiled(self, program: str) -> Path:
        binary = self.work / f"{program}-{source_digest(program + '.cpp')}"
        if not binary.exists():
            compiler, draft = self._compiler[0], binary.with_suffix(f".{os.getpid()}")
            try:
                run([*self._compiler, "-o", draft, SOURCES / f"{program}.cpp"], check=True, capture_output=True)
            except FileNotFoundError:
                raise Unusable(f"there is no C++ compiler {compiler!r}: install g++ or clang++, or set CXX") from None
            except CalledProcessError as error:
                raise Unusable(f"{program}.cpp does not compile:\n{error.stderr.decode(errors='replace')}") from None
            draft.replace(binary)
        return binary

    def _answer(self, binary: Path, task: Task) -> None:
        memory = self.limits.memory // self.limits.jobs
        scope = " ".join(map(str, [len(task.cuts), *(number for cut in task.cuts for number in cut), memory]))
        with Popen(binary, stdin=PIPE, stdout=PIPE, stderr=STDOUT) as process:
            assert process.stdin and process.stdout
            self._processes.add(process)
            if self._stopping:
                process.kill()
            with process.stdin:
                process.stdin.write(f"{task.input}\n{scope}\n".encode())
            line = process.stdout.read().decode().strip()
            self._processes.remove(process)
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0 or line.partition(" ")[0] not in ("holds", "refuted", "split"):
            raise Unusable(f"{task.program}.cpp failed: {line or f'it ended with the wait status {status}'}")
        file = self._answer_file(task)
        draft = file.with_suffix(f".{process.pid}")
        draft.write_text(f"{usage.ru_utime + usage.ru_stime:.3f} {line}\n")
        draft.replace(file)
