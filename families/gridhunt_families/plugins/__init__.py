"""Puzzles that other packages add. docs/plugins.md is the tutorial."""
