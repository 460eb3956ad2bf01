"""Lengths of time in the units that people read."""

LONG_UNITS = [("d", 86_400), ("h", 3600), ("min", 60)]


def in_units(seconds: float) -> tuple[float, str]:
    """In the longest unit of which there are at least two."""
    return next(((seconds / size, unit) for unit, size in LONG_UNITS if seconds >= 2 * size), (seconds, "s"))
