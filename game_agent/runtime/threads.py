"""Telling the agent's work from the game's, thread by thread."""

import _signal  # type: ignore[import-not-found]
import _thread
import gc
import sys
import threading
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from contextlib import contextmanager, suppress
from operator import call, methodcaller
from threading import Thread, get_ident
from time import perf_counter, sleep
from types import CodeType, FrameType, SimpleNamespace
from typing import Any, Protocol, Self, TypeVar

agent_threads: set[int] = set()  # those that the agent started
in_agent: set[int] = set()  # those, and game threads while they do the agent's work; no event counts in them
overflow = SimpleNamespace(has_passed_stand_in=False)  # a flag, since there is no room left for a call

_turn = SimpleNamespace(last=(0, 0.0))  # the thread that has last renewed its turn, and when
_start_thread = _thread.start_new_thread
_AGENT_PACKAGE = __name__.removesuffix(".runtime.threads")
_NEVER = 2**31 - 2  # as the collector's threshold
_CRASHES = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT")


class AnyFrame(Protocol):
    """A frame, or a `Glimpse` of one."""

    @property
    def f_back(self) -> Self | None: ...
    @property
    def f_code(self) -> CodeType: ...
    @property
    def f_lasti(self) -> int: ...
    @property
    def f_lineno(self) -> int: ...
    @property
    def f_globals(self) -> dict[str, Any]: ...


_Frame = TypeVar("_Frame", bound=AnyFrame)
_Result = TypeVar("_Result")


class Interrupted(BaseException):
    """Ends game code that the agent is running. No `except Exception` catches it."""


class InAgent:
    """Marks this thread as doing the agent's work."""

    def __enter__(self) -> None:
        self._outermost = get_ident() not in in_agent
        in_agent.add(get_ident())

    def __exit__(self, *error: object) -> None:
        if self._outermost:
            in_agent.discard(get_ident())


def spawn(work: Callable[[], object]) -> int:
    """Start a thread that `threading` does not list, and that never holds up the game's exit."""
    started = _thread.allocate_lock()
    started.acquire()

    def run() -> None:
        ident = get_ident()
        agent_threads.add(ident)
        in_agent.add(ident)
        started.release()
        try:
            with suppress(Interrupted):
                work()
        finally:
            agent_threads.discard(ident)
            in_agent.discard(ident)

    with _no_signals():
        ident = _start_thread(run, ())
    started.acquire()
    return ident


@contextmanager
def _no_signals() -> Iterator[None]:
    """A new thread inherits this mask. Without it, it would get the signals that the game has blocked."""
    if sys.platform == "win32":
        yield
    else:
        before = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
        try:
            crashes = {getattr(_signal, name) for name in _CRASHES}
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals() - crashes)
            yield
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, before)


def is_agent_frame(frame: AnyFrame) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_AGENT_PACKAGE)


def hide_our_frames(error: BaseException) -> None:
    """Before a bare `raise`, which adds none, so that the game's traceback is a plain run's."""
    if error.__class__ is RecursionError:
        overflow.has_passed_stand_in = True
    trace = error.__traceback__
    while trace and is_agent_frame(trace.tb_frame):
        trace = trace.tb_next
    BaseException.with_traceback(error, trace)


def started_threads() -> list[Thread]:
    """`threading.enumerate` takes a lock, which a thread that waits for its turn in a replay may hold."""
    return [*vars(threading)["_active"].values(), *vars(threading)["_limbo"]]


def uncollected(function: Callable[..., _Result], *arguments: object) -> _Result:
    """For all that calls `sys._current_frames`. On 3.11 a collection can start while that holds a lock.

    If a callback or a `__del__` then lets a thread start or end, the process hangs for good (CPython's
    gh-106883). This raises the threshold, since a game is far more likely to use `gc.disable` meanwhile.
    """
    if sys.version_info >= (3, 12) or (threshold := gc.get_threshold()[0]) == _NEVER:
        return function(*arguments)
    try:
        gc.set_threshold(_NEVER)
        return function(*arguments)
    finally:
        if gc.get_threshold()[0] == _NEVER:
            gc.set_threshold(threshold)


def renew_turn() -> None:
    """Before we hold something of the game's for a few lines, during which no other thread should drop it.

    Nobody can take the GIL from us until one switch interval after we got it, so get it afresh at half that.
    """
    thread, since = _turn.last
    if thread != get_ident() or perf_counter() - since > sys.getswitchinterval() / 2:
        sleep(0)
        _turn.last = get_ident(), perf_counter()


def _of_tops(read: Callable[[dict[int, FrameType]], _Result]) -> _Result:
    """`read` is written in C, so no other thread runs until the frames that it leaves out are dropped."""
    return uncollected(next, map(read, map(call, [sys._current_frames])))  # type: ignore[no-any-return]


class Tops:
    """The innermost frame of each game thread, read as from a dict, and fetched only when asked for.

    Holding the frame of a thread that runs on makes its variables die late: for such a look, see `glimpses`.
    """

    def get(self, thread: int) -> FrameType | None:
        if thread in agent_threads:
            return None
        if thread != get_ident():
            frame: FrameType | None = _of_tops(methodcaller("get", thread))
            return frame
        frame = sys._getframe(1)
        while frame and is_agent_frame(frame):
            frame = frame.f_back
        return frame

    def keys(self) -> KeysView[int]:
        own = get_ident()
        others = [it for it in _of_tops(list) if it != own and it not in agent_threads]
        return dict.fromkeys([*others, own] if self.get(own) else others).keys()

    def items(self) -> ItemsView[int, FrameType]:
        return {thread: top for thread in self if (top := self.get(thread))}.items()

    def values(self) -> ValuesView[FrameType]:
        return dict(self.items()).values()

    def __iter__(self) -> Iterator[int]:
        return iter(self.keys())

    def __contains__(self, thread: object) -> bool:
        return thread in self.keys()

    def __len__(self) -> int:
        return len(self.keys())


def top_frames() -> dict[int, FrameType]:
    """Of every thread, ours too."""
    return uncollected(sys._current_frames)


def game_frames() -> Tops:
    """Of the game's threads. For the calling one it leaves our own frames out."""
    return Tops()


def stack_of(frame: _Frame | None) -> list[_Frame]:
    stack = []
    while frame:
        stack.append(frame)
        frame = frame.f_back
    return stack


def running_frames() -> list[FrameType]:
    """Every frame of every thread of the game's. For a stop; while threads run, see `glimpses`."""
    return [frame for top in game_frames().values() for frame in stack_of(top)]
