"""Range checks on a game's messages. One that fails is dropped, so no feature has to check for itself."""

from collections.abc import Iterable

from ...protocol.messages.base import Message
from ...protocol.messages.control import SendCallstack
from ...protocol.messages.costs import TickTimed
from ...protocol.messages.logs import HudChanges, HudRow, LogEntries
from ...protocol.messages.questions import Listed
from ...protocol.messages.ticks import SendMinimap, TickReport

# Each is well above what an agent allows itself. They bound the histories, which count ticks, not bytes.
_MOST_NAME = 8192
_MOST_ENTRY = 1024 * 1024
_MOST_INDENT = 100
_MOST_HUD_ROWS = 1000
_MOST_HUD_CHARACTERS = 256 * 1024
_LARGEST = 1e40  # more than a float32 holds


def is_in_range(message: Message) -> bool:
    match message:
        case SendCallstack(threads=threads, frame=frame):
            return bool(threads) and 0 <= frame < max(len(threads[0].frames), 1)
        case LogEntries(origins=origins, entries=entries):
            return all(len(str(origin)) <= _MOST_NAME for origin in origins) and all(
                0 <= origin < len(origins) and len(text) + len(stack) <= _MOST_ENTRY
                for origin, text, _, _, stack in entries
            )
        case HudChanges(changes=changes):
            return all(_fit_a_screen(rows) for _, rows in changes)
        case TickReport(times=times, values=values, collections=collections):
            return all(_are_ordinary(each) for each in (*times, *collections)) and all(
                len(text) <= _MOST_NAME for _, _, text, _ in values
            )
        case TickTimed(seconds=seconds, blocks=blocks):
            return _are_ordinary([seconds]) and all(
                0 <= it.seconds < _LARGEST and it.depth >= 0 for it in blocks
            )
        case Listed(ticks=ticks, texts=texts, numbers=numbers):
            return len(ticks) == len(texts) and len(numbers) in (0, 8 * len(ticks))
        case SendMinimap(level=level, kinds=kinds):
            has_area = all(side > 1 / _LARGEST for side in level[2:])
            return _are_ordinary(level) and has_area and all(0 <= count < 2**31 for _, _, count in kinds)
    return True


def _are_ordinary(numbers: Iterable[float]) -> bool:
    return all(abs(number) < _LARGEST for number in numbers)  # false for NaN too


def _fit_a_screen(rows: list[HudRow]) -> bool:
    characters = sum(len(text) + len(color) + len(key) for text, _, color, key in rows)
    is_small = len(rows) <= _MOST_HUD_ROWS and characters <= _MOST_HUD_CHARACTERS
    return is_small and all(0 <= indent <= _MOST_INDENT for _, indent, _, _ in rows)
