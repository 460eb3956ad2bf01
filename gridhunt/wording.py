"""Results and searches in words."""

from gridhunt_coordinator.results import words
from gridhunt_coordinator.results.words import duration
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_puzzles.errors import printable
from gridhunt_puzzles.referee import RULES, Game


def short(score: str | None, limit: int = 24) -> str:
    """For a table or a progress line. A result always shows every digit."""
    if score is None:
        return "-"
    return score if len(score) <= limit else f"{score[:12]}... ({len(score)} digits)"


def _drawn(game: Game) -> str:
    from gridhunt_puzzles.drawing import game_text

    return game_text(game).rstrip("\n")


def result_text(result: Result) -> str:
    """The grid between its title and its standing. It reads back as the same game."""
    drawn = ["", _drawn(game), ""] if (game := result.game) else []
    return "\n".join([f"puzzle: {result.puzzle}", *drawn, *standing(result)])


def optima(result: Result) -> list[str]:
    count, problem = result.details.get("optima_count"), result.problem
    if not count:
        return []
    grids = [_drawn(problem.replay(problem.board.order_of(each["order"]))) for each in result.details["optima"]]
    cut_short = f", of which the first {len(grids):,} are listed" * (len(grids) < count)
    return [f"\n{text}" for text in (*grids, f"best games, up to symmetry: {count:,}{cut_short}")]


def standing(result: Result) -> list[str]:
    if not result.problem.rules.has_records:
        if result.score is None:
            return ["status: not solved"]
        return [f"score: {result.score}", *["status: the value under best play"] * result.is_proved, *_evidence(result)]
    lines = ["status: no game yet"] if result.score is None else [f"score: {result.score}"]
    if result.is_proved:
        lines.append("status: optimal, by a finished exact search")
    elif result.bound is not None:
        side = "above" if result.problem.rules.maximise else "below"
        lines.append(f"bound: {result.bound}, and no game scores {side} it")
        lines += [f"gap: {words.gap(result.gap)}"] if result.gap is not None else []
    lines += _evidence(result)
    if result.score is not None and result.published:
        verdict, margin = words.compare(result, result.published.score)
        theirs = "the published value that we found"
        compared = f"equals {theirs}" if verdict == "equal" else f"is {verdict} than {theirs}"
        by = f", {result.published.score}, by {margin}" * (verdict != "equal")
        lines += [f"published: this {compared}{by}", f"source: {result.published.source}"]
    if result.credit and result.credit.finder:
        lines.append(f"found by: {printable(result.credit.finder)}")
    return lines


def _evidence(result: Result) -> list[str]:
    lines = [f"bound from: the proof for {result.bound_from.problem}"] if result.bound_from else []
    return lines + ([f"checked: {result.checked.text}"] if result.checked else [])


def _signs_of_stalling(result: Result) -> str:
    """What tells a user when to stop a record search."""
    if (starts := result.details.get("starts_at_best")) is None:
        return ""
    since = duration(max(0.0, result.seconds - result.seconds_to_best))
    return f" ({since} since it improved, reached by {words.counted(starts, 'independent start')})"


def found(search: Search) -> str:
    """What it has to show, for a list."""
    result = search.result
    if search.kind == "estimate":
        hours = result and result.details.get("core_hours")
        return "-" if hours is None else f"{hours:.3g} core-hours"
    if result and result.score is not None and result.puzzle in RULES and not result.problem.rules.has_records:
        return words.outcome(result)
    return short(result.score if result else None)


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
        what = "new record" if search.beat_record else "best"
        parts.append(f"{what} {short(result.score)}{_signs_of_stalling(result)}")
    if result and result.bound is not None and search.kind == "prove":
        parts.append(f"bound {short(result.bound)}")
    parts += words.pace(search)
    parts.append(f"jobs: {jobs.done} done, {jobs.running} running, {jobs.waiting} waiting")
    return ", ".join(parts) + (f", {jobs.failed} set aside" if jobs.failed else "")
