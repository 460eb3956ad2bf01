from collections.abc import Iterator
from contextlib import contextmanager


class Refuted(Exception):
    """The claim is false, or its certificate does not prove it."""


class Unusable(Exception):
    """Nothing can be said: a file cannot be read, a program cannot be run, or there is no check for the claim."""


def require(condition: object, flaw: str) -> None:
    if not condition:
        raise Refuted(flaw)


@contextmanager
def reading_fields() -> Iterator[None]:
    """A bundle's JSON may hold anything."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Unusable(f"the claim or its certificate is malformed ({error!r:.200})") from None
