"""Sends edited source to the games, on request or at every save."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...breakpoints.matching import ends_with, split_path
from ...breakpoints.model import Entry
from ...breakpoints.renumbering import Renumbering
from ...protocol.messages.live import (
    STAYS_DONE,
    Reload,
    Reloaded,
    Remark,
    RequestLoaded,
    SendLoaded,
    checksum,
)
from ..errors import CommandError
from ..model.breakpoint_store import file_stamp, is_in_file
from ..model.debugger import Debugger
from ..model.events import Changed, Noticed
from ..model.game import Game
from ..model.sources import read_text
from ..model.topics import Topic
from ..text import safe_line

_POLL_SECONDS, _SETTLING_SECONDS = 0.025, 0.01
_POLLS_BETWEEN_LISTS = 40  # of the files that the games have loaded


@dataclass
class _AutoReload:
    task: "asyncio.Task[object] | None" = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Reloads:
    """Of one game."""

    def __init__(self) -> None:
        self.done: list[Renumbering] = []


@dataclass(frozen=True)
class _Loaded:
    game: Game
    file: str
    checksum: int


async def _loaded(debugger: Debugger) -> dict[Path, list[_Loaded]]:
    """By the host's copy. Games that share a file share its breakpoints, so they reload together."""
    found: dict[Path, list[_Loaded]] = {}
    for game in debugger.served_games:
        if game.is_silent or game.is_past:
            continue
        with suppress(CommandError):  # it has just ended
            for file, running in (await game.ask(RequestLoaded(), SendLoaded)).files:
                if path := debugger.sources.local_copy(game, file):
                    found.setdefault(path, []).append(_Loaded(game, file, running))
    return found


async def reload(debugger: Debugger, name: str = "", saves: dict[Path, object] | None = None) -> list[str]:
    """Reload what differs from the host's copy, and report. One bad file does not hold up the rest.

    With `saves`, only those files are taken, and only while they have those stamps.
    """
    async with debugger.state(_AutoReload).lock:
        loaded = await _loaded(debugger)
        paths = [path for path in loaded if not name or ends_with(split_path(str(path)), split_path(name))]
        if name and not paths:
            raise CommandError(f"the game has loaded no file {name} that this folder has a copy of")
        if not loaded and saves is None:
            raise CommandError(
                "the game has loaded no file that this folder has a copy of; a frozen game has none"
            )
        report: list[str] = []
        failures: dict[Path, str] = {}
        waiting = [path for path in paths if saves is None or path in saves]
        while waiting:
            failures = {}
            for path in waiting:
                text = read_text(path)
                # An editor may empty a file well before it writes, and may have begun since the last poll.
                if saves is not None and (text == "" or file_stamp(path) != saves[path]):
                    continue
                try:
                    report += await _reload_file(debugger, text, loaded[path])
                except CommandError as error:
                    failures[path] = safe_line(f"{path.name}, {error}")
            # A file may have failed on a name that another file defined afterwards, so try it again.
            waiting = list(failures) if report and len(failures) < len(waiting) else []
        if failures:
            raise CommandError("\n".join([*failures.values(), *report]))
        return report


async def _reload_file(debugger: Debugger, text: str | None, copies: list[_Loaded]) -> list[str]:
    if text is None:
        raise CommandError("it cannot be read as Python source; the game is as it was")
    report: list[str] = []
    store = debugger.breakpoints
    fixed = [str(point) for point in store.unsaved if point not in store.temporary]
    done = []
    try:
        for copy in copies:
            if copy.checksum != checksum(text):
                done.append((copy, await copy.game.ask(Reload(copy.file, text, fixed), Reloaded)))
    except CommandError as error:
        rest = "" if str(error).endswith(STAYS_DONE) else "; the game is as it was"
        others = "; another of the games has taken the edit" if done else ""
        raise CommandError(f"{error}{rest}{others}") from error
    finally:
        for copy, reply in done:
            copy.game.forget_breakpoints(reply.moved)
            copy.game.state(Reloads).done.append((copy.file, copy.checksum, reply.lines))
        for copy, reply in done[:1]:
            _move_breakpoints(debugger, copy.file, reply)
            debugger.emit(Changed(Topic.SOURCES))
            report = [
                f"reloaded {copy.game.short_name(copy.file)}",
                *(_row("", each) for each in reply.changed),
            ]
            report += [_row("waits: ", each) for each in reply.waiting]
    return list(map(safe_line, report))


def _row(lead: str, remark: Remark) -> str:
    return f"  {lead}{remark.text}" + (f" (line {remark.line})" if remark.line else "")


def _move_breakpoints(debugger: Debugger, file: str, reply: Reloaded) -> None:
    def moved(entry: Entry) -> Entry:
        point = entry.breakpoint
        is_here = str(point) in reply.moved if entry.enabled else is_in_file(point, file)
        if is_here and 0 < point.line <= len(reply.lines) and 0 < reply.lines[point.line - 1] < 2**31:
            return replace(entry, breakpoint=replace(point, line=reply.lines[point.line - 1]))
        return entry

    debugger.breakpoints.edit(moved)


def set_auto(debugger: Debugger, on: bool) -> None:
    auto = debugger.state(_AutoReload)
    if auto.task:
        auto.task.cancel()
    auto.task = debugger.spawn(_reload_at_saves(debugger)) if on else None


async def _reload_at_saves(debugger: Debugger) -> None:
    seen: dict[Path, object] = {}
    tried: dict[Path, object] = {}
    while True:
        paths = list(await _loaded(debugger))
        for _ in range(_POLLS_BETWEEN_LISTS):
            before, seen = seen, {path: file_stamp(path) for path in paths}
            # A save counts once it has stood still for one poll, so a half-written file is never sent.
            still = {path: stamp for path, stamp in seen.items() if stamp == before.get(path)}
            if not still.items() <= tried.items():
                tried |= still
                # Unchanged ones are included, since one that failed may work after this save.
                try:
                    if report := await reload(debugger, saves=still):
                        debugger.emit(Noticed("\n".join(report)))
                except Exception as error:
                    debugger.faults.report(error)
            await asyncio.sleep(_POLL_SECONDS if seen == before else _SETTLING_SECONDS)
