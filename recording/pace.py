"""How ticks relate to game time in a recording."""

from typing import Any

PACE_NOTE = "pace"  # [tick, ticks in a second from there on]. A run of under a second has none.


def paces_in(notes: dict[str, list[Any]]) -> list[tuple[int, int]]:
    pairs = [note for note in notes.get(PACE_NOTE, ()) if type(note) is list and len(note) == 2]
    return [(tick, rate) for tick, rate in pairs if type(tick) is int and type(rate) is int and rate >= 0]


def a_second_before_end(notes: dict[str, list[Any]], ticks: int) -> int:
    """Not before the first tick, by which the game has shown that it starts."""
    paces = paces_in(notes)
    return max(ticks - paces[-1][1] if paces else 0, min(ticks, 1))
