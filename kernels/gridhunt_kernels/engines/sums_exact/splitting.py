"""Keeps a sweep within its scope, and cuts that scope when there is too much in it."""

from itertools import pairwise

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_exact.sweep import Sweep
from gridhunt_plans.sums_proof.terms import KEY_END, Cut, Scope

_KEY = np.dtype("V16")  # big-endian, so that bytes sort as numbers do


def _keys(sweep: Sweep) -> Array:
    return np.ascontiguousarray(sweep.field("key")[:, ::-1], ">u8").view(_KEY).ravel()


def _reach(words: Array, key: int) -> Array:
    if key == KEY_END:
        return np.zeros(len(words), bool)
    high, low = map(np.uint64, divmod(key, 2**64))
    return (words[:, 1] > high) | ((words[:, 1] == high) & (words[:, 0] >= low))


def confine(sweep: Sweep, scope: Scope) -> None:
    for cut in scope:
        if cut.depth == sweep.depth > 0:
            words = sweep.field("key")
            sweep.keep(_reach(words, cut.low) & ~_reach(words, cut.high))


class Origins:
    """A layer's keys in order. Every later state knows the rank of its ancestor's.

    A cut is made at this depth, however deep the sweep has gone, so a job that takes over has little to repeat.
    """

    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._depth = sweep, sweep.depth
        self._keys, ranks = np.unique(_keys(sweep), return_inverse=True)
        sweep.set_origins(ranks)

    def divide(self, pieces: int) -> list[tuple[Cut, float]]:
        """At most this many cuts that tile the space, each with its share of the work, none of them empty."""
        work = np.bincount(self._sweep.field("origin"), self._sweep.prospects(), minlength=len(self._keys))
        below = np.concatenate([[0], work.cumsum()])
        total = below[-1]
        inner = np.flatnonzero(work)[1:]
        wanted = total * np.arange(1, pieces) / pieces
        ranks = sorted({int(inner[np.abs(below[inner] - count).argmin()]) for count in wanted}) if len(inner) else []
        limits = [0, *(int.from_bytes(self._keys[rank].tobytes()) for rank in ranks), KEY_END]
        shares = np.diff(below[[0, *ranks, -1]]) / total
        return [(Cut(self._depth, *ends), float(share)) for ends, share in zip(pairwise(limits), shares, strict=True)]

    def keep_first(self, cut: Cut) -> None:
        limit = np.frombuffer(cut.high.to_bytes(16), _KEY)
        self._sweep.keep(self._sweep.field("origin") < np.searchsorted(self._keys, limit)[0])
