"""Reads a bundle, and checks that its files agree: the statements and a sequence's text with the claims."""

import json
import re
from collections.abc import Iterator
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

from gridhunt_checker.claims import Claim, Replay, Task
from gridhunt_checker.errors import Refuted, Unusable, reading_fields, require
from gridhunt_checker.families import FAMILIES, statement, tasks_for

BFILES = "b[0-9]*.txt"
CONVENTION = ("sums-two-seeds", "1")  # its term for a board of one cell, on which it cannot be played
RELATION = re.compile(r"(?:(-?[0-9]+) <= )?\b([aT]\([0-9,]+\)) ([<>]?=) (-?[0-9]+)")

Entry = tuple[Claim, str, list[Task]]  # with its statement, and what is left to check


@reading_fields()
def read_bundle(folder: Path, own_rules: Replay | None) -> tuple[list[Entry], list[str]]:
    """Its claims, smallest board first, and what to say of them as a whole. Only their tasks are left to check."""
    places = {file.parent for name in ("claim.json", "statement.txt") for file in folder.rglob(name)}
    entries = [_entry(place, own_rules) for place in sorted(places or [folder])]
    is_sequence = any(folder.glob(BFILES)) or (folder / "oeis.txt").exists()
    notes = _check_sequence(folder, [claim for claim, _, _ in entries]) if is_sequence else ()
    return sorted(entries, key=lambda entry: entry[0].board.size), list(notes)


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise Unusable(f"{file} is not JSON: {error}") from None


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
    return claim, words, tasks


def _check_sequence(folder: Path, claims: list[Claim]) -> Iterator[str]:
    """sequence.json names a term's puzzle and board, with {m} and {n} for the term's place. No board means any."""
    puzzles, boards, neighbours = itemgetter("puzzle", "board", "neighbours")(_json(folder / "sequence.json"))
    require(boards or puzzles.endswith(":{n}"), "sequence.json names no board")
    known = {(each.puzzle, boards and each.board_name, each.neighbours): each for each in claims}

    def follows(name: str, sign: str, value: str, least: str = "") -> bool:
        """Whether the claims show a relation such as a(7) >= value, or least <= a(7) <= value."""
        sides = re.findall("[0-9]+", name)
        puzzle, board = (text.replace("{m}", sides[0]).replace("{n}", sides[-1]) for text in (puzzles, boards))
        if (claim := known.get((puzzle, board, neighbours))) is None:
            return (puzzle, value) == CONVENTION and not least and board in ("1x1", "hex:1", "tri:1")
        if puzzle not in FAMILIES:  # nothing is known here of a plug-in's bounds, nor which way its scores are better
            return claim.score in (value, least)
        low, high = (claim.score, claim.bound)[:: -1 if FAMILIES[puzzle].minimises else 1]
        return (sign == "<=" or value == low) and (sign == ">=" or value == high) and least in ("", low)

    entry, terms = "".join(map(_text, folder.glob("oeis.txt"))), []
    for file in sorted(folder.glob(BFILES)):
        lines = [line.split() for line in _text(file).splitlines() if line.strip()]
        first, terms = int(lines[0][0]), [term for _, term in lines]
        antidiagonals = (f"T({m},{total - m})" for total in count(2 * first) for m in range(first, total - first + 1))
        names = antidiagonals if "{m}" in boards else (f"a({n})" for n in count(first))
        for at, (index, term), name in zip(count(first), lines, names, strict=False):
            require(int(index) == at and follows(name, "=", term), f"{file.name} has an unfounded {name}")
    data = ",".join(re.findall(r"(?m)^%[STU] \S+ (.*?),?\s*$", entry)).replace(",", " ").split()
    require(data == terms[: len(data)], "the data in oeis.txt is not the start of the b-file")
    for low, name, sign, value in RELATION.findall(entry):
        require(follows(name, sign, value, low), f"what oeis.txt says of {name} is unfounded")
    about = re.sub("[{}]", "", f"{puzzles} on {boards or 'any board'}")
    yield f"The sequence is of {about}{f', with {neighbours} neighbours' * bool(neighbours)}."
    yield f"The {len(terms)} terms of the b-file, and the data and bounds in oeis.txt, agree with these claims."
    if puzzles not in FAMILIES:
        yield "Only the games were checked. That no game beats a term or a bound rests on gridhunt alone."
