"""Watches today's code, while it is fed, for an error, an exit or a hang. Each ends the process."""

import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from .....recording.outcome import Outcome
from ....runtime import forks
from ....runtime.errors import describe_error
from ....runtime.game_modules import GameModules
from ....runtime.patcher import Patcher
from ....runtime.project import Project
from ....runtime.threads import InAgent, hide_our_frames
from ....world.source import Call
from ....world.ticks import ticks
from ..ending import exit_now, leave_word
from ..places_in_game import place_in_game


class Mishaps:
    def __init__(self, project: Project, folder: str, remark: Callable[[], str]) -> None:
        """`remark` tells of anything but the code that may have sent the game another way."""
        self._folder, self._remark = folder, remark
        self._place = partial(place_in_game, project, GameModules(project))
        self._ending = forks.new_lock()
        self._is_watching = True

    def watch(self, patcher: Patcher) -> None:
        patcher.on_undo(partial(setattr, self, "_is_watching", False))
        patcher.on_immediate_exit(self._on_exit_code)
        # Below `threading.excepthook`, which the game may replace.
        patcher.wrap(threading, "_make_invoke_excepthook", self._watch_thread)
        # An engine's native loop may report the game's error itself, and exit.
        patcher.audit("sys.excepthook", lambda hook, kind, error, trace: self._fail_if_games(error))
        patcher.audit("sys.unraisablehook", lambda _, lost: self._fail_if_games(lost.exc_value))
        patcher.after_import(
            "asyncio.base_events",
            lambda it: patcher.wrap(it.BaseEventLoop, "default_exception_handler", self._on_lost_in_task),
        )

    def on_main_end(self, error: BaseException | None, code: int) -> None:
        if isinstance(error, SystemExit) and code:
            said = f" ({error.code})" if isinstance(error.code, str) else ""
            self.fail(f"the game exited with code {code}{said}", error)
        elif error and code:
            self._fail_at(error)

    def give_up(self, why: str) -> NoReturn:
        self.fail(why, sys._getframe())

    def fail(self, why: str, where: FrameType | BaseException | None) -> NoReturn:
        self.end(False, why + self._place(where))

    def end(self, is_good: bool, message: str) -> NoReturn:
        with InAgent(), self._ending:  # the gate stays shut for the threads that still run
            message = "; ".join(filter(None, (message, self._remark())))
            exit_now(leave_word(self._folder, Outcome(is_good, ticks.count, message)))

    def _on_exit_code(self, code: int) -> None:
        if code:
            self.give_up(f"the game exited with code {code}")

    def _watch_thread(self, make_hook: Call) -> Call:
        plain = make_hook()

        def invoke(thread: threading.Thread) -> None:
            if not self._is_watching:
                plain(thread)
            elif (error := sys.exception()) and not isinstance(error, SystemExit):
                self._fail_at(error, f", in the thread {thread.name}")

        return invoke

    def _on_lost_in_task(self, log: Call, loop: object, context: dict[str, Any]) -> None:
        self._fail_if_games(context.get("exception"))
        log(loop, context)

    def _fail_if_games(self, error: BaseException | None) -> None:
        """The game would outlive it, so one in a library's own affairs does not count."""
        if error and self._place(error):
            self._fail_at(error)

    def _fail_at(self, error: BaseException, remark: str = "") -> NoReturn:
        with InAgent():
            hide_our_frames(error)
            with suppress(Exception):
                traceback.print_exception(error)
            self.end(False, describe_error(error) + self._place(error) + remark)
