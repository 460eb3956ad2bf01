"""Engines for any plug-in's puzzle. docs/internals/general-engines.md describes them."""
