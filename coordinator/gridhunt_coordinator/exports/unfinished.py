"""Moves one unfinished proof between stores."""

from typing import Any

from pydantic import ValidationError

from gridhunt_coordinator.clients.base import Client, all_searches
from gridhunt_coordinator.schemas.views import Search
from gridhunt_coordinator.store.migrations.searches import upgrade_progress
from gridhunt_coordinator.store.progress import FORMAT, Progress
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.validation import first_complaint


def write_progress(client: Client, problem: Problem) -> str:
    """Of a warm and a cold proof of one problem, the one that has had more work."""
    found = [s for s in all_searches(client) if s.kind == "prove" and s.resumable and s.problem == problem]
    if not found:
        raise NotFound(f"there is no unfinished proof of {problem}")
    return client.progress(max(found, key=lambda search: search.seconds).id).model_dump_json() + "\n"


def is_progress(content: object) -> bool:
    return isinstance(content, dict) and content.get("format") == FORMAT


def import_progress(client: Client, content: dict[str, Any], trust: bool = False) -> Search:
    try:
        return client.import_progress(Progress.model_validate(upgrade_progress(content)), trust)
    except ValidationError as error:
        raise InputError(f"it is damaged, or from a newer gridhunt: {first_complaint(error.errors())}") from None
