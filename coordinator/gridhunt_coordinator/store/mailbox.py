"""How a command reaches the store's owner: as a file, answered by a file.

It works between any two processes that may write the home, with no port or token. A command that is carried out twice,
because its owner died before answering, has the effect of once.
"""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from gridhunt_coordinator.schemas.requests import Command
from gridhunt_coordinator.schemas.versions import check_rules, rules_in
from gridhunt_coordinator.schemas.views import View
from gridhunt_coordinator.store.home import Home, write_whole
from gridhunt_plans.protocol import Json
from gridhunt_puzzles import errors

_TIMEOUT_SECONDS = 120
_ERRORS = {kind.__name__: kind for kind in errors.GridhuntError.__subclasses__()}

Answer = Json | errors.GridhuntError


class _Letter(View):
    command: Command
    rules: str | None


def ask(home: Home, command: Command, answer_if_unowned: Callable[[], None]) -> Json:
    """Posts a command and waits for its answer. Raises the error that the owner gave."""
    home.prepare()
    file = home.mailbox / f"{time.time_ns()}-{secrets.token_hex(4)}.ask"
    reply = file.with_suffix(".answer")
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    try:
        with home.writing():
            rules = rules_in(command, *dict(command).values())
            write_whole(file, _Letter(command=command, rules=rules).model_dump_json().encode())
        while True:
            answer_if_unowned()
            if reply.exists():
                break
            if time.monotonic() > deadline:
                raise errors.Unavailable(f"the process that owns the store in {home.folder} does not answer")
            time.sleep(0.01)
        answer = json.loads(reply.read_bytes())
    finally:
        with suppress(OSError):
            file.unlink(missing_ok=True)
            reply.unlink(missing_ok=True)
    if "error" in answer:
        raise _ERRORS.get(answer["error"], errors.GridhuntError)(answer["message"])
    value: Json = answer["value"]
    return value


def waiting(home: Home) -> list[Path]:
    return sorted(home.mailbox.glob("*.ask"))


def read_command(file: Path) -> Command:
    try:
        letter = _Letter.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        raise errors.InputError("the store's owner cannot read this command: is it another version?") from None
    check_rules(letter.rules)
    return letter.command


def answer(home: Home, file: Path, value: Answer) -> None:
    failed = isinstance(value, errors.GridhuntError)
    reply = {"error": type(value).__name__, "message": str(value)} if failed else {"value": value}
    with home.writing():
        if file.exists():  # or else its sender has stopped waiting
            write_whole(file.with_suffix(".answer"), json.dumps(reply).encode())
            file.unlink(missing_ok=True)
