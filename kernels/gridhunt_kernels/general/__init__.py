"""Engines in plain Python for any plug-in's puzzle. docs/plugins.md has the arguments."""
