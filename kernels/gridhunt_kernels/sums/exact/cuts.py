"""Keeps a sweep within its scope, and cuts that scope so that other jobs can take over parts of its layer."""

import base64
import zlib
from itertools import pairwise

import numpy as np

from gridhunt_families.sums.proof.scopes import KEY_END, Cut, Layer
from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.exact.sweep import Sweep

RIVAL_LAYERS = 8
RIVAL_WIDTH = 5_000
MOST_LAYER_BYTES = 3_000_000  # in one report
_KEYS_SAMPLED = 20_000
_WIDE_POWER = 2  # of a part's prospects, for its work: fitted to the time left on 8x8 with little memory
_INSIDE, _OUTSIDE = 0, 1  # as origins, so that a state outside the scope never stands in for an equal one inside


def _reach(words: Array, key: int) -> Array:
    if key == KEY_END:
        return np.zeros(len(words), bool)
    high, low = map(np.uint64, divmod(key, 2**64))
    return (words[:, 1] > high) | ((words[:, 1] == high) & (words[:, 0] >= low))


def _passes(words: Array, cut: Cut) -> Array:
    return _reach(words, cut.low) & ~_reach(words, cut.high)


def confine(sweep: Sweep, scope: tuple[Cut, ...]) -> None:
    """Drops the states outside the scope, but for those with the highest bounds, which stay a while as rivals."""
    if not any(cut.depth and cut.depth <= sweep.depth <= cut.depth + RIVAL_LAYERS for cut in scope):
        return
    origins = sweep.field("origin")
    for cut in scope:
        if cut.depth == sweep.depth:
            origins[~_passes(sweep.field("key"), cut)] = _OUTSIDE
    kept = origins == _INSIDE
    if kept.all():
        return
    sweep.set_origins(origins)
    if kept.any() and any(cut.depth <= sweep.depth < cut.depth + RIVAL_LAYERS for cut in scope):
        outside = np.flatnonzero(~kept)
        count = min(RIVAL_WIDTH, np.count_nonzero(kept) // 3)
        kept[outside[np.argsort(-sweep.field("bound")[outside])[:count]]] = True
    sweep.keep(kept)


def divide(sweep: Sweep, pieces: int, *, by_width: bool) -> list[tuple[Cut, float, Layer | None]]:
    """Cuts the layer into at most this many ranges of keys, each with its share of the work, or into none.

    They are about equal in work or in width. The sweep keeps the first.
    The others come with their states, and are made smaller if those are too many to send.
    """
    inside = np.flatnonzero(sweep.field("origin") == _INSIDE)
    words, work = sweep.field("key")[inside], sweep.prospects()[inside]
    given, sizes = 1 - 1 / pieces, np.ones(len(work)) if by_width else work
    while len(cuts := _cuts(sweep.depth, words, sizes, np.linspace(1 - given, 1, pieces)[:-1])) > 1:
        members = [np.flatnonzero(_passes(words, cut)) for cut in cuts]
        layers = [_layer_of(sweep.moves(inside[states])) for states in members[1:]]
        size = sum(len(layer.coded) for layer in layers)
        if size > MOST_LAYER_BYTES and given > 0.01:
            given *= 0.9 * MOST_LAYER_BYTES / size
            continue
        sweep.keep(inside[members[0]])
        costs = np.array([work[states].sum() for states in members]) ** (_WIDE_POWER if by_width else 1)
        return list(zip(cuts, (costs / costs.sum()).tolist(), [None, *layers], strict=True))
    return []


def _cuts(depth: int, words: Array, work: Array, below: Array) -> list[Cut]:
    """Ranges that tile the keys, none of them empty, with about these shares of the work below their limits."""
    stride = len(work) // _KEYS_SAMPLED + 1
    words, work = words[::stride], work[::stride]
    order = np.lexsort(words.T)
    firsts = 1 + np.flatnonzero(np.diff(words[order], axis=0).any(axis=1))
    if not len(firsts):
        return []
    nearest = np.searchsorted(work[order].cumsum()[firsts - 1], below * work.sum()).clip(max=len(firsts) - 1)
    limits = [low + (high << 64) for low, high in words[order[firsts[np.unique(nearest)]]].tolist()]
    return [Cut(depth, *ends) for ends in pairwise([0, *limits, KEY_END])]


def _layer_of(moves: Array) -> Layer:
    """Codes the states' moves as the kernel's `follow` reads them."""
    states, depth = moves.shape
    padded = np.zeros((states, -(-depth // 8) * 8), np.uint8)
    padded[:, :depth] = moves
    moves = moves[np.lexsort(padded.view(">u8").astype(np.uint64).T[::-1])]
    shared = np.zeros((states, 1), np.uint8)
    shared[1:, 0] = (moves[1:] != moves[:-1]).argmax(axis=1)
    coded = np.hstack([shared, moves])[np.hstack([np.ones((states, 1), bool), np.arange(depth) >= shared])]
    return Layer(depth=depth, states=states, coded=base64.b64encode(zlib.compress(coded.tobytes(), 2)).decode())


def decoded(layer: Layer) -> Array:
    most = layer.states * (layer.depth + 1)
    inflater = zlib.decompressobj()
    coded = inflater.decompress(base64.b64decode(layer.coded), most + 1)
    if not inflater.eof:
        raise ValueError("the states that were handed over are cut short, or too many")
    return np.frombuffer(coded, np.uint8)
