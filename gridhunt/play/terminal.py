"""Talking to the players, at a keyboard or a pipe, and drawing a game so that they can read off its cells."""

import sys
from collections.abc import Collection, Sequence

from rich.console import Console
from rich.text import Text

from gridhunt_puzzles.game_rules import Position, pairs_text
from gridhunt_puzzles.referee import Problem


class Abandoned(Exception):
    """A player quit, or the input ended."""


def ask(prompt: str) -> str:
    """The answer in lower case, without its margins. Bytes that are not text make an illegal move, not a crash."""
    print(f"{prompt}> ", end="", flush=True)
    line = sys.stdin.buffer.readline(10_000) if sys.stdin else b""
    if not (line and sys.stdin.isatty()):  # nothing echoed the end of the line
        print()
    if (answer := line.decode(errors="replace").strip().lower()) in ("q", "quit", "exit") or not line:
        raise Abandoned("Game abandoned." if line else "The input ended before the game did.")
    return answer


def draw(picture: str) -> None:
    text = Text(f"\n{picture}\n")
    for pattern, style in (("N", "bold cyan"), ("Z", "bold yellow"), (r"\[.\]", "reverse")):
        text.highlight_regex(pattern, style)
    Console(soft_wrap=True).print(text)


def picture(problem: Problem, values: Sequence[int | None], marked: Collection[int] = ()) -> str:
    """The marked cells are in square brackets."""
    texts = [None if value is None else problem.rules.value_text(value) for value in values]
    return problem.board.kind.labelled_text(problem.board, texts, list(marked))


def linked_picture(problem: Problem, position: Position) -> str:
    """With any winning loop marked, and the links listed."""
    links = f"\nlinks: {pairs_text(problem.board, position.links)}" * bool(position.links)
    return picture(problem, position.values, position.loop) + links
