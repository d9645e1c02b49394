"""Commands that edit and list breakpoints."""

import re
from contextlib import suppress
from dataclasses import asdict, replace

from ...breakpoints.grammar import SpecError, parse_commented_entry, parse_entry, written_place
from ...breakpoints.model import Entry
from ...protocol.messages.breakpoints import BreakpointState, RequestBreakpointStates
from ..errors import CommandError
from ..features.past.renumbering import as_in_present
from ..model.breakpoint_store import is_in_file, is_same_place
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.game import Game
from ..text import counted, safe_line
from .table import Takes, command


def live_game(debugger: Debugger) -> Game | None:
    return debugger.current if debugger.current and debugger.current.is_live else None


def all_entries(debugger: Debugger) -> list[Entry]:
    """The host's, then those that only the game's own file has."""
    entries, game = debugger.breakpoints.entries, live_game(debugger)
    if not game:
        return entries
    known = {str(entry.breakpoint) for entry in entries}
    for spec in game.breakpoint_states:
        if spec not in known:
            with suppress(SpecError):
                entries.append(parse_entry(spec))
    return entries


def state_of(debugger: Debugger, entry: Entry) -> BreakpointState | None:
    game = live_game(debugger)
    return game.breakpoint_states.get(str(entry.breakpoint)) if game and entry.enabled else None


def is_in_force(entry: Entry, state: BreakpointState | None) -> bool:
    return bool(state and (state.placements or (entry.breakpoint.is_when and not state.pending)))


def describe(debugger: Debugger, entry: Entry) -> str:
    return "once, " * (entry.breakpoint in debugger.breakpoints.temporary) + _describe_state(debugger, entry)


def _describe_state(debugger: Debugger, entry: Entry) -> str:
    state, game = state_of(debugger, entry), live_game(debugger)
    if not entry.enabled:
        return "disabled"
    if not state or not game:
        return "pending: no game has it yet"
    if not is_in_force(entry, state):
        return f"pending: {state.pending}"
    places = [
        f"{game.short_name(each.file)}:{each.line} in {each.function} ({each.method})"
        for each in state.placements
    ]
    hits = counted(state.hits, "hit") if state.hits else ""
    return ", ".join(filter(None, ["at " + (" and ".join(places) or "each tick's end"), hits, state.problem]))


def _needs_settrace(debugger: Debugger, entry: Entry) -> bool:
    state, game = state_of(debugger, entry), live_game(debugger)
    if not (state and game and game.info.engine == "settrace"):
        return False
    return any("events" in each.method for each in state.placements)


async def _refresh(debugger: Debugger) -> None:
    if (game := live_game(debugger)) and not game.is_silent:
        with suppress(CommandError):  # it has ended meanwhile
            await game.tell(RequestBreakpointStates())


async def parse_spec(debugger: Debugger, text: str) -> tuple[Entry, str]:
    """The entry and its comment. At a stop the file can be left out, and so can the line."""
    game = live_game(debugger)
    if text.lower() == "when":
        raise CommandError("usage: break when CONDITION; for a function of that name, write when()")
    if short := re.match(r":?([0-9]+)(?=\s|$)|(?=(if|hits|log)\s|$)", text):
        if not (game and game.frame):
            raise CommandError("the game is not stopped in a file, so write FILE:LINE or a function's name")
        name = (await debugger.sources.of_script(game, game.frame.script)).name
        text = f"{written_place(name, short[1] or game.frame.line)} {text[short.end() :]}"
    try:
        return parse_commented_entry(text)
    except SpecError as error:
        raise CommandError(str(error)) from error


async def _chosen(debugger: Debugger, text: str) -> list[Entry]:
    entries = all_entries(debugger)
    if text == "all":
        return entries
    if re.fullmatch("[0-9]{1,9}", text):
        if not 0 < int(text) <= len(entries):
            raise CommandError(f"there is no breakpoint number {text}; `breakpoints` lists them")
        return [entries[int(text) - 1]]
    wanted = (await parse_spec(debugger, text))[0].breakpoint

    def has_landed_there(entry: Entry) -> bool:
        if not (state := state_of(debugger, entry)):
            return False
        return any(is_in_file(wanted, at.file) and at.line == wanted.line for at in state.placements)

    found = (
        [entry for entry in entries if entry.breakpoint == wanted and str(wanted) != wanted.location]
        or [entry for entry in entries if is_same_place(entry.breakpoint, wanted)]
        or list(filter(has_landed_there, entries))
    )
    if not found:
        raise CommandError(f"there is no breakpoint at {wanted.location}")
    return found


def remove(debugger: Debugger, entries: list[Entry]) -> None:
    saved = debugger.breakpoints.entries
    debugger.breakpoints.remove(entries)
    if game := live_game(debugger):
        game.edit_breakpoints([entry.breakpoint for entry in entries if entry not in saved], [])


@command("break", "[SPEC]", aliases=("b",), takes=Takes.PLACE, needs_game=False)
async def break_(debugger: Debugger, argument: str) -> Result:
    """Set a breakpoint, and save it in the breakpoints file.

    break player.py:42                 break Player.jump
    break boss.py:17 if self.hp < 10   break level.py:30 hits 3
    break level.py:64 log spawned {kind} at {pos}
    break when player.y > 600          at the end of a tick at which it has turned true
    At a stop, `break 42` means this file, and `break` this line.
    """
    entry, comment = await parse_spec(debugger, argument)
    entry = replace(entry, breakpoint=await as_in_present(debugger, entry.breakpoint))
    store = debugger.breakpoints
    replaced = store.put(entry, comment)
    store.set_temporary([each for each in store.temporary if each != entry.breakpoint])
    await _refresh(debugger)
    text, plain = f"{entry}: {describe(debugger, entry)}", _as_json(debugger, entry)
    if _needs_settrace(debugger, entry):
        text += "; with settrace, events slow the game for as long as a breakpoint needs them"
    if replaced:
        text, plain["replaced"] = f"{text}; it replaces `{replaced}`", str(replaced)
    return Result(safe_line(text), plain)


@command("tbreak", "[SPEC]", aliases=("tb",), takes=Takes.PLACE, needs_game=False)
async def tbreak(debugger: Debugger, argument: str) -> Result:
    """Set a breakpoint that stops once and is then gone. It is not saved, so `disable` deletes it."""
    entry, _ = await parse_spec(debugger, argument)
    if entry.breakpoint.log or not entry.enabled:
        raise CommandError("tbreak is for one stop, so it takes neither log nor off")
    entry, store = Entry(await as_in_present(debugger, entry.breakpoint)), debugger.breakpoints
    if entry not in store.entries:
        store.set_temporary([*store.temporary, entry.breakpoint])
    await _refresh(debugger)
    return Result(safe_line(f"{entry}: {describe(debugger, entry)}"), _as_json(debugger, entry))


@command("delete", "SPEC|NUMBER|all", aliases=("d", "clear"), takes=Takes.BREAKPOINT, needs_game=False)
async def delete(debugger: Debugger, argument: str) -> str:
    """Remove breakpoints."""
    entries = await _chosen(debugger, argument)
    remove(debugger, entries)
    await _refresh(debugger)
    return "\n".join(f"deleted {entry}" for entry in entries)


async def _switch(debugger: Debugger, argument: str, enabled: bool) -> str:
    entries = await _chosen(debugger, argument or "all")
    for entry in entries:
        if entry not in debugger.breakpoints.entries:  # from the game's own file, which the host cannot edit
            debugger.breakpoints.add(entry)
    debugger.breakpoints.set_enabled(entries, enabled)
    await _refresh(debugger)
    return "\n".join(f"{'enabled' if enabled else 'disabled'} {entry.breakpoint}" for entry in entries)


@command("enable", "[SPEC|NUMBER]", takes=Takes.BREAKPOINT, needs_game=False)
async def enable(debugger: Debugger, argument: str) -> str:
    """Switch a breakpoint on, or all of them."""
    return await _switch(debugger, argument, True)


@command("disable", "[SPEC|NUMBER]", takes=Takes.BREAKPOINT, needs_game=False)
async def disable(debugger: Debugger, argument: str) -> str:
    """Switch a breakpoint off, or all of them, and keep it in the file."""
    return await _switch(debugger, argument, False)


@command("breakpoints", needs_game=False)
async def breakpoints(debugger: Debugger, _: str) -> Result:
    """List the breakpoints: where each landed and how, or why it is pending."""
    await _refresh(debugger)
    entries = all_entries(debugger)
    rows = [f"{number:>2}  {entry}: {describe(debugger, entry)}" for number, entry in enumerate(entries, 1)]
    text = "\n".join(map(safe_line, [*(rows or ["no breakpoints"]), *debugger.breakpoints.problems]))
    return Result(text, {"breakpoints": [_as_json(debugger, entry) for entry in entries]})


def _as_json(debugger: Debugger, entry: Entry) -> dict[str, object]:
    state = state_of(debugger, entry) or BreakpointState(str(entry.breakpoint))
    return asdict(state) | {"enabled": entry.enabled}
