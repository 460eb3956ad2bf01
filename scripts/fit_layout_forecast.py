"""Fits the layout scan's forecast, and rewrites its file. It takes about 3 minutes.

A wide scan solves many refills. Then a narrow one tries them again and again, and each term is raised if the wide
scan's answers use it more than the narrow scan's states do, and otherwise lowered. The first round has no forecast.
"""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from gridhunt_kernels.jit import Array, inline, kernel
from gridhunt_kernels.sums.layout import weights
from gridhunt_kernels.sums.layout.layouts import UNKNOWN, image
from gridhunt_kernels.sums.layout.scan import Choices
from gridhunt_kernels.sums.layout.solver import Refiller
from gridhunt_kernels.sums.layout.weights import EDGE, ROW_START, SHAPE, context_after, depth_of, shipped_weights

ROUNDS = ((300, 11), (900, 20))  # the refills, and the widest band
WIDE, NARROW, PASSES = 3000, 300, 10
STEP, DECAY = 0.018, 0.85  # without the decay, the terms grow until they drown the score
PRIOR = 60  # added to both counts, so that rare terms stay near 0
_STATES_COUNTED = 24  # of a layer

Example = tuple[Choices, Array]  # and the wide scan's answer


def tabulate(terms: Array) -> Array:
    table: Array = np.clip(np.rint(terms / weights.UNIT) + weights.NEUTRAL, 0, 255).astype(np.uint8)
    return table


def examples(refiller: Refiller, count: int, widest: int, rng: np.random.Generator) -> Iterator[Example]:
    """Blank boards, and then bands of them, each refilled in the answer to the last."""
    while count > 0:
        layout = np.full((rng.integers(10, 24), rng.integers(8, widest + 5)), UNKNOWN, np.uint8)
        free = layout == UNKNOWN
        for _ in range(12):
            choices = refiller.choices(layout, free, 0.003 * rng.exponential(), 0.005 * rng.random())
            if (found := refiller.scan(choices, WIDE)) is not None:
                layout, count = found[:-1, :-1], count - 1
                yield choices, found.ravel()
            elif free.all():
                break
            layout, band = image(layout, int(rng.integers(8))), rng.integers(7, widest + 1)
            first, free = rng.integers(-2, max(layout.shape[1] - band, 0) + 3), np.zeros(layout.shape, np.bool_)
            free[rng.integers(4) * (rng.random() < 0.3) :, max(first, 0) : first + band] = True


@inline
def _term(place: int, places: int, columns: int, context: int, piece: int) -> tuple[int, int]:
    """Its index in the table, and the next context."""
    piece = EDGE if (place + 1) % columns == 0 else piece
    return (depth_of(place, places, columns) * SHAPE[1] + context) * SHAPE[2] + piece, context_after(context, piece)


@kernel
def _count(history: Array, answer: Array, columns: int, in_states: Array, in_answer: Array) -> None:
    """Adds up the terms of the frontiers in each crowded layer: its states' on average, and the answer's."""
    places, term, context = len(answer), np.zeros(len(history), np.int64), np.full(len(history), ROW_START)
    parents, place, sizes = (history >> 6).astype(np.int64), np.full(len(history), -1), np.zeros(len(answer), np.int64)
    for state in range(1, len(history)):
        place[state], piece = place[parents[state]] + 1, int(np.int64(history[state] & 63))
        term[state], context[state] = _term(place[state], places, columns, context[parents[state]], piece)
        sizes[place[state]] += 1
    crowded = sizes >= NARROW // 2
    for state in range(1, len(history)):
        stride, earlier = max(1, sizes[place[state]] // _STATES_COUNTED), state
        for _ in range(min(columns, place[state] + 1) if crowded[place[state]] and state % stride == 0 else 0):
            in_states[term[earlier]] += stride / sizes[place[state]]
            earlier = parents[earlier]
    latest = ROW_START
    for at in range(places):
        index, latest = _term(at, places, columns, latest, int(np.int64(answer[at])))
        in_answer[index] += crowded[at : at + columns].sum()


def fit(refiller: Refiller, solved: Sequence[Example], terms: Array, passes: int) -> Array:
    for _ in range(passes):
        table, (in_states, in_answers) = tabulate(terms), np.zeros((2, terms.size))
        for choices, answer in solved:
            before = refiller.states
            refiller.scan(choices._replace(forecast=table), NARROW)
            _count(
                refiller.frontiers.history[: refiller.states - before], answer, choices.columns, in_states, in_answers
            )
        terms = DECAY * terms + STEP * np.log((in_answers + PRIOR) / (in_states + PRIOR)).reshape(SHAPE)
    return terms


def main() -> None:
    rng, terms = np.random.default_rng(0), np.zeros(SHAPE)
    for count, widest in ROUNDS:
        refiller = Refiller(shipped_weights(), tabulate(terms), False, rng)
        terms = fit(refiller, list(examples(refiller, count, widest, rng)), terms, PASSES)
    table = tabulate(terms).ravel()
    indices = np.flatnonzero(abs(table.astype(int) - weights.NEUTRAL) > 1)
    weights.FORECAST_FILE.write_text(
        json.dumps([indices.tolist(), table[indices].tolist()], separators=(",", ":")) + "\n"
    )
    print(f"{len(indices)} terms")


if __name__ == "__main__":
    main()
