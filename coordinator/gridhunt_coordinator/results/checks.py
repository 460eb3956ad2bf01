"""What the independent checker made of the shipped proofs. `scripts/confirm.py` writes the files."""

import hashlib
from pathlib import Path
from typing import Literal

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.words import in_units
from gridhunt_coordinator.schemas.views import Checked, View
from gridhunt_puzzles.referee import Problem


class CheckedStage(View):
    name: str
    tasks: int
    done: int
    share: float  # of its work, roughly
    states: int
    seconds: float  # of CPU time

    @property
    def text(self) -> str:
        if self.done == self.tasks:
            return f"all {self.tasks:,} searches for the {self.name}"
        some = f"{self.done:,} of {self.tasks:,} searches for the {self.name}"
        if not self.share:
            return some
        amount, unit = in_units(self.seconds / self.share)
        return f"{some} (all would take roughly {amount:.0f} {unit} on one core)"


class Check(View):
    """It speaks of one bound and one certificate, and of no other."""

    bound: str
    certificate: str  # see `digest`
    programs: dict[str, str]  # a digest of the source of each C++ program that ran
    checked_at: str
    stages: list[CheckedStage]

    @property
    def confirmed(self) -> bool:
        return all(stage.done == stage.tasks for stage in self.stages)

    @property
    def progress(self) -> str:
        return " and ".join(stage.text for stage in self.stages)


def digest(certificate: bytes) -> str:
    return hashlib.sha256(certificate.strip()).hexdigest()


def certificate_file(problem: Problem) -> Path:
    """A solved game's proof follows from its line, which is in the atlas."""
    return shipped.path("proofs" if problem.rules.has_records else "atlas", problem)


def shipped_check(problem: Problem, bound: str) -> Check | None:
    """None unless the checker ran on this bound, and on the certificate that is shipped now."""
    file, certificate = shipped.path("checks", problem), certificate_file(problem)
    if not (file.exists() and certificate.exists()):
        return None
    check = Check.model_validate_json(file.read_bytes())
    return check if (check.bound, check.certificate) == (bound, digest(certificate.read_bytes())) else None


def how_far(problem: Problem, bound: str, repeated: float | None = None) -> Checked:
    """`repeated` is the share of a cluster's jobs that a second worker ran."""
    level: Literal["confirmed", "partly", "gridhunt-only"]
    if (check := shipped_check(problem, bound)) is None:
        level, text = "gridhunt-only", "by gridhunt alone"
    elif check.confirmed:
        level, text = "confirmed", "confirmed by the independent checker"
    else:
        level, text = "partly", f"in part by the independent checker, which has passed {check.progress}"
    again = "" if repeated is None else f"; {int(100 * repeated)}% of its jobs were repeated on another worker"
    return Checked(level=level, text=text + again, repeated=repeated)
