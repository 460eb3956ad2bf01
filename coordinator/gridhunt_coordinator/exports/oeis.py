"""A sequence in the OEIS's internal format: the edit to its entry if it has one, and otherwise a new entry."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import accumulate, groupby, takewhile

from gridhunt_coordinator.exports.sequences import UNNUMBERED, Sequence, facts
from gridhunt_coordinator.exports.tables import ARRAY, ParameterTable, Sides, Table, relation, stated_neighbours
from gridhunt_coordinator.results.provenance import version
from gridhunt_coordinator.schemas.views import submitted_by
from gridhunt_puzzles.boards import NEIGHBOURS
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.drawing import grid_text
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.moves import cell_of

Line = tuple[str, str]  # a field's letter, and its text

MIN_TERMS = 4  # that the OEIS asks of an entry

_WIDTH = 69  # of data and grids, so that a line with its tag and number has 80 characters
_DATA_LENGTH = 260  # of all the terms, with a comma and a space after each
_MAX_BOUNDS, _MAX_BOUND_DIGITS = 7, 80
_EXAMPLES, _EXAMPLE_CELLS = 3, range(4, 145)
_CORNER = 8  # the rows and columns of an array that its example may show
_BOARDS = {
    "": "{} grid",
    "torus": "{} toroidal grid",
    "cylinder": "{} grid whose left and right edges are joined",
    "hex": "hexagon of hexagonal cells with side {}",
    "tri": "triangle of triangular cells with side {}",
}


class NothingNew(NotFound):
    """The OEIS's entry has all that is known here."""


def as_oeis(sequence: Sequence, by: str | None = None) -> str:
    if not sequence.table.known:
        raise sequence.nothing_proved()
    number, author = sequence.number, (submitted_by(by).finder or "").strip("_ ")
    lines = (_new_entry if number == UNNUMBERED else _edit)(sequence, author)
    return "".join(f"%{tag} {number} {text}".rstrip() + "\n" for tag, text in [("I", ""), *lines])


def _edit(sequence: Sequence, author: str) -> Iterator[Line]:
    """Only the fields that change. The data replaces the entry's, and the other lines are added to it."""
    table, number, terms = sequence.table, sequence.number, list(sequence.terms.values())
    existing = facts(table.rules).entries.get(number, [])
    for n, (ours, theirs) in enumerate(zip(terms, existing, strict=False), 1):
        if ours != theirs:
            raise NotFound(f"{number} has a({n}) = {theirs}, but {ours} is proved here: audit that proof")
    proved = list(sequence.terms)[len(existing) :]
    if behind := [sides for sides in proved if _lead(table, sides) == -1]:
        raise NotFound(f"a better value than {_claim(table, behind[0])} is published: audit that proof")
    # Of a plug-in's entry only the published values are known. Data that adds nothing to them might cut it short.
    new = list(takewhile(lambda sides: existing or _lead(table, sides) != 0, proved[::-1]))[::-1]
    later = [sides for sides in table.known if sides >= sequence.missing and sides[0] > len(existing)]
    later = [sides for sides in later if table.known[sides].bound is not None or _lead(table, sides) in (None, 1)]
    records = [sides for sides in proved + later if _lead(table, sides) == 1]
    beats = "exceeds the earlier lower" if table.rules.maximise else "is below the earlier upper"
    earlier = {sides: published.score for sides in records if (published := table.known[sides].published)}
    gains = (f"{_claim(table, sides)} {beats} bound {score}." for sides, score in earlier.items())
    comments = [*_evidence(sequence, proved), *gains, *_bounds(table, later)]
    if not comments:
        raise NothingNew(f"nothing here is new to {number}: {sequence.how_to_extend()}")
    yield from _data(terms if new else [])
    yield from _signed("C", comments, author)
    yield from _bfile_link(sequence, author) if new else ()
    yield from _signed("e", [line for sides in sorted({*new, *records}) for line in _example(table, sides)], author)
    if in_data := new[: max(0, _data_count(terms) - len(terms) + len(new))]:
        yield "E", f"{_span(in_data)} from {_signature(author)}"


def _lead(table: Table, sides: Sides) -> int | None:
    """1 if the record beats the published value, 0 if it equals it, and -1 if it is worse."""
    if not (result := table.known.get(sides)) or not result.published:
        return None
    ours, theirs = from_text(str(result.score)), from_text(result.published.score)
    return result.problem.better(ours, theirs) - result.problem.better(theirs, ours)


def _new_entry(sequence: Sequence, author: str) -> Iterator[Line]:
    table, terms = sequence.table, list(sequence.terms.values())
    definition = facts(table.rules).puzzles.get(table.rules.name)
    origin = facts(table.rules).origins[definition.origin] if definition else None
    yield from _data(terms)
    yield "N", _name(table)
    playable = [sides for sides in sequence.terms if sides in table.known]
    beyond = [sides for sides in table.known if sides >= sequence.missing and not (table.is_array and terms)]
    comments = [
        origin and origin.credit,
        table.rules.how_to_play.replace("eighbour", "eighbor"),  # the OEIS spells as Americans do
        *(f"{_term(sides)} = {term} by convention." for sides, term in sequence.terms.items() if sides not in playable),
        *_evidence(sequence, playable),
        *_bounds(table, beyond),
    ]
    yield from (("C", comment) for comment in comments if comment)
    yield from _bfile_link(sequence, author)
    if origin and origin.link:
        yield "H", origin.link
    yield from (("F", formula) for formula in _formulas(table))
    yield from (("e", line) for line in (_corner(sequence) if table.is_array else []))
    shown = [sides for sides in playable if table.problem(sides).board.size in _EXAMPLE_CELLS and min(sides) > 1]
    yield from (("e", line) for sides in shown[: 1 if table.is_array else _EXAMPLES] for line in _example(table, sides))
    if origin and origin.related:
        diagonal = table.rules.sequence if table.pattern == ARRAY and table.has_usual_neighbours else None
        yield "Y", f"Cf. {', '.join(each + ' (main diagonal)' * (each == diagonal) for each in origin.related)}."
    keywords = ["sign" if any(term.startswith("-") for term in terms) else "nonn"]
    keywords += ["tabl"] * table.is_array + ["more"] * (_data_count(terms) == len(terms))
    yield "K", ",".join(keywords)
    first_above_one = next((place for place, term in enumerate(terms, 1) if term.lstrip("-") not in ("0", "1")), 1)
    yield "O", f"{sequence.offset},{first_above_one}"
    yield "A", _signature(author)


def _name(table: Table) -> str:
    kind, _, sides = table.pattern.replace(ARRAY, "nxk").rpartition(":")
    board = _BOARDS[kind].format(sides.replace("x", " X "))
    board = f"{'an' if re.match('n|8|1[18] ', board) else 'a'} {board}"
    if isinstance(table, ParameterTable):
        board = "any board, with the parameter n,"
    elif table.rules.parameter is not None:
        board += f", with the parameter {table.rules.parameter},"
    if definition := facts(table.rules).puzzles.get(table.rules.name):
        what = definition.name.format(board=board)
    else:
        what = f'{table.rules.score_name} on {board} in the puzzle "{table.rules.summary}"'
    if neighbours := stated_neighbours(table.sample):
        what += f"; neighbors are {NEIGHBOURS[neighbours].meaning}"
    return f"{'Array read by descending antidiagonals: T(n,k)' if table.is_array else 'a(n)'} is the {what}."


def _evidence(sequence: Sequence, proved: list[Sides]) -> Iterator[str]:
    """What these terms rest on."""
    program, known = f"the program gridhunt, version {version()}", sequence.table.known
    if proved:
        yield f"{_subject(sequence, proved)} proved optimal by exhaustive search with {program}."
    confirmed = [sides for sides in proved if (checked := known[sides].checked) and checked.level == "confirmed"]
    if confirmed:
        yield f"{_subject(sequence, confirmed)} confirmed by an independent checker, which shares no code with it."
    if others := [sides for sides in proved if sides not in confirmed]:
        yield f"{_subject(sequence, others)} not checked independently."


def _formulas(table: Table) -> Iterator[str]:
    """A conjecture is left out once a record contradicts it."""
    if table.is_array and table.known.get((1, 2)) and table.known[1, 2] is table.known.get((2, 1)):
        yield "T(n,k) = T(k,n)."
    for conjecture in facts(table.rules).conjectures:
        about = (table.rules.name, table.pattern, table.sample.board.neighbours)
        if (conjecture.puzzle, conjecture.pattern, conjecture.neighbours) != about:
            continue
        covered = {n: result for (n,), result in table.known.items() if n >= conjecture.first}
        sign = 1 if table.rules.maximise else -1
        excess = {n: sign * (from_text(str(result.score)) - conjecture.value(n)) for n, result in covered.items()}
        if all(excess[n] == 0 if result.is_proved else excess[n] <= 0 for n, result in covered.items()):
            yield f"Conjecture: {conjecture}."


def _data_lines(terms: list[str]) -> list[list[str]]:
    """As many terms as the three lines of data hold. A term is never broken."""
    lines: list[list[str]] = [[]]
    for term, length in zip(terms, accumulate(len(term) + 2 for term in terms), strict=True):
        if length > _DATA_LENGTH and lines[0]:
            break
        if lines[-1] and len(",".join([*lines[-1], term])) >= _WIDTH:
            lines.append([])
        lines[-1].append(term)
    return lines[:3]


def _data_count(terms: list[str]) -> int:
    return sum(map(len, _data_lines(terms)))


def _data(terms: list[str]) -> Iterable[Line]:
    return zip("STU", ",\n".join(map(",".join, _data_lines(terms))).split(), strict=False)


def _bfile_link(sequence: Sequence, author: str) -> Iterator[Line]:
    """Only if there are more terms than the data holds."""
    if _data_count(list(sequence.terms.values())) < len(sequence.terms):
        indices = f"{sequence.offset}..{sequence.offset + len(sequence.terms) - 1}"
        link = f'<a href="/{sequence.number}/b{sequence.number[1:]}.txt">Table of n, a(n) for n = {indices}</a>'
        yield "H", f"{author}, {link}" if author else link


def _signature(author: str) -> str:
    """The OEIS's form turns the tildes into its user's name and the date. `ctime` is English in any locale."""
    today = datetime.now(UTC)
    return f"_{author}_, {today.ctime()[4:7]} {today:%d %Y}" if author else "~~~~"


def _signed(tag: str, lines: list[str], author: str) -> list[Line]:
    if len(lines) > 1:
        return [(tag, line) for line in (f"From {_signature(author)}: (Start)", *lines, "(End)")]
    return [(tag, f"{line} - {_signature(author)}") for line in lines]


def _term(sides: Sides) -> str:
    return f"{'aT'[len(sides) - 1]}({','.join(map(str, sides))})"


def _span(places: list[Sides]) -> str:
    return "-".join(map(_term, dict.fromkeys((places[0], places[-1]))))


def _subject(sequence: Sequence, places: list[Sides]) -> str:
    """Such as "a(2)-a(5), a(7) were"."""
    runs = (list(run) for is_named, run in groupby(sequence.terms, places.__contains__) if is_named)
    return f"{', '.join(map(_span, runs))} {'was' if len(places) == 1 else 'were'}"


def _claim(table: Table, sides: Sides) -> str:
    return f"{_term(sides)} {relation(table.known[sides])} {table.known[sides].score}"


def _bounds(table: Table, places: list[Sides]) -> Iterator[str]:
    shown = list(takewhile(lambda sides: len(str(table.known[sides].score)) <= _MAX_BOUND_DIGITS, places[:_MAX_BOUNDS]))
    if shown:
        yield f"Bounds from gridhunt, version {version()}:"
    for sides in shown:
        result = table.known[sides]
        low, high = (result.score, result.bound) if table.rules.maximise else (result.bound, result.score)
        has_gap = result.bound and not result.is_proved
        yield f"{low} <= {_term(sides)} <= {high}." if has_gap else f"{_claim(table, sides)}."


def _example(table: Table, sides: Sides) -> Iterator[str]:
    """The grid or, if that is too wide, the order in which it is filled."""
    if (game := table.game(sides)) is None:
        return
    board, text = game.problem.board, table.rules.value_text
    moves = {cell_of(move): str(number) for number, move in enumerate(game.order, 1)}
    values = [None if value is None else text(value) for value in game.values]
    orders = [moves.get(cell) for cell in range(board.size)]
    forms = [(":", values), (", by filling the cells in this order:", orders)]
    for words, texts in forms[:1] if table.rules.chooses_values else forms:
        lines = [_claim(table, sides) + words, *(f"  {row}" for row in grid_text(board, texts).split("\n"))]
        if max(map(len, lines)) <= _WIDTH:
            yield from lines
            return


def _corner(sequence: Sequence) -> list[str]:
    """The largest square of proved values at the array's corner that fits the page."""
    values = sequence.terms | sequence.table.proved
    for size in range(_CORNER, 1, -1):
        sides = range(sequence.offset, sequence.offset + size)
        if all((m, n) in values for m in sides for n in sides):
            heading = ["n\\k |", *(f"{m} |" for m in sides)]
            columns = [heading, *([str(n), *(values[m, n] for m in sides)] for n in sides)]
            padded = [[text.rjust(max(map(len, column))) for text in column] for column in columns]
            if len((rows := [f"  {' '.join(row)} ..." for row in zip(*padded, strict=True)])[0]) <= _WIDTH:
                return ["The array begins:", *rows]
    return []
