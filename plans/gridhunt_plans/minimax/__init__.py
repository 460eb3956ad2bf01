"""Solving a game for two."""
