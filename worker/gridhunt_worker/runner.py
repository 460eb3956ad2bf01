"""Runs jobs one at a time, and beats meanwhile. Both transports use it."""

import ctypes
import gc
import os
import time
import weakref
from abc import ABC, abstractmethod
from collections import deque

from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans import registry
from gridhunt_plans.protocol import Solver
from gridhunt_puzzles.errors import PluginError
from gridhunt_worker.attempt import Attempt
from gridhunt_worker.messages import MAX_MESSAGE_BYTES, Beat, Control, Final, Job, Refusal, Stop
from gridhunt_worker.names import installed_plugins, is_among

BEAT_SECONDS = 1.0
_CLOSEST_BEATS = 0.15  # seconds, unless there is news
GLANCE_SECONDS = 0.04  # how soon the coordinator hears that compiling began or ended
_STUCK_SECONDS = 30.0  # a step that ignores a stop for this long ends its process, and the pool starts another


class Runner(ABC):
    def __init__(self, name: str, memory: int, leaving: ctypes.c_bool) -> None:
        """`leaving` is set once this worker has been told to exit."""
        self.name, self._memory, self.leaving = name, memory, leaving
        self.plugins = frozenset(installed_plugins())
        self._trials_passed: deque[object] = deque(maxlen=256)
        self._attempt: Attempt | None = None
        self._solver: weakref.ref[Solver] | None = None
        self._dropped = 0
        self._stopped: deque[str] = deque(maxlen=4096)  # their jobs may still be in the queue
        self._rest_until = self._quiet_until = self._freeze_after = 0.0

    @abstractmethod
    def send(self, report: str, *, insist: bool) -> bool:
        """Returns whether it was sent to the coordinator. With `insist`, keeps trying."""

    def hear(self, message: Control | None) -> None:
        """Takes a message from the control channel, on any thread. None stands for a malformed one."""
        match message:
            case None:
                self._dropped += 1
            case Refusal() if message.worker == self.name:
                self._rest_until = time.monotonic() + message.seconds
            case Stop():
                self._stopped.append(message.token)
        if message and (attempt := self._attempt):
            attempt.hear(message)

    def run(self, job: Job) -> None:
        attempt = Attempt(self.name, job, self._memory)
        try:
            report = _text(self._work(attempt))
        except PluginError as error:
            report = attempt.final(error=str(error)[:2000], blame="rules").model_dump_json()
        except Exception as error:  # whatever a job raises belongs in its report
            report = attempt.final(error=f"{type(error).__name__}: {error}"[:2000]).model_dump_json()
        attempt.reporting = True
        self.send(report, insist=True)
        self._attempt = None
        if self._solver and self._solver():
            gc.collect()  # it is caught in a cycle, and the next job needs its memory
            if compile_clock.seconds > self._freeze_after:  # what numba has loaded stays, and is slow to walk
                self._freeze_after = compile_clock.seconds + 1
                gc.freeze()
        while time.monotonic() < self._rest_until and not self.leaving.value:
            time.sleep(GLANCE_SECONDS)

    def _work(self, attempt: Attempt) -> Final:
        job, problem = attempt.job, attempt.problem
        self._attempt = attempt  # only once its problem is parsed, so that no other thread meets an error in it
        if is_avoided := is_among(self.name, job.avoid):
            self._rest_until = time.monotonic() + GLANCE_SECONDS  # so that another worker can take it next
        if is_avoided or self.leaving.value or job.token in self._stopped:
            return attempt.final(untouched=True)
        self.beat()
        with compile_clock.timing():
            registry.solver_class(job.solver, problem)
            if job.proof_version and job.proof_version != (ours := registry.checker_for(problem).version):
                raise ValueError(f"the job is of proof version {job.proof_version}, and this worker has {ours}")
        if mistake := attempt.mistake_in_trials(self._trials_passed):
            return attempt.final(error=mistake[:2000], blame="worker")
        if attempt.stopped_at:
            return attempt.final(untouched=True)
        solver = attempt.solver()
        self._solver = weakref.ref(solver)
        while True:
            began = time.monotonic() - compile_clock.seconds
            more = solver.step(attempt.to_beat)
            seconds = max(0.0, time.monotonic() - compile_clock.seconds - began)
            attempt.note_step(solver.outcome(), seconds)
            if not more or attempt.stopped_at or self.leaving.value:
                return attempt.result()
            if report := attempt.split(solver):
                text, attempt.reporting = _text(report), True
                self.send(text, insist=True)
                attempt.go_on(report)
                attempt.stopped_at, attempt.reporting = attempt.stopped_at and time.monotonic(), False
            elif attempt.unsent_games or (job.beat_every_step and time.monotonic() >= self._quiet_until):
                self.beat()

    def beat(self, *, leaving: bool = False) -> None:
        dropped, self._dropped = self._dropped, 0
        self._quiet_until = time.monotonic() + _CLOSEST_BEATS
        beat = Beat(worker=self.name, leaving=leaving or self.leaving.value, dropped=dropped, plugins=self.plugins)
        if attempt := self._attempt:
            attempt.describe(beat)
            beat.compiling = compile_clock.running
        if self.send(beat.model_dump_json(), insist=False) and attempt and beat.games:
            attempt.streamed = beat.games

    def beat_for_ever(self) -> None:
        due, was_compiling = 0.0, False
        while True:
            now, compiling, attempt = time.monotonic(), compile_clock.running, self._attempt
            if now >= due or compiling != was_compiling:
                due, was_compiling = now + BEAT_SECONDS, compiling
                self.beat()
            if attempt and not attempt.reporting:
                self._watch(attempt, now, compiling)
            time.sleep(GLANCE_SECONDS)

    def _watch(self, attempt: Attempt, now: float, compiling: bool) -> None:
        """Nothing can interrupt a kernel or the compiler, so the only way out of one is to end the process."""
        if self.leaving.value:
            attempt.stopped_at = attempt.stopped_at or now
            if compiling and not attempt.steps:
                self.send(attempt.final(untouched=True).model_dump_json(), insist=True)
                self.beat()
                os._exit(0)
        if attempt.stopped_at and compiling:
            attempt.stopped_at = now
        elif attempt.stopped_at and now - attempt.stopped_at > _STUCK_SECONDS:
            os._exit(1)


def _text(report: Final) -> str:
    if len(text := report.model_dump_json()) > MAX_MESSAGE_BYTES:
        raise ValueError(f"the job's report is {len(text):,} bytes long, which is past the limit")
    return text
