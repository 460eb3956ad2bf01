"""Games that are given as Python objects: rows of numbers, a list of cells, a NumPy array or a DataFrame."""

import json
import operator
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from gridhunt_puzzles.errors import InputError


def array_text(rows: Iterable[Any]) -> str:
    """As JSON, with every digit kept."""
    try:
        return json.dumps([[_cell(value) for value in row] for row in _of_frame(rows)])
    except TypeError:
        raise InputError("a game is text, a path, rows of whole numbers, or a list of (row, column)") from None


def _of_frame(frame: Any) -> Any:
    if not hasattr(frame, "itertuples"):
        return frame.iter_rows() if hasattr(frame, "iter_rows") else frame  # as Polars has it
    # read_csv takes a grid's first row for its heading, and the other rows may well be a legal game.
    for labels, advice in ((frame.columns, "header=None"), (frame.index, "index_col=False")):
        numbers = [str(label) for label in labels if str(label)[:1].isdigit()]
        if numbers != list(map(str, range(len(numbers)))) and list(labels) != list(range(1, len(labels) + 1)):
            raise InputError(f"the DataFrame's labels may be cells: read it with {advice}, or pass its .to_numpy()")
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False)


def _cell(value: Any) -> int | str | None:
    """An array holds floats if it has a NaN for an empty cell. Past 2^53 they may have been rounded."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Real) and not isinstance(value, Integral):
        if value != value:
            return None
        if abs(float(value)) < 2**53 and not value % 1:
            return int(float(value))
    return operator.index(value)
