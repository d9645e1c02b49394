"""What threads do during a stop: one serves the host, and the others wait."""

import itertools
import sys
from collections.abc import Callable
from queue import Empty
from threading import RLock, get_ident
from time import sleep
from typing import TYPE_CHECKING

from ...protocol.messages.control import Resumed
from ..inspection.callstack import describe_stop
from ..threads import game_frames, own
from .stop import HOLD, Stop

if TYPE_CHECKING:
    from ..agent import Agent

_IDLE_SECONDS = 0.03
_STACK_ROOM = 250  # a stop deep in a recursion needs frames of its own


class Halting:
    """`changed` is called whenever the engine's focus may have to change."""

    def __init__(self, agent: "Agent", changed: Callable[[], None]) -> None:
        self.stop: Stop | None = None
        self.holds_others = False
        self._agent = agent
        self._changed = changed
        self._lock = RLock()
        self._numbers = itertools.count(1)
        self._parked: set[int] = set()

    def claim(self, stop: Stop, is_wanted: Callable[[], bool] = lambda: True) -> bool:
        """False if another thread has stopped first."""
        with self._lock:
            if self.stop or not is_wanted():
                return False
            stop.number = 0 if stop.reason == HOLD else next(self._numbers)
            self.stop = stop
            return True

    def submit(self, task: Callable[[], object]) -> bool:
        with self._lock:
            if self.stop:
                self.stop.tasks.put(task)
            return self.stop is not None

    def serve(self, stop: Stop, on_end: Callable[[], None]) -> None:
        """Run a claimed stop to its end. `on_end` comes before any thread goes on."""
        agent, hooks, limit = self._agent, self._agent.hooks, sys.getrecursionlimit()
        is_real = stop.reason != HOLD
        halts_game_thread = is_real and get_ident() not in own
        sys.setrecursionlimit(limit + _STACK_ROOM)
        try:
            if is_real:
                self._hold_others()
                hooks.stop_begins(stop)
                if halts_game_thread:
                    hooks.thread_halts()
                self.announce(stop)
            while not stop.is_ending and agent.link.has_host and not agent.is_detached:
                try:
                    stop.tasks.get(timeout=_IDLE_SECONDS)()
                except Empty:
                    if is_real:
                        self._hold_others()
                    if halts_game_thread:
                        hooks.thread_idles()
        finally:
            self._finish(stop, on_end, halts_game_thread)
            if sys.getrecursionlimit() == limit + _STACK_ROOM:
                sys.setrecursionlimit(limit)

    def _finish(self, stop: Stop, on_end: Callable[[], None], halts_game_thread: bool) -> None:
        agent = self._agent
        stop.is_ending = True
        if halts_game_thread:
            agent.guarded(agent.hooks.thread_resumes)()
        if stop.reason != HOLD:
            agent.guarded(agent.hooks.stop_ends)(stop)
        agent.link.send(Resumed(stop.number), even_if_away=True)
        try:
            on_end()
        finally:
            with self._lock:
                self.stop, self.holds_others = None, False
            stop.let_go()
            stop.over.set()
        while not stop.tasks.empty():
            stop.tasks.get()()  # each finds that its stop is over, and says so
        self._changed()

    def announce(self, stop: Stop) -> None:
        stop.parked = set(self._parked)
        with self._agent.breakpoints.uncounted():
            callstack = describe_stop(self._agent, stop)
        if stop.error:
            self._agent.send(stop.error)
        self._agent.send(callstack)

    def announce_again(self, stop: Stop) -> None:
        """The frame has moved, so to the host this is the next stop."""
        self._agent.send(Resumed(stop.number))
        stop.number = next(self._numbers)
        self.announce(stop)

    def park(self) -> bool:
        """Wait out other threads' stops. True if there was one."""
        if not self.stop:
            return False
        hooks, ident = self._agent.hooks, get_ident()
        self._parked.add(ident)
        try:
            while stop := self.stop:
                hooks.thread_halts()
                try:
                    while not stop.over.wait(_IDLE_SECONDS):
                        hooks.thread_idles()
                finally:
                    hooks.thread_resumes()
        finally:
            self._parked.discard(ident)
        return True

    def _hold_others(self) -> None:
        if not self.holds_others and game_frames().keys() - {get_ident()}:
            self.holds_others = True
            self._changed()
            sleep(0.001)  # time for a busy thread to reach its line, so that the callstack shows it there
