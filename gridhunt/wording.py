"""Results and searches in words."""

from gridhunt_coordinator.results import words
from gridhunt_coordinator.results.words import duration, short
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_puzzles.drawing import game_text
from gridhunt_puzzles.errors import printable
from gridhunt_puzzles.referee import RULES

HEADINGS = ("id", "kind", "problem", "state", "time", "best", "record")  # of a table of searches


def result_text(result: Result) -> str:
    """The grid between its title and its standing. It reads back as the same game."""
    drawn = ["", game_text(game).rstrip("\n"), ""] if (game := result.game) else []
    return "\n".join([f"puzzle: {result.puzzle}", *drawn, *standing(result)])


def optima(result: Result) -> list[str]:
    count, problem = result.details.get("optima_count"), result.problem
    if not count:
        return []
    games = [problem.replay(problem.board.order_of(each["order"])) for each in result.details["optima"]]
    grids = [game_text(game).rstrip("\n") for game in games]
    cut_short = f", of which the first {len(grids):,} are listed" * (len(grids) < count)
    return [f"\n{text}" for text in (*grids, f"best games, up to symmetry: {count:,}{cut_short}")]


def standing(result: Result) -> list[str]:
    rules = result.problem.rules
    lacking = "status: no game yet" if rules.has_records else "status: not solved"
    lines = [lacking if result.score is None else f"score: {result.score}"]
    if result.is_proved:
        how = "optimal, by a finished exact search" if rules.has_records else "the value under best play"
        lines.append(f"status: {how}")
    elif result.bound is not None and rules.has_records:
        lines.append(f"bound: {result.bound}, and no game scores {'above' if rules.maximise else 'below'} it")
        lines += [f"gap: {words.gap(result.gap)}"] if result.gap is not None else []
    lines += [f"bound from: the proof for {result.bound_from.problem}"] if result.bound_from else []
    lines += [f"checked: {result.checked.text}"] if result.checked else []
    if result.score is not None and result.published:
        verdict, margin = words.compare(result, result.published.score)
        theirs = "the published value that we found"
        compared = f"equals {theirs}" if verdict == "equal" else f"is {verdict} than {theirs}"
        by = f", {result.published.score}, by {margin}" * (verdict != "equal")
        lines += [f"published: this {compared}{by}", f"source: {result.published.source}"]
    if result.credit and result.credit.finder:
        lines.append(f"found by: {printable(result.credit.finder)}")
    return lines


def row(search: Search, digits: int) -> tuple[str, ...]:
    """Under `HEADINGS`. A score of more digits is shortened."""
    result = search.result
    found = short(result.score, digits) if result and result.score else "-"
    if search.kind == "estimate":
        found = f"{result.details['core_hours']:.3g} core-hours" if result and "core_hours" in result.details else "-"
    elif result and result.score and result.puzzle in RULES and not result.problem.rules.has_records:
        found = words.outcome(result)
    what = search.id, "open" if search.open else search.kind, subject(search)
    return *what, search.outcome, duration(search.seconds), found, against_record(search)


def subject(search: Search) -> str:
    """With an opening, it is not about the whole board."""
    if search.puzzle not in RULES:  # a coordinator may have a plug-in that is not loaded here
        return printable(f"{search.puzzle} {search.board}")
    return words.title(search).partition(" ")[2] if search.opening or search.position else str(search.problem)


def against_record(search: Search) -> str:
    """Whether it beat the record, for a table."""
    if search.open:
        return f"{search.records_set} set"
    if not search.beat_record:
        return f"equalled the {search.equalled}" if search.equalled else "-"
    return f"beat {short(search.previous_record)}" if search.previous_record else "first"


def progress(search: Search) -> str:
    """One line on how a search is going."""
    result, jobs = search.result, search.jobs
    parts = [duration(search.seconds), *[f"now on {subject(search)}"] * search.open]
    if search.state != "running":
        parts.append(search.outcome or search.state)
    elif search.compiling:
        parts.append("compiling or loading kernels (slow only the first time)")
    elif search.waiting_for:
        parts.append(f"waiting for {search.waiting_for}")
    if result and result.score is not None and search.kind != "audit":
        parts.append(f"{'new record' if search.beat_record else 'best'} {short(result.score)}")
        if (starts := result.details.get("starts_at_best")) is not None:  # which tells a user when to stop
            since = duration(max(0.0, result.seconds - result.seconds_to_best))
            parts[-1] += f" ({since} since it improved, reached by {words.counted(starts, 'independent start')})"
    if result and result.bound is not None and search.kind == "prove":
        parts.append(f"bound {short(result.bound)}")
    parts += words.pace(search)
    parts.append(f"jobs: {jobs.done} done, {jobs.running} running, {jobs.waiting} waiting")
    return ", ".join(parts) + (f", {jobs.failed} set aside" if jobs.failed else "")
