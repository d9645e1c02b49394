"""Sleeps and timeouts on game time.

A wait is made as the game asked. Only if it runs out, and game time has stood still meanwhile, is it made
again for the rest. All else that waits is built on these few calls: `threading`, `queue`, futures, asyncio,
`subprocess` and `multiprocessing`.

A `__del__` may wait after Python has cleared our globals and the built-ins, so at shutdown
each call is the plain one.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import math
import select
import sys
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from ..runtime.glimpses import glimpses
from ..runtime.hooks import Hook
from ..runtime.patcher import Patcher
from ..runtime.threads import hide_our_frames, is_agent_frame
from .callers import caller_past_gate
from .clocks import GameClock, true_time

_Call = Callable[..., Any]
_NAP_SECONDS = 0.02  # at least, between two looks at a frozen clock
_WAIT_TIMEOUT = 258  # of Windows
_WAITING_MODULES = (__name__, f"{__package__}.gate", "threading", "queue")


class _Kind(NamedTuple):
    """How a function takes its timeout, and how it tells that it ran out."""

    position: int  # counting `self`
    has_run_out: _Call = lambda result, *args: not result
    error: type[Exception] | tuple[()] = ()
    is_in_milliseconds: bool = False


class Waits:
    def __init__(self, clock: GameClock) -> None:
        self.held_up: Hook[[]] = Hook()  # on a thread whose wait would have run out by now
        self.now = clock.dial(true_time).read
        self._clock = clock
        self._on_true_time: set[int] = set()

    def install(self, patcher: Patcher) -> None:
        def patch(owner: object, name: str, kind: _Kind) -> None:
            if plain := getattr(owner, name, None):  # it depends on the system, and on Python's version
                patcher.stand_in(owner, name, self._on_game_time(plain, kind))

        patcher.stand_in(time, "sleep", self._sleep_on_game_time(time.sleep))
        patch(_thread.LockType, "acquire", _Kind(2))
        patch(_thread.RLock, "acquire", _Kind(2))
        patch(getattr(_thread, "_ThreadHandle", None), "join", _Kind(1, lambda _, it, *__: not it.is_done()))
        patch(SimpleQueue, "get", _Kind(2, lambda *_: False, Empty))
        patch(select, "select", _Kind(3, lambda ready, *_: not any(ready)))
        patch(getattr(select, "epoll", None), "poll", _Kind(1))
        patch(getattr(select, "kqueue", None), "control", _Kind(3))
        patch(_signal, "sigtimedwait", _Kind(1))
        if sys.platform == "win32":
            for name, position in (("WaitForSingleObject", 1), ("WaitForMultipleObjects", 2)):
                kind = _Kind(position, lambda result, *_: result == _WAIT_TIMEOUT, is_in_milliseconds=True)
                patch(__import__("_winapi"), name, kind)
        elif hasattr(select, "poll"):
            patch(type(select.poll()), "poll", _Kind(1, is_in_milliseconds=True))
        patcher.after_import(
            "_multiprocessing", lambda it: patch(getattr(it, "SemLock", None), "acquire", _Kind(2))
        )

    def wait(
        self,
        seconds: float,
        attempt: Callable[[float], Any],
        has_run_out: Callable[[Any], object] = lambda result: True,
        error: type[Exception] | tuple[()] = (),
    ) -> Any:
        """Calls `attempt(seconds)`, and again with what is left if it ran out because of a stop."""
        if self._clock.exempts_thread() or _thread.get_ident() in self._on_true_time:
            return attempt(seconds)
        since, end = self.mark(), self.now() + seconds
        while True:
            began = true_time()
            try:
                result = attempt(seconds)
            except error:
                if not (seconds := self._rest(since, end, began + seconds / 2)):
                    raise
            else:
                if not (has_run_out(result) and (seconds := self._rest(since, end, began + seconds / 2))):
                    return result

    def on_true_time(self, function: _Call, /, *args: Any) -> Any:
        """Calls it with waits that no stop holds back."""
        self._on_true_time.add(ident := _thread.get_ident())
        try:
            return function(*args)
        finally:
            self._on_true_time.discard(ident)

    def mark(self) -> int:
        """For `has_frozen_since`."""
        return self._clock.freezes - self._clock.is_frozen

    def has_frozen_since(self, mark: int) -> bool:
        return self._clock.freezes != mark

    def _rest(self, since: int, end: float, halfway: float) -> float:
        # A call that came back early was told not to block, whatever its timeout.
        if not self.has_frozen_since(since) or true_time() < halfway:
            return 0
        if self._clock.is_frozen:
            self.held_up()
        left: float = end - self.now()
        return 0 if left <= 0 else max(left, _NAP_SECONDS * self._clock.is_frozen)

    def _sleep_on_game_time(self, plain: _Call) -> _Call:
        is_finalizing = sys.is_finalizing

        def sleep(*args: Any, **kwargs: Any) -> Any:
            if is_finalizing():
                return plain(*args, **kwargs)
            try:
                if len(args) == 1 and not kwargs and isinstance(args[0], (int, float)) and args[0] > 0:
                    return self.wait(args[0], plain)
                return plain(*args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        return sleep

    def _on_game_time(self, plain: _Call, kind: _Kind) -> _Call:
        position, is_finalizing = kind.position, sys.is_finalizing

        def wait(*args: Any, **kwargs: Any) -> Any:
            if is_finalizing():
                return plain(*args, **kwargs)
            try:
                if kwargs or len(args) > position:
                    timeout = args[position] if len(args) > position else kwargs.get("timeout")
                    if isinstance(timeout, (int, float)) and timeout > 0:
                        return self._call_with_timeout(plain, kind, timeout, args, kwargs)
                    return plain(*args, **kwargs)
                return plain(*args)
            except BaseException as error:
                hide_our_frames(error)
                raise

        return wait

    def _call_with_timeout(
        self, plain: _Call, kind: _Kind, timeout: float, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        clock, position = self._clock, kind.position
        if clock.is_frozen and (caller := caller_past_gate(2)) and is_agent_frame(caller):
            clock.end_loan()  # a stop is waiting for its next command, so the user's expression is over
        whole = timeout / 1000 if kind.is_in_milliseconds else timeout

        def attempt(seconds: float) -> Any:
            if seconds is whole:
                return plain(*args, **kwargs)
            rest = math.ceil(seconds * 1000) if kind.is_in_milliseconds else seconds
            if len(args) > position:
                return plain(*args[:position], rest, *args[position + 1 :], **kwargs)
            return plain(*args, **kwargs | {"timeout": rest})

        return self.wait(whole, attempt, lambda result: kind.has_run_out(result, *args), kind.error)


def blocked_at(thread: int) -> tuple[int, int] | None:
    """The instruction that another thread is at. None if that is in the agent, or a sleep."""
    frame = glimpses().get(thread)
    while frame and frame.f_globals.get("__name__") in _WAITING_MODULES and frame.f_code.co_name != "sleep":
        frame = frame.f_back
    return (id(frame.f_code), frame.f_lasti) if frame and not is_agent_frame(frame) else None
