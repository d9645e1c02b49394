"""Each live game's recording: where it is, saving it, and what becomes of it when the game ends."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ...protocol.errors import LocalError
from ...protocol.messages.recording import (
    FlushRecording,
    ReadRecording,
    RecordingPiece,
    RecordingSize,
    RecordingState,
)
from ...protocol.messages.session import Sync
from ...recording import unsaved
from ...recording.chunks import MOST_FILE_BYTES
from ..backends.launch import LaunchPlan
from ..backends.liveness import SILENT_SECONDS
from ..backends.recording_files import Contents, set_aside, write_copy
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Event, Exited, Joined, Stopped
from ..model.game import Game
from ..text import safe_line
from .crash_folder import keep_crash
from .errors import ErrorStops

_INTERRUPTED = 130


@dataclass
class Tape:
    """What the host knows of one game's recording."""

    state: RecordingState | None = None  # a child process sends none
    file: IO[bytes] | None = None  # held by the host, so that it outlasts the game
    kept_at: str = ""  # the user's own file, or where the host has put it after a crash
    has_crashed: bool = False

    @staticmethod
    async def of(game: Game) -> "Tape":
        """A game that has just joined may not have told yet."""
        if not game.state(Tape).state and game.is_live and not game.is_silent:
            with suppress(CommandError):
                await game.tell(Sync())
        return game.state(Tape)

    @property
    def why_not(self) -> str:
        """Empty if the run is recorded."""
        if not self.state:
            return "a child process, or what an `exec` has started, is not recorded by itself"
        return "" if self.state.path else safe_line(self.state.why or "recording is switched off")


def has_past(game: Game | None) -> bool:
    """As far as the host knows without asking."""
    if not game or game.is_past:
        return bool(game and game.is_live)
    tape = game.state(Tape)
    return not tape.why_not and (game.is_live or game.is_local or bool(tape.file))


async def measure(game: Game) -> RecordingSize:
    return await game.ask(FlushRecording(), RecordingSize)


async def save(game: Game, path: Path) -> Contents:
    """Raises CommandError or LocalError."""
    tape = await Tape.of(game)
    if tape.why_not:
        raise CommandError(f"this run is not recorded: {tape.why_not}")
    if game.is_live and tape.state and tape.state.is_kept and os.path.realpath(path) == tape.state.path:
        raise CommandError(f"the game is recording into {path} already")
    if tape.file:
        if game.is_live and not game.is_silent:
            with suppress(CommandError):  # it has ended meanwhile, and so has written all
                await measure(game)
        return write_copy(tape.file, path, is_own=True)
    if not game.is_live:
        where = f"is in {tape.kept_at}" if tape.kept_at else "has gone with it; save it while the game lives"
        raise CommandError(f"the game has {game.phase.value}, and its recording {where}")
    with TemporaryFile() as copy:
        await _fetch(game, copy)
        return write_copy(copy, path, is_own=game.is_local)


async def _fetch(game: Game, copy: IO[bytes]) -> None:
    size = (await measure(game)).size
    if not 0 < size <= MOST_FILE_BYTES:
        raise CommandError(f"the game says that its recording has {size:,} bytes, which none has")
    while copy.tell() < size:
        piece = await game.ask(ReadRecording(copy.tell()), RecordingPiece)
        if not piece.data:
            raise CommandError("the game has sent only a part of its recording")
        copy.write(piece.data[: size - copy.tell()])


def install(debugger: Debugger) -> None:
    recordings = _Recordings(debugger)
    debugger.handle(RecordingState, recordings.on_state)
    debugger.subscribe(recordings.on_event)
    debugger.before_kill.append(recordings.flush)
    debugger.after_close.append(recordings.close)


class _Recordings:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._held: dict[Game, str] = {}  # the paths of unsaved ones
        self._written: set[str] = set()  # by `--record`
        debugger.before_launch.append(self._set_aside)

    def on_state(self, game: Game, state: RecordingState) -> None:
        tape, name = game.state(Tape), safe_line(game.info.name)
        before, tape.state = tape.state, state
        if not before and state.path:
            self._hold(game, state)
        if state.why and not (before and before.why):
            news = f"the recording of {name} ends" if state.path else f"{name} is not recorded"
            self._debugger.on_notice(f"{news}{'' if state.path else ':'} {safe_line(state.why)}")

    def _hold(self, game: Game, state: RecordingState) -> None:
        """The game names the file, so it must be this user's game, and the file an unsaved recording."""
        tape, process = game.state(Tape), game.backend.process
        with suppress(OSError):
            if state.is_kept:
                tape.kept_at = safe_line(state.path)
                if process and process.plan.record_file:
                    self._written.add(process.plan.record_file)
                    tape.file = open(process.plan.record_file, "rb")  # noqa: SIM115
            elif game.is_local and unsaved.is_unsaved(state.path):
                tape.file = open(state.path, "rb")  # noqa: SIM115
                self._held[game] = state.path
                unsaved.hold(tape.file.fileno())

    def _set_aside(self, plan: LaunchPlan) -> None:
        """After a restart the file is for the new run, and the last one must not be lost."""
        if (record_file := plan.record_file) and record_file in self._written and os.path.exists(record_file):
            former = [it.state(Tape) for it in self._debugger.games if it.was_launched][-1]
            if former.file:
                former.file.close()  # Windows does not rename an open file
                former.file = None
            former.kept_at = set_aside(record_file)
            former.file = open(former.kept_at, "rb")  # noqa: SIM115
            self._debugger.on_notice(f"the recording of the last run is now {former.kept_at}")

    def on_event(self, event: Event) -> None:
        if isinstance(event, Stopped) and event.error and event.error.uncaught:
            event.game.state(Tape).has_crashed = True
        elif isinstance(event, Exited) and event.game:
            has_failed = event.code not in (0, None, _INTERRUPTED)
            if event.is_abrupt or (has_failed and not self._debugger.state(ErrorStops).uncaught):
                event.game.state(Tape).has_crashed = True
            self._keep_if_crashed(event.game)
        elif isinstance(event, Joined):
            for game in [game for game in self._held if game not in self._debugger.games]:
                self._drop(game)

    async def flush(self, game: Game) -> None:
        """The host is about to end the game, which would lose its last moment."""
        tape = game.state(Tape)
        if (tape.kept_at or tape.has_crashed or (tape.file and game.callstack)) and not game.is_silent:
            with suppress(CommandError, TimeoutError):
                await asyncio.wait_for(measure(game), SILENT_SECONDS)

    def close(self) -> None:
        for game in list(self._held):
            self._keep_if_crashed(game)
            self._drop(game)
        unsaved.sweep()

    def _drop(self, game: Game) -> None:
        tape = game.state(Tape)
        if tape.file:
            tape.file.close()
            tape.file = None
        with suppress(OSError):
            os.remove(self._held.pop(game))

    def _keep_if_crashed(self, game: Game) -> None:
        tape = game.state(Tape)
        if not (tape.has_crashed and tape.file) or tape.kept_at:
            return
        try:
            path = keep_crash(tape.file, game.info.name)
        except (OSError, LocalError) as error:
            self._debugger.on_complaint(f"cannot keep the recording of this crash: {error}")
        else:
            tape.kept_at = str(path)
            self._debugger.on_notice(f"the recording of this crash is kept; to see it: hitstop replay {path}")
