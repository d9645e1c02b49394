"""Commands that look at a game's last ticks, and save them."""

import json
import re
from pathlib import Path

from ..charts import boxes_of, milliseconds
from ..errors import CommandError
from ..features.chrome_trace import chrome_trace
from ..features.rewind import Snapshot, look_at, return_to_present, snapshot_of
from ..model.debugger import Debugger
from ..model.events import Json, Result
from ..model.viewpoint import Viewpoint
from ..text import safe_line, safe_lines
from .table import command, whole_number
from .ticks import NO_TIMES

_MOST_BOXES_AS_TEXT = 20
_ADVICE = "`print` and the stack stay where they are: `goto {}` takes them here, `rewind off` ends this"
_ENTRY_FIELDS = ("level", "category", "message", "file", "line", "time", "thread", "stack")


@command("rewind", "[N|off]", repeats=True)
async def rewind(debugger: Debugger, argument: str) -> Result:
    """Look at the snapshot of N ticks back; alone, one tick further back each time.

    It is a preview, and `goto` goes there. `rewind off`, or any command that runs the game, ends it.
    """
    if argument in ("off", "0"):
        return _show_present(debugger)
    back = whole_number(argument, "the count", 0)
    snapshot, viewed = await snapshot_of(debugger), debugger.state(Viewpoint).tick
    start = snapshot.here if back or viewed is None else viewed
    return _show(debugger, snapshot, start - (back or 1))


@command("rewind to", "TICK")
async def rewind_to(debugger: Debugger, argument: str) -> Result:
    """Look at the snapshot of the tick with this number."""
    tick = whole_number(argument, "the tick", least=0)
    snapshot = await snapshot_of(debugger)
    return _show_present(debugger) if tick == snapshot.here else _show(debugger, snapshot, tick)


@command("rewind save", "FILE [FIRST-LAST]")
async def rewind_save(debugger: Debugger, argument: str) -> Result:
    """Save the last ticks' snapshots, or a range of them, as a Chrome trace file that Perfetto opens."""
    snapshot = await snapshot_of(debugger)
    if snapshot.game.is_past:
        raise CommandError(f"a trace is of frame times, and {NO_TIMES}")
    name, first, last = argument, snapshot.first, snapshot.last
    if found := re.fullmatch(r"(.+?)\s+([0-9]{1,9})(?:\s*-\s*|\.\.|\s+)([0-9]{1,9})", argument):
        name, (first, last) = found[1], sorted(snapshot.check(int(each)) for each in found.groups()[1:])
    text = json.dumps(chrome_trace(snapshot, first, last))
    try:
        path = Path(name.strip("\"'")).expanduser()
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise CommandError(f"{name} exists already; choose another name") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise CommandError(f"cannot write {name}: {getattr(error, 'strerror', None) or error}") from error
    saved = f"saved ticks {first} to {last} in {path}, which ui.perfetto.dev opens"
    return Result(saved, {"file": str(path.absolute()), "first": first, "last": last})


def _show_present(debugger: Debugger) -> Result:
    return_to_present(debugger)
    is_past = debugger.current and debugger.current.is_past
    return Result("back at the stop" if is_past else "back in the present", {"recording": False})


def _show(debugger: Debugger, snapshot: Snapshot, tick: int) -> Result:
    look_at(debugger, snapshot, snapshot.check(tick))
    plain = _as_json(snapshot, tick)
    distance = f"{abs(snapshot.here - tick)} {'back' if tick < snapshot.here else 'on'}"
    rows = [f"SNAPSHOT of tick {tick}, {distance}; {_ADVICE.format(tick)}"]
    if time := snapshot.time_of(tick):
        rows.append(f"frame     {milliseconds(time.seconds)}, of which work {milliseconds(time.work)}")
    rows += [safe_line(f"display   {each['expression']} = {each['value']}") for each in plain["displays"]]
    rows += [safe_line(f"hud       {'  ' * each['indent']}{each['text']}") for each in plain["hud"]]
    rows += [safe_lines(f"log       {each.as_text()}") for each in snapshot.logs.get(tick, ())]
    rows += ["log       (a flood of later entries has pushed some out)"] * (not plain["logs_are_whole"])
    if boxes := plain["boxes"]:
        rows.append(f"entities  {len(boxes):,}, as read at tick {plain['boxes_tick']}")
        for each in boxes[-_MOST_BOXES_AS_TEXT:]:  # the smallest kinds come last, and are the ones that move
            rows.append(
                safe_line("          {} at {:g}, {:g}  {:g}×{:g}".format(each["class"], *each["box"]))
            )
        rows += ["          … `minimap` draws them all"] * (len(boxes) > _MOST_BOXES_AS_TEXT)
    return Result("\n".join(rows), plain)


def _as_json(snapshot: Snapshot, tick: int) -> Json:
    history, time = snapshot.history, snapshot.time_of(tick)
    minimap = history.minimap_at(tick)
    boxes = boxes_of(minimap) if minimap else ()
    return {
        "recording": True,
        "tick": tick,
        "first": snapshot.first,
        "last": snapshot.last,
        "seconds": time and time.seconds,
        "work": time and time.work,
        "displays": [
            {"expression": expression, "value": each.text, "number": each.number}
            for expression, readings in history.displays.items()
            for each in readings
            if each.tick == tick
        ],
        "hud": [
            dict(zip(("text", "indent", "color", "key"), row, strict=True)) for row in snapshot.hud[tick]
        ],
        "logs": [{key: getattr(each, key) for key in _ENTRY_FIELDS} for each in snapshot.logs.get(tick, ())],
        "logs_are_whole": tick >= snapshot.logs_whole_from,
        "boxes": [{"class": minimap.kinds[box.kind][0], "box": box[2:]} for box in boxes if minimap],
        "boxes_tick": minimap and minimap.tick,
    }
