"""Says where a plug-in's code went wrong."""

import importlib
import traceback
from pathlib import Path

_OURS = (Path(__file__).parents[1], Path(importlib.__file__).parent)


def described(error: BaseException) -> str:
    """One line, which ends with the last place in the plug-in's code that the error passed."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    outside = [frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, _OURS))]
    place = f" ({Path(outside[-1].filename).name}, line {outside[-1].lineno})" if outside else ""
    hint = ": what __init__ sets cannot change, so set it in start()" * (
        "'tuple' object does not support" in str(error)
    )
    return " ".join(f"{type(error).__name__}: {error}{hint}".split())[:300] + place
