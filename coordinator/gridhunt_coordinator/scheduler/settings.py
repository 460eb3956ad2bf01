"""How long the scheduler waits for a worker, and how far it trusts one."""

import os
from contextlib import suppress
from dataclasses import dataclass

from gridhunt_puzzles.errors import InputError


@dataclass(frozen=True)
class Settings:
    silence: float = 10  # seconds, for a worker that does not beat
    stall: float = 120  # for one that beats and finishes no step; five times this while it compiles
    unstarted: float = 3  # for a job that idle workers do not take
    recheck_share: float = 0.02  # of a cluster's exact jobs, chosen at random. 0 switches all rechecks off

    @classmethod
    def from_environment(cls) -> "Settings":
        seconds = 2, 1e9, "a number of seconds, at least 2"
        return cls(
            silence=_number("GRIDHUNT_LEASE_SECONDS", cls.silence, *seconds),
            stall=_number("GRIDHUNT_STALL_SECONDS", cls.stall, *seconds),
            recheck_share=_number("GRIDHUNT_RECHECK_SHARE", cls.recheck_share, 0, 1, "a number from 0 to 1"),
        )


def _number(name: str, default: float, least: float, most: float, wanted: str) -> float:
    with suppress(ValueError):
        if least <= (value := float(os.environ.get(name) or default)) <= most:
            return value
    raise InputError(f"{name} must be {wanted}")
