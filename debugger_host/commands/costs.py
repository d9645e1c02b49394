"""Why a tick was slow, and what fills the memory. A replay takes the measures, so the game pays nothing."""

import re

from ...breakpoints.syntax import expression_problem
from ...protocol.messages.costs import (
    Block,
    CountObjects,
    FindHolders,
    Grower,
    Growth,
    Holders,
    TickTimed,
    TimeTick,
)
from ..charts import milliseconds
from ..errors import CommandError
from ..features.flames import Flames, laid_out, own_seconds, with_collection
from ..features.past.trips import trip_of
from ..features.ticks import TickHistory, TickTime, settings_of
from ..features.timeline import Timeline
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.game import Game
from ..model.viewpoint import Viewpoint
from ..text import counted, safe_line, shortened
from .table import Takes, command, whole_number
from .ticks import current_history

_WARMING_TICKS = 3  # a new process is slow at first
_FLAME_COLUMNS, _FUNCTIONS_LISTED = 72, 8
_LEAST_HITCH_SECONDS = 0.004
_GROWTH_TICKS, _COUNTS = 600, 4
_TRACED = "The replay traces its way to a signal, or to what you typed, near here. These times include that."
_CUT_SHORT = "the search ended after 3,000,000 objects, so there may be more"


@command("flame", "[TICK]")
async def flame(debugger: Debugger, argument: str) -> Result:
    """Show what ran in a tick as a flame graph: this tick, or the timeline's, or else the slowest."""
    run = (await current_history(debugger))[0].run
    async with trip_of(debugger, run.shown, "`flame`") as trip:
        tick = whole_number(argument, "the tick", least=0) if argument else _tick_of_interest(debugger, run)
        if tick >= trip.ticks:
            raise CommandError(f"the recording has {counted(trip.ticks, 'whole tick')}, counted from 0")
        start = max(tick - _WARMING_TICKS, 0)
        plain = (await trip.past.ask(start, TimeTick(tick), TickTimed)).seconds
        timed = await trip.past.ask(start, TimeTick(tick, plain), TickTimed)
    live = _live_time(run, tick)
    blocks = with_collection(timed.blocks, live.collecting if live else 0.0)
    run.state(Flames).keep(tick, timed.blocks)
    repeats = not live or live.work - live.collecting < max(2 * plain, plain + _LEAST_HITCH_SECONDS)
    rows = [_headline(tick, live, timed.seconds), *_draw_flame(blocks), "     own  function"]
    for block, seconds in own_seconds(blocks)[:_FUNCTIONS_LISTED]:
        place = f" at {run.short_name(block.file)}:{block.line}" if block.file else ""
        rows.append(f"{milliseconds(seconds):>8}  {block.function}{place}")
    if not repeats:
        is_partly_shown = live and live.collecting >= _LEAST_HITCH_SECONDS
        hitch = "The rest of the hitch, beyond garbage collection," if is_partly_shown else "The hitch"
        rows.append(f"{hitch} does not repeat in the replay, so this graph does not show its cause.")
        rows.append("A replay waits for no disk, network, sleep, graphics card or other program.")
        rows += ["`boxes` is on, and slows only the live game."] * bool(settings_of(debugger).boxes)
    rows += [_TRACED] * timed.is_traced
    times = {"work": live and live.work, "collecting": live and live.collecting, "replayed": timed.seconds}
    data = {"tick": tick, **times, "repeats": repeats, "blocks": [vars(each) for each in blocks]}
    return Result("\n".join(map(safe_line, rows)), data)


def _tick_of_interest(debugger: Debugger, run: Game) -> int:
    if (viewed := debugger.state(Viewpoint).tick) is not None:
        return viewed
    timeline = run.state(Timeline)
    if slowest := timeline.between(0, timeline.last + 1).slowest:
        return slowest.tick
    raise CommandError("no frame time is known here, so name the tick")


def _live_time(run: Game, tick: int) -> TickTime | None:
    kept = (each for each in run.state(TickHistory).times if each.tick == tick)
    return next(kept, None) or run.state(Timeline).between(tick, tick + 1).slowest


def _headline(tick: int, live: TickTime | None, replayed: float) -> str:
    if not live:
        return f"tick {tick} takes {milliseconds(replayed)} in a replay; its time in the game is not known"
    collecting = f", {milliseconds(live.collecting)} in garbage collection" if live.collecting else ""
    took = f"took {milliseconds(live.seconds)}, {milliseconds(live.work)} of work{collecting}"
    return f"tick {tick} {took}; a replay takes {milliseconds(replayed)}"


def _draw_flame(blocks: list[Block]) -> list[str]:
    """Callers are above. A thin block is a bar, and a row in which no name fits is left out."""
    scale = _FLAME_COLUMNS / (sum(each.seconds for each in blocks if not each.depth) or 1)
    rows: dict[int, str] = {}
    for block, start in laid_out(blocks):
        left, row = round(start * scale), rows.get(block.depth, "")
        if (width := min(round((start + block.seconds) * scale), _FLAME_COLUMNS) - max(left, len(row))) > 0:
            label = f"{block.function} {milliseconds(block.seconds)}"
            label = label if len(label) <= width - 2 else shortened(block.function, max(width - 2, 1))
            rows[block.depth] = row.ljust(left) + (f"[{label:·<{width - 2}}]" if width > 2 else "|" * width)
    return [rows[depth] for depth in sorted(rows) if re.search(r"\w\w\w", rows[depth])]


@command("memory", "[EXPR]", takes=Takes.PYTHON)
async def memory(debugger: Debugger, argument: str) -> Result:
    """List the types and collections that have kept growing; or, for an object, what holds it."""
    return await _holders(debugger.game, argument) if argument else await _growth(debugger)


async def _holders(game: Game, text: str) -> Result:
    if problem := expression_problem(text):
        raise CommandError(f"that is no expression: {problem}")
    found = await game.ask(FindHolders(game.stop_number, game.frame_handle(), text), Holders)
    rows = [f"{text} is held by:" if found.total else f"no variable leads to {text}"]
    rows += [f"  {way}" for way in found.ways]
    rows += [f"  … {found.total - len(found.ways):,} more"] * (found.total > len(found.ways))
    rows += [_CUT_SHORT] * found.is_cut_short
    rows += ["native code may still hold it, which Hitstop cannot see"] * (not found.total)
    return Result("\n".join(map(safe_line, rows)), {"holders": found.ways, "total": found.total})


async def _growth(debugger: Debugger) -> Result:
    async with trip_of(debugger, debugger.game_or_ended, "`memory`") as trip:
        last = min(stop.tick, trip.ticks) if (stop := trip.game.callstack) else trip.ticks
        if not (step := min(last // _COUNTS, _GROWTH_TICKS // (_COUNTS - 1))):
            raise CommandError(f"it takes {_COUNTS} ticks to tell what grows")
        first = last - step * (_COUNTS - 1)
        found = await trip.past.ask(first, CountObjects([*range(first, last + 1, step)]), Growth)

    def table(title: str, growers: list[Grower]) -> list[str]:
        rows = [
            f"{(it.last - it.first) / (last - first):+10,.2f} {it.last:>11,}  {it.name}" for it in growers
        ]
        return [f"    a tick         now  {title}", *rows] if rows else []

    rows = table("type", found.types) + table("items in", found.collections) or ["nothing kept growing"]
    rows = [f"ticks {first:,} to {last:,}; now {counted(found.total, 'object')}", *rows]
    plain = {name: [vars(it) for it in getattr(found, name)] for name in ("types", "collections")}
    text = "\n".join(map(safe_line, rows + [_CUT_SHORT] * found.is_cut_short))
    return Result(text, {"first": first, "last": last, "total": found.total, **plain})
