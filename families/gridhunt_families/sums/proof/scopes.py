"""The scope of an exact job: the games that pass a list of cuts."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, Field, model_serializer, model_validator

from gridhunt_families.sums.proof.terms import require

KEY_END = 2**128


@dataclass(frozen=True, order=True)
class Cut:
    """The games whose key, after `depth` moves, is at least `low` and below `high`.

    A key is the greatest symmetric image of the filled cells, as a mask. At depth 0 it is the game's length instead.
    """

    depth: int
    low: int
    high: int


class Layer(BaseModel, frozen=True):
    """The live states that a job hands over with a scope. They save repeating its search, and no manifest has them."""

    depth: int = Field(ge=1)
    states: int = Field(ge=1)
    coded: str  # their moves, compressed, in base 64


class Scope(BaseModel, frozen=True, extra="forbid"):
    """It is stored as the text of its cuts, unless it has a layer to start from."""

    cuts: tuple[Cut, ...] = ()
    layer: Layer | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, stored: object) -> object:
        fields = {"cuts": stored} if isinstance(stored, str) else stored
        if not isinstance(fields, dict) or not isinstance(text := fields.get("cuts"), str):
            return fields
        found = [re.fullmatch("([0-9]{1,3}):([0-9a-f]{1,32})-([0-9a-f]{0,32})", word) for word in text.split()]
        require(all(found), "a job's scope cannot be read")
        cuts = [Cut(int(cut[1]), int(cut[2], 16), int(cut[3], 16) if cut[3] else KEY_END) for cut in found if cut]
        return fields | {"cuts": cuts}

    @model_serializer
    def _as_stored(self) -> object:
        text = " ".join(f"{c.depth}:{c.low:x}-{'' if c.high == KEY_END else f'{c.high:x}'}" for c in self.cuts)
        return {"cuts": text, "layer": self.layer} if self.layer else text
