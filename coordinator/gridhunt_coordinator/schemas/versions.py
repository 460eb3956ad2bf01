"""Two programs that share a search must have the same rules for it. A plug-in's may be edited at any time."""

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import RULES, Problem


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
