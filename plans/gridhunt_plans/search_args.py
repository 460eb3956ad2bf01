"""What a job of the record search is given."""

from pydantic import BaseModel

from gridhunt_puzzles.boards import Cell, Order


class SearchArgs(BaseModel):
    prefix: Order = ()  # cells that every game begins with
    seed: int
    start: Order | None = None  # a finished game to improve
    effort: float  # counted work; 1.0 takes about a second
    mates: tuple[tuple[Cell, ...], ...] = ()  # games to take parts from, on this board or one like it
    shard: tuple[int, int] = (0, 1)  # a beam may take only this one of so many equal shares of the openings
