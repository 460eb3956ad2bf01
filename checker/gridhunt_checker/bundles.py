"""Reads a bundle, and checks that its files agree: the statements and a sequence's text with the claims."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from gridhunt_checker.claims import Claim, Replay, Task
from gridhunt_checker.errors import Refuted, Unusable, reading_fields, require
from gridhunt_checker.families import FAMILIES, statement, tasks_for

CONVENTION = ("sums-two-seeds", "1")  # its term for a board of one cell, on which it cannot be played
RELATION = re.compile(r"(?:(-?[0-9]+) <= )?\b([aT]\([0-9,]+\)) ([<>]?=) (-?[0-9]+)")


class Entry(NamedTuple):
    claim: Claim
    statement: str
    tasks: list[Task]


@reading_fields()
def read_bundle(folder: Path, own_rules: Replay | None) -> tuple[list[Entry], list[str]]:
    """Its claims, smallest board first, and what to say of them as a whole. Only their tasks are left to check."""
    places = {file.parent for name in ("claim.json", "statement.txt") for file in folder.rglob(name)}
    entries = [_entry(place, own_rules) for place in sorted(places or [folder])]
    is_sequence = _bfiles(folder) or (folder / "oeis.txt").exists()
    notes = _Sequence(folder, [entry.claim for entry in entries]).check() if is_sequence else ()
    return sorted(entries, key=lambda entry: entry.claim.board.size), list(notes)


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise Unusable(f"{file} is not JSON: {error}") from None


def _bfiles(folder: Path) -> list[Path]:
    return sorted(folder.glob("b[0-9]*.txt"))


def _entry(folder: Path, own_rules: Replay | None) -> Entry:
    claim = Claim.read(_json(folder / "claim.json"))
    certificate = _json(folder / "certificate.json") if claim.bound else {}
    try:
        tasks, words = tasks_for(claim, certificate) if claim.bound else [], statement(claim, own_rules)
        stated = _text(folder / "statement.txt")
        require(stated.split() == words.split(), "statement.txt does not say what claim.json does")
        require(certificate.get("bound", claim.bound) == claim.bound, "the certificate is for another bound")
    except Refuted as error:
        raise Refuted(f"{error} ({claim.puzzle:.60} {claim.board_name:.60})") from None
    return Entry(claim, words, tasks)


class _Sequence:
    """sequence.json names a term's puzzle and board, with {m} and {n} for the term's place. No board means any."""

    def __init__(self, folder: Path, claims: list[Claim]) -> None:
        self.folder, fields = folder, _json(folder / "sequence.json")
        self.puzzle, self.board, self.neighbours = fields["puzzle"], fields["board"], fields["neighbours"]
        require(self.board or self.puzzle.endswith(":{n}"), "sequence.json names no board")
        self.claims = {(each.puzzle, self.board and each.board_name, each.neighbours): each for each in claims}

    def check(self) -> Iterator[str]:
        entry, terms = "".join(map(_text, self.folder.glob("oeis.txt"))), []
        for file in _bfiles(self.folder):
            lines = [line.split() for line in _text(file).splitlines() if line.strip()]
            first, terms = int(lines[0][0]), [term for _, term in lines]
            for at, (index, term), name in zip(count(first), lines, self._names(first), strict=False):
                require(int(index) == at and self._follows(name, "=", term), f"{file.name} has an unfounded {name}")
        data = ",".join(re.findall(r"(?m)^%[STU] \S+ (.*?),?\s*$", entry)).replace(",", " ").split()
        require(data == terms[: len(data)], "the data in oeis.txt is not the start of the b-file")
        for low, name, sign, value in RELATION.findall(entry):
            require(self._follows(name, sign, value, low), f"what oeis.txt says of {name} is unfounded")
        about = re.sub("[{}]", "", f"{self.puzzle} on {self.board or 'any board'}")
        yield f"The sequence is of {about}{f', with {self.neighbours} neighbours' * bool(self.neighbours)}."
        yield f"The {len(terms)} terms of the b-file, and the data and bounds in oeis.txt, agree with these claims."
        if self.puzzle not in FAMILIES:
            yield "Only the games were checked. That no game beats a term or a bound rests on gridhunt alone."

    def _names(self, first: int) -> Iterator[str]:
        """In a b-file's order. An array goes by antidiagonals."""
        if "{m}" not in self.board:
            return (f"a({n})" for n in count(first))
        return (f"T({m},{total - m})" for total in count(2 * first) for m in range(first, total - first + 1))

    def _follows(self, name: str, sign: str, value: str, least: str = "") -> bool:
        """Whether the claims show a relation such as a(7) >= value, or least <= a(7) <= value."""
        sides = re.findall("[0-9]+", name)
        puzzle, board = (text.replace("{m}", sides[0]).replace("{n}", sides[-1]) for text in (self.puzzle, self.board))
        claim = self.claims.get((puzzle, board, self.neighbours))
        if claim is None:
            return (puzzle, value) == CONVENTION and not least and board in ("1x1", "hex:1", "tri:1")
        if puzzle not in FAMILIES:  # nothing is known here of a plug-in's bounds, nor which way its scores are better
            return claim.score in (value, least)
        low, high = (claim.score, claim.bound)[:: -1 if FAMILIES[puzzle].minimises else 1]
        return (sign == "<=" or value == low) and (sign == ">=" or value == high) and least in ("", low)
