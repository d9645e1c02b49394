"""Commands that run the game by ticks, and say where their time goes."""

import asyncio
import re
from contextlib import suppress

from ...protocol.messages.ticks import EndProfile, FlushTicks, Profile, RunTicks, StartProfile
from ..charts import milliseconds, sparkline, summarise
from ..errors import CommandError
from ..features.past.moves import go_back_ticks, ready_to_run
from ..features.rewind import viewed_history, viewed_tick
from ..features.ticks import TickHistory, TickTime, change_settings, settings_of
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.game import Game, Phase
from ..text import counted, safe_line
from .table import command, on_or_off, whole_number

_NUMBER = r"([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)"
_MOST_SLOWDOWN = 100
_PROFILE_SECONDS, _MOST_PROFILE_SECONDS = 2.0, 600
_PROFILE_ROWS = 15
SPARKLINE_TICKS = 60
NO_TICKS = "no ticks yet; a loop that no known engine drives marks them with tick()"
NO_TIMES = "a recording holds no frame times"


async def current_history(debugger: Debugger) -> tuple[Game, TickHistory, int | None]:
    """The current game, alive or not, its history up to now, and the tick that the user looks at."""
    game = debugger.game_or_ended
    if game.is_live and not game.is_silent:
        await game.tell(FlushTicks())
    return game, viewed_history(debugger, game), viewed_tick(debugger, game)


def why_no_times(history: TickHistory) -> str:
    start = history.live_from
    return f"`retry` ran flat out up to tick {start}, so frame times begin there" if start else NO_TICKS


def collector_note(time: TickTime) -> str:
    return f", with {milliseconds(time.collecting)} of garbage collection" if time.collecting else ""


def _seconds(text: str, usual_unit: str) -> float:
    found = re.fullmatch(_NUMBER + r"\s*(ms|s)?", text)
    if not found or not float(found[1]):
        raise CommandError(f"expected a time above 0, such as 20ms or 1.5s, not {text!r}")
    return float(found[1]) / (1000 if (found[2] or usual_unit) == "ms" else 1)


@command("tick", "[N|-N]", aliases=("t",), runs=True, repeats=True)
async def tick(debugger: Debugger, argument: str) -> None:
    """Run N game frames, and stop at the game's next line. `tick -N` goes back."""
    if argument.startswith("-"):
        await go_back_ticks(debugger, whole_number(argument[1:], "the count"))
        return
    count = whole_number(argument, "the count", 1)
    if not (game := await ready_to_run(debugger)):
        return
    request = RunTicks(game.stop_number, count=count)
    if game.phase is Phase.RUNNING:
        await game.tell(request)
    else:
        await game.go(request)


@command("slow", "[FACTOR|off]", needs_game=False)
async def slow(debugger: Debugger, argument: str) -> Result:
    """Run in slow motion: `slow 4` and `slow 0.25` both give a quarter of the speed."""
    if argument:
        found = re.fullmatch(_NUMBER + "x?", "1" if argument == "off" else argument)
        if not found or not 1 / _MOST_SLOWDOWN <= (factor := float(found[1])) <= _MOST_SLOWDOWN:
            raise CommandError(
                f"the factor must be a number up to {_MOST_SLOWDOWN}, or off, not {argument!r}"
            )
        change_settings(debugger, slowdown=max(factor, 1 / factor))
    factor = settings_of(debugger).slowdown
    return Result("full speed" if factor == 1 else f"{factor:g} times slower", {"factor": factor})


@command("realtime", "[on|off]", needs_game=False)
async def realtime(debugger: Debugger, argument: str) -> str:
    """Let the game's clocks run on through stops, as a networked game needs."""
    change_settings(debugger, real_time=on_or_off(argument or "on"))
    return (
        "the game sees real time" if settings_of(debugger).real_time else "game time stands still in a stop"
    )


@command("keys", "[PAUSE STEP|off]", needs_game=False)
async def keys(debugger: Debugger, argument: str) -> str:
    """Choose the keys that pause and step in the game's window, from F1 to F12."""
    if argument:
        names = [] if argument == "off" else argument.lower().split()
        if names and not (
            re.fullmatch(r"(f([1-9]|1[012]) ){2}", " ".join(names) + " ") and names[0] != names[1]
        ):
            raise CommandError("usage: keys PAUSE STEP, with two keys from F1 to F12; or keys off")
        change_settings(debugger, keys=names)
    chosen = [name.upper() for name in settings_of(debugger).keys]
    return f"in the game's window {chosen[0]} pauses and {chosen[1]} steps" if chosen else "no keys"


@command("break slow", "[TIME|off]", needs_game=False)
async def break_slow(debugger: Debugger, argument: str) -> str:
    """Stop a tick that works for longer than this, such as 20ms, while it is still in the slow code.

    The engine's wait for the next frame does not count.
    """
    if argument:
        change_settings(debugger, budget=0.0 if argument == "off" else _seconds(argument, "ms"))
    budget = settings_of(debugger).budget
    if not budget:
        return "slow ticks do not stop"
    is_past = debugger.current and debugger.current.is_past
    remark = ", but not in a replay, whose times are its own" if is_past else ""
    return f"a tick stops after {budget * 1000:g} ms of work{remark}"


@command("fps", aliases=("graph",))
async def fps(debugger: Debugger, _: str) -> Result:
    """Show the frame time of the last ticks: median, 99th percentile and worst."""
    game, history, viewed = await current_history(debugger)
    if game.is_past and not game.origin:
        raise CommandError(NO_TIMES)
    if not history.times:
        raise CommandError(why_no_times(history))
    if not (times := history.times_until(viewed)):
        kept = f"ticks {history.times[0].tick} to {history.times[-1].tick}"
        raise CommandError(f"each frame time is kept only for {kept}; the timeline has the slowest before")
    whole, work = summarise([each.seconds for each in times]), summarise([each.work for each in times])
    worst = max(times, key=lambda each: each.seconds)
    rows = [
        f"{whole.fps:.1f} fps over {counted(len(times), 'tick')}; the worst was tick {worst.tick}"
        + collector_note(worst),
        *(
            name + "".join(f"  {what} {milliseconds(seconds)}" for what, seconds in it._asdict().items())
            for name, it in (("frame", whole), ("work ", work))
        ),
        sparkline([0, *(each.seconds for each in times[-SPARKLINE_TICKS:])])[1:],
    ]
    plain = {"tick": times[-1].tick, "ticks": len(times), "worst_tick": worst.tick}
    return Result("\n".join(rows), plain | whole._asdict() | {"work": work._asdict()})


@command("profile", "[SECONDS]")
async def profile(debugger: Debugger, argument: str) -> Result:
    """Sample the running game, for 2 s unless told, and list the functions that take its time."""
    game, seconds = debugger.game, _seconds(argument, "s") if argument else _PROFILE_SECONDS
    if seconds > _MOST_PROFILE_SECONDS:
        raise CommandError(f"a profile lasts at most {_MOST_PROFILE_SECONDS} s")
    if game.phase is not Phase.RUNNING:
        raise CommandError(f"the game is {game.phase.value}; set it running first, with `continue &`")
    await game.tell(StartProfile())
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(debugger.until(lambda: game.phase is not Phase.RUNNING), seconds)
    finally:
        result = await game.ask(EndProfile(), Profile)
    return _profile_table(game, result)


def _profile_table(game: Game, result: Profile) -> Result:
    if result.samples < 1:
        raise CommandError("the game did not run long enough for a sample")
    rows = [counted(result.samples, "sample"), "   own  total  function"]
    plain: list[dict[str, object]] = []
    for share in result.shares:
        own, total = share.own / result.samples, share.total / result.samples
        place = f"{share.function} at {game.short_name(share.file)}:{share.line}"
        rows += [safe_line(f"{own:6.1%} {total:6.1%}  {place}")] * (len(plain) < _PROFILE_ROWS)
        plain.append(vars(share) | {"own": own, "total": total})
    rows += [f"… {len(plain) - _PROFILE_ROWS:,} more"] * (len(plain) > _PROFILE_ROWS)
    waiting = result.waiting / result.samples
    rows += [f"{waiting:6.1%}         (showing the frame, and waiting for the next)"] if waiting else []
    if game.is_past:
        rows.append("This is the replay's time: it runs flat out, with no window and no sound.")
    return Result("\n".join(rows), {"samples": result.samples, "waiting": waiting, "functions": plain})
