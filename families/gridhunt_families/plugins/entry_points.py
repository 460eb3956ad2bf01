"""The plug-ins that installed packages add. One is imported only when its puzzle is named or all puzzles are listed."""

import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from gridhunt_plans.registry import register
from gridhunt_puzzles.errors import quoted
from gridhunt_puzzles.puzzles import is_added

GROUP = "gridhunt.puzzles"

_NAME = re.compile(r"(?!site$|static$)[a-z][a-z0-9-]{0,39}")  # the static site's export uses these two


@cache
def names() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(entry)
    return found


@cache
def load(name: str) -> str | None:
    from gridhunt_families.plugins.adapters import described  # a query with no plug-in starts sooner
    from gridhunt_families.plugins.family import as_family

    entry, *rivals = names()[name]
    if rivals or is_added(name):
        why = f"{rivals[0].value if rivals else 'gridhunt'} has a puzzle of the same name"
    elif not _NAME.fullmatch(name):
        why = (
            "a name is up to 40 lower-case letters, digits and hyphens, starts with a letter, and is not site or static"
        )
    else:
        try:
            register(as_family(name, entry.load()))
            return None
        except (Exception, SystemExit) as error:  # a broken plug-in must not stop the other puzzles
            why = described(error)
    return f"the plug-in {quoted(name)} ({entry.value}) cannot be loaded: {why}"
