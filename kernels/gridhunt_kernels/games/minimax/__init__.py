"""Exact search and sampling for the games for two."""
