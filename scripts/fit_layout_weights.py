"""Fits the weights of the layout search by least squares, to good layouts, and rewrites their file.

The layouts are found with the present weights, so a second run mends the errors that the first lets the scan exploit.
`scripts.fit_layout_forecast` should follow.
"""

import json
import math
from collections.abc import Iterator, Sequence

import numpy as np

from gridhunt_kernels.jit import Array
from gridhunt_kernels.sums.layout import weights
from gridhunt_kernels.sums.layout.layouts import UNKNOWN, along, game_of
from gridhunt_kernels.sums.layout.solver import Refiller
from gridhunt_kernels.sums.layout.weights import shipped_forecast

SAMPLES = 2000
RIDGE = {1: 1e-4, 3: 0.01, 5: 0.1}  # by a run's length, so that the longer runs only correct the shorter


def samples(count: int) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    refillers = [
        Refiller(weights.shipped_weights(), shipped_forecast(), one_seed, rng) for one_seed in (True, False, False)
    ]
    for index in range(count):
        is_large = index % 4 == 0
        shape = rng.integers(11, 24, 2) if is_large else (rng.integers(5, 15), rng.integers(5, 9))
        noise = rng.uniform(0, 0.01) if is_large else rng.uniform(0.005, 0.025)
        blank = np.full(shape, UNKNOWN, np.uint8)
        if (layout := refillers[index % 3].refill(blank, blank == UNKNOWN, 800, noise)) is not None:
            yield layout


def runs(layout: Array) -> list[str]:
    walk = tuple(item for *_, piece, direction in along(layout) for item in (direction, piece))[1:]
    return [weights.name(walk[at : at + length]) for length in RIDGE for at in range(0, len(walk) - length + 1, 2)]


def fit(layouts: Sequence[Array]) -> dict[str, float]:
    named = [runs(layout) for layout in layouts]
    names = sorted({name for each in named for name in each})
    counts = np.array([np.bincount(np.searchsorted(names, each), minlength=len(names)) for each in named], float)
    scores = np.array([math.log(score) - weights.GROWTH * len(order) for order, score in map(game_of, layouts)])
    ridge = np.diag([RIDGE[len(name.split())] for name in names])
    fitted = np.linalg.solve(counts.T @ counts + ridge, counts.T @ scores)
    print(f"{len(names)} weights from {len(layouts)} layouts; typical error {np.std(counts @ fitted - scores):.2%}")
    return dict(zip(names, fitted.round(4).tolist(), strict=True))


if __name__ == "__main__":
    weights.WEIGHTS_FILE.write_text(json.dumps(fit(list(samples(SAMPLES)))) + "\n")
