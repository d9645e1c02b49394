"""`after` on game time. Tcl's timers run through a stop, so one that comes early is set again."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import get_ident
from types import FunctionType, MethodType
from typing import Any
from weakref import ref

from ..kit import EngineServices, gate, true_time
from .interpreters import Call, Interpreter, interpreters

_NEVER_MS = 1 << 30


@dataclass(eq=False)
class Timer:
    interpreter: Interpreter
    chain: "Chain"
    delay: float | None  # seconds, or None until Tk is idle
    due: float
    freezes: int  # that game time had had when it was set
    command: str = ""
    name: str = ""  # as the game knows it
    real_name: str = ""


class Timers:
    def __init__(self, tkinter: Any, services: EngineServices) -> None:
        self.pending: dict[tuple[int, str], Timer] = {}  # by interpreter and name
        self.being_set: dict[int, Timer] = {}  # by thread
        self._clock = services.clock
        self._now: Callable[[], float] = services.clock.dial(true_time).read
        services.wrap(tkinter.Misc, "after", self._after)
        services.wrap(tkinter.Misc, "after_cancel", self._cancel)

    def _after(self, after: Call, widget: Any, ms: Any, func: Any = None, *args: Any, **kwargs: Any) -> Any:
        if func is None:
            return self._clock.waiting(after, widget, ms, func, *args, **kwargs)
        if (delay := _seconds(ms)) is None and ms != "idle":
            return after(widget, ms, func, *args, **kwargs)  # which tells the game what is wrong
        now = gate.retry.seconds if gate.retry and gate.is_catching_up else self._now()
        interpreter = interpreters.of(widget.tk)
        timer = Timer(interpreter, Chain(func), delay, now + (delay or 0), self._clock.freezes)
        self.being_set[get_ident()] = timer
        try:  # on a retry's way only the recording fires it
            name = after(widget, _NEVER_MS if gate.is_catching_up else ms, func, *args, **kwargs)
        finally:
            self.being_set.pop(get_ident(), None)
        timer.name = timer.real_name = str(name)
        self.pending[interpreter.number, timer.name] = timer
        if not timer.command:  # it has fired by now, on its interpreter's thread
            self.pending.pop((interpreter.number, timer.name), None)
        return name

    def _cancel(self, cancel: Call, widget: Any, id: Any) -> None:
        cancel(widget, id)
        self.pending.pop((interpreters.of(widget.tk).number, str(id)), None)

    def real_name(self, tk: Any, name: Any) -> Any:
        timer = self.pending.get((interpreters.of(tk).number, str(name)))
        return timer.real_name if timer else name

    def as_known(self, tk: Any, real_names: tuple[Any, ...]) -> tuple[str, ...]:
        """As `after info` would list them, with the newest first."""
        known = {it.real_name: it.name for it in list(self.pending.values()) if it.interpreter.tk is tk}
        names = (known.get(name, name) for name in map(str, real_names))
        return tuple(sorted(names, key=lambda name: (len(name), name), reverse=True))

    def postpones(self, timer: Timer) -> bool:
        """Tcl has just fired it."""
        if timer.freezes == self._clock.freezes or timer.delay is None:
            return False
        left = timer.due - self._now()
        if is_early := left > 0 or self._would_overtake(timer):
            self._set_again(timer, max(left, 0))
        return is_early

    def _would_overtake(self, timer: Timer) -> bool:
        """One that is due before it may have been set again a moment ago."""
        return any(
            other.interpreter is timer.interpreter
            and other.delay is not None  # waiting for such a one would keep Tk from being idle
            and other.due < timer.due
            and other.real_name != other.name
            and other.interpreter.ask("after", "info", other.real_name)
            for other in list(self.pending.values())
        )

    def has_fired(self, timer: Timer) -> None:
        timer.command = ""
        self.pending.pop((timer.interpreter.number, timer.name), None)
        if gate.is_fed:
            timer.interpreter.ask("after", "cancel", timer.real_name)

    def start_all(self, seconds: float) -> None:
        """At a retry's arrival, which has come after that much game time."""
        for timer in list(self.pending.values()):
            if timer.interpreter.is_here and timer.interpreter.ask("after", "info", timer.real_name):
                timer.interpreter.ask("after", "cancel", timer.real_name)
                self._set_again(timer, left := max(timer.due - seconds, 0))
                timer.due = self._now() + left

    def _set_again(self, timer: Timer, seconds: float) -> None:
        ms = "idle" if timer.delay is None else math.ceil(seconds * 1000)
        timer.real_name = str(timer.interpreter.ask("after", ms, timer.command))


def _seconds(ms: Any) -> float | None:
    is_whole = hasattr(type(ms), "__index__") or (type(ms) is str and ms.isdecimal())
    return int(ms) / 1000 if is_whole else None


class Chain:
    """Timers that set each other: those of one function, and for a method those of one object.

    A replay has to tell them apart in the same way, so no address that may be used again counts.
    """

    def __init__(self, function: Any) -> None:
        self._owner: object = None
        if type(function) is MethodType:
            with suppress(TypeError):
                self._owner = ref(function.__self__)  # while it is held, Python gives this one again
            function = function.__func__
        code = function.__code__ if type(function) is FunctionType else None
        name = (code.co_qualname, code.co_firstlineno) if code else type(function).__name__
        self._key = name, id(self._owner)

    def __eq__(self, other: object) -> bool:
        return type(other) is Chain and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)
