"""Where the user's expressions run, and what happens when one waits or cannot be ended."""

import builtins
import sys
from collections.abc import Callable
from functools import partial
from math import inf
from threading import get_ident, main_thread
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from ..engines.registry import engines
from ..inspection.attributes import MISSING
from ..inspection.cancellable import Call, Cancellable
from ..inspection.evaluate import main_globals, shared_names
from ..inspection.handles import Handles
from ..inspection.our_names import LAST, TICK
from ..runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names
from ..runtime.faults import guarded, safely
from ..runtime.glimpses import glimpses
from ..runtime.hooks import Hook, Hooks
from ..runtime.limits import explain
from ..runtime.outbox import Outbox
from ..runtime.standstill import Standstill, instruction_of
from ..runtime.threads import InAgent, agent_threads, game_frames, spawn
from ..world.ticks import ticks
from ..world.waits import blocked_at
from .control import Control
from .dispatch import Dispatcher

_Result = TypeVar("_Result")
_WAITING_SECONDS = 0.05  # at one place, after which an expression counts as waiting
_BLOCKED_SECONDS = 0.3
_LONG_WAIT_SECONDS = 2.0
_INTERRUPTS_TO_BE_STUCK = 5


class Scope(NamedTuple):
    frame: FrameType | None  # None stands for `__main__`
    extra: dict[str, object]  # names from outside that frame
    scratch: dict[str, object]  # names that the user has made up

    @property
    def names(self) -> dict[str, object]:
        return self.extra | self.scratch


class Evaluations(Cancellable):
    """A request names its stop by number. Number 0 is a game that is not stopped."""

    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, control: Control) -> None:
        super().__init__()
        self.blocked: Hook[[bool]] = Hook()  # at each poll: whether an expression stays blocked, in no sleep
        # Around work for the user while the game is not stopped.
        self.begins_in_game: Hook[[]] = Hook()
        self.ends_in_game: Hook[[]] = Hook()
        self.group_roots: Callable[[set[str]], dict[str, object]] = lambda names: {}
        self._dispatcher, self._outbox, self._control = dispatcher, outbox, control
        self._running_scratch: dict[str, object] = {}
        self._standstill = Standstill()
        self._stuck: Call | None = None
        hooks.poll.add(self._poll)
        hooks.stop_begins.add(self._running_scratch.clear)
        for hook in (hooks.host_left, hooks.detached):
            hook.add(self.cancel)
            hook.add(self._running_scratch.clear)

    def run(self, work: Callable[[], _Result], patience: float = inf) -> _Result:
        if self._control.stop:
            return super().run(work, patience)
        self.begins_in_game()
        try:
            return super().run(work, patience)
        finally:
            self.ends_in_game()

    def handles_of(self, number: int) -> Handles | None:
        stop = self._control.stop
        return stop.handles if stop and number else None

    def scope_of(self, number: int, handle: int, names: frozenset[str]) -> Scope:
        """For an expression with these names."""
        if (stop := self._control.stop) and number:
            frame = stop.handles.frame(handle).frame if handle else None
            return Scope(frame, self.names_beyond(frame, names - stop.scratch.keys()), stop.scratch)
        return self.running_scope(names)

    def names_beyond(self, frame: FrameType | None, names: frozenset[str]) -> dict[str, object]:
        """At a stop. A name that `entities` prints evaluates in any frame that has no other use for it."""
        found = _names_of_launched_game(frame, names) if frame else {}
        own = (*variable_names(frame.f_code), *frame.f_globals) if frame else main_globals()
        if lacking := set(names.difference(own, found, vars(builtins), shared_names, (LAST, TICK))):
            with InAgent():
                roots = safely(self.group_roots, lacking) or {}
            for name in roots if self._control.stop else ():
                explain(f"where the chosen frame has no `{name}`, that means what it does in `entities`")
            found |= roots
        return found

    def running_scope(self, names: frozenset[str]) -> Scope:
        """A game's state is often in the variables of its loop, so those come first, from the inside out."""
        is_ours = get_ident() in agent_threads
        top = game_frames().get(ticks.thread or main_thread().ident or 0) if is_ours else sys._getframe(1)
        frames = engines.services.game_modules.frames_from(top)
        calls = [
            it for it in frames if is_function_frame(it) and not names.isdisjoint(variable_names(it.f_code))
        ]
        frame = calls[0] if calls else None
        if not frame and main_globals().keys().isdisjoint(names):
            frame = next((each for each in frames if not each.f_globals.keys().isdisjoint(names)), None)
        extra = {name: it for call in calls[:0:-1] for name, it in read_locals(call).items() if name in names}
        own = variable_names(frame.f_code) if frame else ()
        for name in names.difference(own, extra):
            if name not in (frame.f_globals if frame else main_globals()) and not hasattr(builtins, name):
                if (value := _find(name, frames)) is not MISSING:
                    extra[name] = value
        return Scope(frame, extra, self._running_scratch)

    def _poll(self, elapsed: float) -> None:
        if not (calls := self.calls):
            self._standstill.see(None, elapsed)
            self.blocked(False)
            return
        call, halting = calls[-1], self._control.halting
        before, blocked = self._standstill.seconds, blocked_at(call.thread)
        self._standstill.see((call, blocked or _top_instruction(call.thread)), elapsed)
        waited = self._standstill.seconds
        self.blocked(blocked is not None and waited > _BLOCKED_SECONDS)
        if waited > _WAITING_SECONDS:
            halting.let_newly_parked_run(lambda: call.is_running)
        if before <= _LONG_WAIT_SECONDS < waited and halting.parked:
            self._outbox.notify("the expression is waiting, perhaps for a stopped thread; Ctrl-C ends it")
        if call.interrupts >= _INTERRUPTS_TO_BE_STUCK and call is not self._stuck:
            self._stuck = call
            self._dispatcher.give_up_on(
                call.thread, "cancelled, but its thread is in a call that cannot be ended"
            )
            spawn(guarded(partial(halting.serve_instead, lambda: call.is_running)))


def _names_of_launched_game(frame: FrameType, names: frozenset[str]) -> dict[str, object]:
    """In a launcher's loop no frame is the game's, so there is none to go `up` to for its names."""
    if engines.services.game_modules.frames_from(frame):
        return {}
    own, games = {*variable_names(frame.f_code), *frame.f_globals}, main_globals()
    return {name: games[name] for name in names - own if name in games}


def _top_instruction(thread: int) -> object:
    top = glimpses().get(thread)
    return top and instruction_of(top)


def _find(name: str, frames: list[FrameType]) -> Any:
    """The other places from which `entities` names things."""
    for namespace in (main_globals(), *(frame.f_globals for frame in frames), sys.modules):
        if name in namespace:
            return namespace[name]
    roots = (root for each in engines.tell(lambda engine: engine.roots) for root in each or ())
    return next((value for root, value in roots if root == name), MISSING)
