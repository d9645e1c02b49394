"""A snapshot of the last ticks in the Trace Event Format, which Perfetto and chrome://tracing open."""

from collections.abc import Iterator

from ...protocol.messages.costs import Block
from ..model.events import Json, Logged
from ..text import safe_line, safe_lines, shortened
from .flames import Flames, laid_out, with_collection
from .rewind import Snapshot
from .ticks import TickTime

_TICKS, _LOG = 1, 2  # tracks, which the format calls threads
_LONGEST_NAME = 80


def chrome_trace(snapshot: Snapshot, first: int, last: int) -> Json:
    pid = snapshot.game.info.pid
    names: list[Json] = [
        {"ph": "M", "name": "process_name", "args": {"name": safe_line(snapshot.game.info.name)}},
        {"ph": "M", "name": "thread_name", "tid": _TICKS, "args": {"name": "ticks"}},
        {"ph": "M", "name": "thread_name", "tid": _LOG, "args": {"name": "log"}},
    ]
    events = [*names, *_events(snapshot, first, last)]
    return {"displayTimeUnit": "ms", "traceEvents": [{"pid": pid, "tid": _TICKS} | each for each in events]}


def _events(snapshot: Snapshot, first: int, last: int) -> Iterator[Json]:
    """Ticks are laid end to end, in microseconds. Stops are left out, since a long one would dwarf them."""
    history, now = snapshot.history, 0
    readings = {text: {each.tick: each for each in values} for text, values in history.displays.items()}
    minimaps = {each.tick: each for each in history.minimaps}
    for tick in range(first, last + 1):
        time = snapshot.time_of(tick)
        length = round(time.seconds * 1e6) if time else 0
        values = {safe_line(text): by_tick[tick] for text, by_tick in readings.items() if tick in by_tick}
        details = {
            "tick": tick,
            "displays": {text: safe_line(each.text) for text, each in values.items()},
            "hud": [safe_line(row[0]) for row in snapshot.hud[tick]],
        }
        yield {"ph": "X", "name": f"tick {tick}", "cat": "tick", "ts": now, "dur": length, "args": details}
        if time:
            yield _counter("ms", now, {"frame": time.seconds * 1000, "work": time.work * 1000})
            yield from _flame(snapshot.game.state(Flames).by_tick.get(tick, []), time, now)
        for text, each in values.items():
            if each.number is not None:
                yield _counter(text, now + length, {"value": each.number})
        if minimap := minimaps.get(tick):
            yield _counter("entities", now + length, {safe_line(name): n for name, _, n in minimap.kinds})
        for entry in snapshot.logs.get(tick, ()):
            yield _instant(entry, now + min(_offset(entry, time), length))
        now += length
    if last == snapshot.last and not snapshot.was_running:  # the tick that a stop or a crash cut short
        yield from (_instant(entry, now) for entry in snapshot.logs.get(last + 1, ()))


def _flame(blocks: list[Block], time: TickTime, at: int) -> Iterator[Json]:
    """The blocks are a replay's, which may have been slower than the tick that they have to fit in."""
    blocks = with_collection(blocks, time.collecting)
    scale = 1e6 * min(0.999 * time.seconds / (sum(it.seconds for it in blocks if not it.depth) or 1), 1)
    for block, start in laid_out(blocks):
        details = {"source": safe_line(f"{block.file}:{block.line}")} if block.file else {}
        span = {
            "ts": at + (begins := int(start * scale)),
            "dur": int((start + block.seconds) * scale) - begins,
        }
        yield {"ph": "X", "name": safe_line(block.function), "cat": "flame", **span, "args": details}


def _offset(entry: Logged, time: TickTime | None) -> int:
    return max(round((entry.time - time.start) * 1e6), 0) if time else 0


def _counter(name: str, at: int, values: Json) -> Json:
    return {"ph": "C", "name": name, "ts": at, "args": values}


def _instant(entry: Logged, at: int) -> Json:
    details = {
        "level": entry.level,
        "message": entry.message,
        "source": f"{entry.game.short_name(entry.file)}:{entry.line}",
        "thread": entry.thread,
        "stack": entry.stack,
    }
    return {
        "ph": "i",
        "s": "t",
        "tid": _LOG,
        "name": safe_line(shortened(entry.message, _LONGEST_NAME)),
        "cat": safe_line(entry.category),
        "ts": at,
        "args": {key: safe_lines(text) for key, text in details.items() if text},
    }
