"""Scopes. Every game has a key, a sequence of small numbers, and a scope is an interval of keys in dictionary order."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from gridhunt_plans.protocol import FlawedProof, Part

Key = tuple[int, ...]
Piece = tuple[Key, float]  # where a stretch of keys begins, and the work in it

END: Key = (1_000,)  # after every key


def key_of(order: Key) -> Key:
    """Where a game's key is its moves. A large first move needs a number before it, to come before END."""
    return (END[0] - 1, *order) if order >= (END[0] - 1,) else order


def order_of(key: Key) -> Key:
    return key[1:] if key >= (END[0] - 1,) else key


class Interval(NamedTuple):
    """The keys from `low` up to `high`, which is left out."""

    low: Key = ()
    high: Key = END

    @classmethod
    def from_json(cls, scope: Any) -> "Interval":
        match scope:
            case [[*low], [*high]] if all(type(item) is int and item >= 0 for item in low + high) and low < high:
                return cls(tuple(low), tuple(high))
        raise FlawedProof("a job's scope is not an interval of keys")

    def meets(self, prefix: Key) -> bool:
        """Whether it may hold a key that starts with this prefix."""
        return self.low[: len(prefix)] <= prefix < self.high

    def holds(self, prefix: Key) -> bool:
        """Whether it holds every key that starts with this prefix."""
        return self.low <= prefix < self.high[: len(prefix)]

    def split(self, sizes: Sequence[Piece], most: int) -> list[Part]:
        """At most this many parts of similar size, cut where some of these ascending pieces begin."""
        total, cuts, shares = sum(size for _, size in sizes), [self.low], [0.0]
        for key, size in sizes:
            if shares[-1] + size / total / 2 > 1 / most and shares[-1] and key > cuts[-1] and len(cuts) < most:
                cuts.append(key)
                shares.append(0.0)
            shares[-1] += size / total
        return [Part(Interval(*ends), share) for ends, share in zip(pairwise([*cuts, self.high]), shares, strict=True)]


def check_tiling(intervals: Iterable[Interval]) -> None:
    reached: Key = ()
    for interval in sorted(intervals):
        if interval.low != reached:
            what = "no job covers" if interval.low > reached else "two jobs cover"
            raise FlawedProof(f"{what} the games from the key {list(min(reached, interval.low))}")
        reached = interval.high
    if reached != END:
        raise FlawedProof(f"the jobs stop at the key {list(reached)}, which is not the end")
