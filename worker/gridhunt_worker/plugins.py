"""Which puzzles come from plug-ins. Only a worker that has the same version of a plug-in gets its jobs."""

from gridhunt_puzzles.puzzles import RULES
from gridhunt_puzzles.rules import Rules


def plugin_of(rules: Rules) -> str | None:
    """The puzzle's name, with any version after the first. None if every worker has it."""
    return rules.name + f".v{rules.version}" * (rules.version != 1) if rules.plugin else None


def installed_plugins() -> list[str]:
    return [plugin for rules in RULES.values() if (plugin := plugin_of(rules))]
