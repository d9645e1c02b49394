"""The life of a test: it ends well when the input is over, and badly at the game's first error."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from ....recording.outcome import Outcome, write_outcome
from ....recording.reader import Recording
from ...runtime import forks
from ...runtime.errors import describe_error
from ...runtime.game_modules import GameModules
from ...runtime.project import Project
from ...runtime.threads import InAgent, hide_our_frames, spawn, stack_of
from ...world.gate import gate
from ...world.source import Call
from ...world.ticks import ticks
from . import stalls
from .feeder import Feeder
from .run import Run

_Places = Iterable[tuple[FrameType, int]]  # with their lines, the innermost first


class FedRun(Run):
    def __init__(self, recording: Recording, project: Project, folder: str) -> None:
        self._project, self._folder = project, folder
        self._feeder = Feeder(recording, self._give_up, self._pass)
        self._ending = forks.new_lock()
        super().__init__(self._feeder, GameModules(project))

    @property
    def given(self) -> int:
        return self._feeder.given

    def start(self) -> None:
        super().start()
        patcher = gate.patcher
        patcher.on_immediate_exit(self._on_exit_code)
        patcher.wrap(
            threading, "_make_invoke_excepthook", self._watch_thread
        )  # the game may replace the hook
        patcher.audit("sys.unraisablehook", lambda _, lost: self._fail_if_games(lost.exc_value))
        patcher.after_import(
            "asyncio.base_events",
            lambda it: patcher.wrap(it.BaseEventLoop, "default_exception_handler", self._on_lost_in_task),
        )
        spawn(partial(stalls.watch, self._feeder, self._hang, self._pass))

    def on_exit(self) -> None:
        self._pass("")

    def on_main_end(self, error: BaseException | None, code: int) -> None:
        if isinstance(error, KeyboardInterrupt):  # that is how the user has ended the recorded run
            self._pass("")
        elif isinstance(error, SystemExit) and code:
            said = f" ({error.code})" if isinstance(error.code, str) else ""
            self._fail(f"the game exited with code {code}{said}", _places_of(error))
        elif error and code:
            self._fail_at(error)

    def on_failed_check(self, report: str) -> None:
        self._end(False, report)

    def _on_exit_code(self, code: int) -> None:
        if code and gate.tape:
            self._give_up(f"the game exited with code {code}")

    def _watch_thread(self, make_hook: Call) -> Call:
        def invoke(thread: threading.Thread) -> None:
            if (error := sys.exception()) and not isinstance(error, SystemExit):
                self._fail_at(error, f", in the thread {thread.name}")

        return invoke

    def _on_lost_in_task(self, log: Call, loop: object, context: dict[str, Any]) -> None:
        self._fail_if_games(context.get("exception"))
        log(loop, context)

    def _fail_if_games(self, error: BaseException | None) -> None:
        """The game would outlive it, so one in a library's own affairs does not count."""
        if error and self._games_place(_places_of(error)):
            self._fail_at(error)

    def _fail_at(self, error: BaseException, remark: str = "") -> NoReturn:
        with InAgent():
            hide_our_frames(error)
            with suppress(Exception):
                traceback.print_exception(error)
            self._end(False, describe_error(error) + self._games_place(_places_of(error)) + remark)

    def _give_up(self, why: str) -> NoReturn:
        self._fail(why, _places_from(sys._getframe()))

    def _hang(self, why: str) -> NoReturn:
        self._fail(why, _places_from(sys._current_frames().get(self._feeder.clock.leader)))

    def _fail(self, why: str, places: _Places) -> NoReturn:
        self._end(False, why + self._games_place(places))

    def _games_place(self, places: _Places) -> str:
        for frame, line in places:
            if self._game_modules.has_namespace(frame.f_globals) and "__file__" in frame.f_globals:
                return f", at {self._project.short_name(frame.f_code.co_filename)}:{line}"
        return ""

    def _pass(self, message: str) -> NoReturn:
        recording = self._feeder.recording
        if recording.damage:  # the input that has been lost may be what mattered
            self._end(False, f"{recording.name} {recording.damage}")
        self._end(True, message)

    def _end(self, is_good: bool, message: str) -> NoReturn:
        with InAgent(), self._ending:
            write_outcome(self._folder, Outcome(is_good, ticks.count, message))
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):  # the game may have closed or replaced it
                    stream.flush()
            _exit_now(0 if is_good else 1)  # the gate stays shut for the threads that still run


_exit_now: Callable[[int], NoReturn] = getattr(os._exit, "__wrapped__", os._exit)


def _places_of(error: BaseException) -> _Places:
    return reversed(list(traceback.walk_tb(error.__traceback__)))


def _places_from(frame: FrameType | None) -> _Places:
    return [(each, each.f_lineno) for each in stack_of(frame)]
