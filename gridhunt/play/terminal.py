"""Talking to the players, whether they are at a keyboard or a pipe."""

from io import TextIOBase
from typing import TextIO

from rich.console import Console
from rich.text import Text

_LONGEST_LINE = 10_000


class Abandoned(Exception):
    """A player quit, or the input ended."""


class Terminal:
    def __init__(self, keyboard: TextIOBase, screen: TextIO) -> None:
        self._keyboard = keyboard
        self._screen = Console(file=screen, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self._screen.print(text)

    def draw(self, picture: str) -> None:
        text = Text(f"\n{picture}\n")
        for pattern, style in (("N", "bold cyan"), ("Z", "bold yellow"), (r"\[.\]", "reverse")):
            text.highlight_regex(pattern, style)
        self._screen.print(text)

    def ask(self, prompt: str) -> str:
        """The answer in lower case, without its margins. Raises Abandoned."""
        self._screen.print(f"{prompt}> ", end="")
        line = self._keyboard.readline(_LONGEST_LINE)
        if not (line and self._keyboard.isatty()):  # nothing echoed the end of the line
            self.say("")
        if not line:
            raise Abandoned("The input ended before the game did.")
        answer = line.strip().lower()
        if answer in ("q", "quit", "exit"):
            raise Abandoned("Game abandoned.")
        return answer
