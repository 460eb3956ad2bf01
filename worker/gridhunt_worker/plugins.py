"""Which puzzles come from plug-ins. Only a worker that has the same version of a plug-in gets its jobs."""

from gridhunt_puzzles.puzzles import RULES
from gridhunt_puzzles.rules import Rules


def plugin_of(rules: Rules) -> str | None:
    """The puzzle's name without its parameter, and the digest of its source. None if every worker has it."""
    return f"{rules.name.partition(':')[0]}@{rules.digest}" if rules.plugin else None


def installed_plugins() -> list[str]:
    return [plugin for rules in RULES.values() if (plugin := plugin_of(rules))]
