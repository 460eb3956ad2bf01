"""Every command that changes a store, and how it reaches the store's owner: as a file, answered by a file.

It works between any two processes that may write the home, with no port or token. A command that is carried out twice,
because its owner died before answering, has the effect of once.
"""

import json
import random
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, cast

from pydantic import Field, ValidationError

from gridhunt_coordinator.schemas.views import Credit, View
from gridhunt_coordinator.store.home import Home, write_whole
from gridhunt_coordinator.store.progress import Progress
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.options import Cells
from gridhunt_plans.protocol import Json
from gridhunt_plans.request import Named, SearchRequest
from gridhunt_puzzles.errors import GridhuntError, InputError, Unavailable, quoted
from gridhunt_puzzles.referee import RULES, Problem

_ERRORS = {kind.__name__: kind for kind in GridhuntError.__subclasses__()}

Answer = Json | GridhuntError
Action = Literal["pause", "resume", "cancel"]


def new_search_id(key: str | None = None) -> str:
    """The same key gives the same id."""
    return "".join(random.Random(key).choices("abcdefghjkmnpqrstuvwxyz23456789", k=6))


class _OnSearch(View):
    id: str = Field(default_factory=new_search_id)
    holder: str | None = None  # the search runs only while this is held; None detaches it


class Launch(_OnSearch):
    request: SearchRequest


class LaunchCampaign(_OnSearch):
    campaign: Campaign


class Steer(_OnSearch):
    action: Action
    sets_time: bool = False  # a resumed search then runs for `time` more seconds, or for None with no limit
    time: float | None = None


class ImportProgress(_OnSearch):
    progress: Progress
    trust: bool = False  # its finished jobs count without being run again


class Submit(Named):
    order: Cells
    credit: Credit


Command = Launch | LaunchCampaign | Steer | ImportProgress | Submit  # each has a field that the others lack


class _Letter(View):
    command: Command
    rules: str | None


def ask(home: Home, command: Command, answer_if_unowned: Callable[[], object]) -> Json:
    """Posts a command and waits for its answer. Raises the error that the owner gave."""
    home.prepare()
    file = home.mailbox / f"{time.time_ns()}-{secrets.token_hex(4)}.ask"
    reply = file.with_suffix(".answer")
    deadline = time.monotonic() + 120
    try:
        with home.writing():
            rules = rules_in(command, *dict(command).values())
            write_whole(file, _Letter(command=command, rules=rules).model_dump_json().encode())
        answer_if_unowned()
        while not reply.exists():
            if time.monotonic() > deadline:
                raise Unavailable(f"the process that owns the store in {home.folder} does not answer")
            time.sleep(0.01)
            answer_if_unowned()
        answer = json.loads(reply.read_bytes())
    finally:
        with suppress(OSError):
            file.unlink(missing_ok=True)
            reply.unlink(missing_ok=True)
    if "error" in answer:
        raise _ERRORS.get(answer["error"], GridhuntError)(answer["message"])
    return cast(Json, answer["value"])


def waiting(home: Home) -> list[Path]:
    return sorted(home.mailbox.glob("*.ask"))


def read_command(file: Path) -> Command:
    try:
        letter = _Letter.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        raise InputError("the store's owner cannot read this command: is it another version?") from None
    check_rules(letter.rules)
    return letter.command


def answer(home: Home, file: Path, value: Answer) -> None:
    failed = isinstance(value, GridhuntError)
    reply = {"error": type(value).__name__, "message": str(value)} if failed else {"value": value}
    with home.writing():
        if file.exists():  # or else its sender has stopped waiting
            write_whole(file.with_suffix(".answer"), json.dumps(reply).encode())
            file.unlink(missing_ok=True)


def rules_in(*sent: object) -> str | None:
    """The plug-in's puzzle that these requests or problems are about, as NAME@DIGEST."""
    for each in sent:
        name = each.rules.name if isinstance(each, Problem) else getattr(each, "puzzle", None)
        rules = RULES.get(name) if name else None
        if rules and rules.plugin:
            return f"{rules.name}@{rules.digest}"
    return None


def check_rules(rules: str | None = None) -> None:
    """Only compares: the sender's word never makes a file load."""
    name, _, digest = (rules or "").rpartition("@")
    if rules and (name not in RULES or RULES[name].digest != digest):
        lack = "has other rules for" if name in RULES else "does not know"
        raise InputError(
            f"the gridhunt that runs this store {lack} {quoted(name)}: start it again with --plugin FILE, "
            "or choose another GRIDHUNT_HOME"
        )
