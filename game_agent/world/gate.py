"""The one gate for all that a game reads from outside. It is open, recording or replaying.

A reading is recorded at the outermost door: whatever that call reads in turn goes past the gate, and in a
replay does not happen at all. The debugger's own readings go past it too.

Which libraries are imported, and when, depends on the debugger. So a reading that a library makes while it
is being imported has no place in the order. It is a fact, found by the library's name.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import get_ident
from types import FrameType
from typing import Any

from ..runtime.faults import as_game
from ..runtime.forks import new_lock
from ..runtime.hooks import Hook
from ..runtime.patcher import Patcher
from ..runtime.threads import hide_our_frames, in_agent
from .callers import Caller, Callers
from .retry import Retry
from .source import NOTHING, Call, Nature, Source
from .tape import Lane, Tape

_GAME, _AGENT, _ORDER = Caller.GAME, Caller.AGENT, Nature.ORDER  # a member of an enum is slow to look up
_NAP_SECONDS, _NAPS = 0.1, 20  # many, so that one stall of a busy machine does not use up the patience


class Gate:
    def __init__(self) -> None:
        self.tape: Tape | None = None
        self.retry: Retry | None = None  # in a run that began as one
        self.patcher = Patcher()  # undone when the recording ends
        self.lanes: dict[int, Lane] = {}  # by thread. One that native code or a door has started has none.
        self.idents: set[int] = set()  # of every thread that has had a lane. A replay's are others.
        self.has_threads = False
        self.threads_begin: Hook[[]] = Hook()  # just before the second starts
        self.folder = ""  # a replay's own: the one place where it may write
        self.is_confined = False  # the kernel keeps native code to that too
        leading = new_lock()
        self._take_lead, self._leave_lead = leading.acquire, leading.release  # before these are sources
        self.callers = Callers(lambda namespace: False)
        self.in_condition: Callable[[FrameType], bool] | None = None  # set once one has been compiled in
        self.callbacks: dict[str, Callable[[Any], object]] = {}  # what a replay does for each `call_back`
        # An engine calls it with a class that it keeps in dicts alone, whose order no hash decides,
        # and with the methods that look up many of those and add none.
        self.kept_in_dicts: Hook[[type, Sequence[tuple[type, str]]]] = Hook()
        self.callback_is_next: Hook[[str, Any]] = Hook()  # in a replay, on the thread that will get it

    @property
    def is_replay(self) -> bool:
        return bool(self.tape and self.tape.is_replay)

    @property
    def is_catching_up(self) -> bool:
        return bool(self.retry and self.retry.is_catching_up)

    @property
    def is_fed(self) -> bool:
        """Today's code gets a recording's input, in a test or a retry."""
        return bool(self.tape and self.tape.is_test) or self.is_catching_up

    @property
    def is_quiet(self) -> bool:
        """Every other thread of the game's waits in a reading, so a replay has it at the same place."""
        ident = get_ident()
        return all(lane.is_inside for thread, lane in list(self.lanes.items()) if thread != ident)

    @property
    def is_outermost(self) -> bool:
        """This thread has a lane, and is in no reading."""
        return bool(self.tape and (lane := self.lanes.get(get_ident())) and not lane.is_inside)

    @property
    def is_aside(self) -> bool:
        """This thread is at work that is no part of the recorded run."""
        return not (lane := self.lanes.get(get_ident())) or _is_aside(lane)

    @property
    def is_in_door(self) -> bool:
        """This thread is in a reading of the game's, so what now reaches the game needs `call_back`."""
        lane = self.lanes.get(get_ident())
        return bool(lane and lane.is_inside and self.tape and not _is_aside(lane))

    def declare(self, owner: Any, name: str, source: Source) -> None:
        """From now on, a module's function or a class's method is a source. A missing one is passed over."""
        if plain := getattr(owner, name, None):
            self.patcher.stand_in(owner, name, self.through(source, plain))

    def through(self, source: Source, plain: Call) -> Call:
        """`plain`, with its result recorded or replayed."""
        when, getframe = source.when, sys._getframe

        def read(*args: Any, **kwargs: Any) -> Any:
            if not (tape := self.tape):  # as in a `__del__`, after Python has cleared our globals
                return plain(*args, **kwargs)
            try:
                lane = self.lanes.get(ident := get_ident())
                if not lane or lane.is_inside:
                    return plain(*args, **kwargs)
                if when and not (applies := _ask(when, args, kwargs)):
                    return plain(*args, **kwargs)
                if lane.is_aside or ident in in_agent or self.in_condition:
                    caller = self._caller(tape, lane, getframe().f_back)
                else:
                    caller = self.callers.behind(getframe().f_back)
                if caller is _AGENT:
                    return plain(*args, **kwargs)
                if when and applies is NOTHING:
                    return _unforeseen(tape, source, plain, args, kwargs)
                return self._pass(tape, lane, caller, source, plain, args, kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        return read

    def read(self, source: Source, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        """A reading that the agent makes on the game's behalf, whatever the stack shows."""
        tape, lane = self.tape, self.lanes.get(get_ident())
        if not tape or not lane or lane.is_inside:
            return call(*args, **kwargs)
        return self._pass(tape, lane, None if _is_aside(lane) else _GAME, source, call, args, kwargs)

    def lane_behind(self, frame: FrameType | None) -> Lane | None:
        """This thread's, if a reading from that frame would have a place in the order."""
        tape, lane = self.tape, self.lanes.get(get_ident())
        return (
            lane
            if tape and lane and not lane.is_inside and self._caller(tape, lane, frame) is _GAME
            else None
        )

    def call_back(self, name: str, data: object, function: Call, /, *args: Any, **kwargs: Any) -> Any:
        """For a call from outside into the game. A replay calls `callbacks[name](data)` in its place."""
        tape, lane = self.tape, self.lanes.get(get_ident())
        if not tape or not lane or _is_aside(lane):
            return as_game(function, *args, **kwargs)
        was_inside, lane.is_inside = lane.is_inside, True
        was_calling, lane.is_calling = lane.is_calling, False
        try:
            tape.write_call(lane, name, [was_inside, data])
            lane.is_inside = False
            return as_game(function, *args, **kwargs)
        finally:
            lane.is_inside = was_inside
            if was_inside and self.has_threads:
                tape.begin(lane)
            lane.is_calling = was_calling

    def aside(self, function: Call, /, *args: Any) -> Any:
        """For our own work on a game's thread, which may run the game's code."""
        if not (lane := self.lanes.get(get_ident())):
            return function(*args)
        before = lane.is_aside, lane.acts_for_user
        lane.is_aside, lane.acts_for_user = True, False
        try:
            return function(*args)
        finally:
            lane.is_aside, lane.acts_for_user = before

    def unrecorded(self, function: Call, /, *args: Any, **kwargs: Any) -> Any:
        """For a library's work that gives the game nothing, and that a replay may leave out."""
        lane = self.lanes.get(get_ident()) or Lane(-1)
        before, lane.is_inside = lane.is_inside, True
        try:
            return as_game(function, *args, **kwargs)
        finally:
            lane.is_inside = before

    @contextmanager
    def for_user(self) -> Iterator[None]:
        """What the game's code reads in this block is recorded, though the agent runs it."""
        lane = self.lanes.get(get_ident()) or Lane(-1)
        before, lane.acts_for_user = lane.acts_for_user, True
        try:
            yield
        finally:
            lane.acts_for_user = before

    def _caller(self, tape: Tape, lane: Lane, frame: FrameType | None) -> Caller | str | None:
        """None is an onlooker: code of the game's or the user's, which a replay runs at other times."""
        if _is_aside(lane):
            is_live = not (tape.is_replay or self.is_catching_up)
            return _AGENT if is_live or self.callers.behind_onlooker(frame) is _AGENT else None
        caller = self.callers.behind(frame)
        if self.in_condition and frame and caller is not _AGENT and self.in_condition(frame):
            return None
        return caller

    def _pass(
        self,
        tape: Tape,
        lane: Lane,
        caller: Caller | str | None,
        source: Source,
        call: Call,
        args: Any,
        kwargs: Any,
    ) -> Any:
        lane.is_inside = True
        try:
            if caller is not _GAME or source.key:
                return self._pass_unordered(tape, lane, caller, source, call, args, kwargs)
            lane.readings += 1
            if self.has_threads and not source.leads:
                tape.begin(lane)
            if tape.is_replay:
                return tape.recorded(lane, source, call, args, kwargs)
            if self.retry:
                self.retry.await_turn(lane, source, args, kwargs)
                call = self.retry.instead(lane, source, NOTHING, call)
            if source.leads:
                return self._write_and_call(tape, lane, source, NOTHING, call, args, kwargs)
            try:
                lane.is_calling = True
                if lane.before_call:
                    lane.before_call()
                result = call(*args, **kwargs)
            except BaseException as error:
                lane.is_calling = False
                tape.write(lane, source, NOTHING, error, True, args, kwargs)
                raise
            lane.is_calling = False
            if not self.has_threads or source.nature is not _ORDER:
                tape.write(lane, source, NOTHING, result, False, args, kwargs)
            elif self._take_lead(False) or self._wait_for_lead(tape):
                try:  # what it saves may depend on the entries before it
                    tape.write(lane, source, NOTHING, result, False, args, kwargs)
                finally:
                    self._leave_lead()
            return result
        finally:
            if self.retry and caller is _GAME and not source.key:
                self.retry.end_turn(lane, source)
            lane.is_inside = False

    def _pass_unordered(
        self,
        tape: Tape,
        lane: Lane,
        caller: Caller | str | None,
        source: Source,
        call: Call,
        args: Any,
        kwargs: Any,
    ) -> Any:
        """An onlooker's reading, or a fact: a source's that has a key, or a library's during its import."""
        if caller is None:
            if self.retry and self.retry.is_catching_up:
                return self.retry.look(source, call, args, kwargs)
            return tape.look(source, call, args, kwargs) if tape.is_replay else call(*args, **kwargs)
        if source.key:
            if (key := _ask(source.key, args, kwargs)) is NOTHING:
                return _unforeseen(tape, source, call, args, kwargs)
        elif source.nature is _ORDER:
            return call(*args, **kwargs)
        else:
            subject = str(caller), source.name
            count = lane.imports[subject] = lane.imports.get(subject, 0) + 1
            key = caller, count
        if tape.is_replay:
            return tape.fact(lane, source, key, call, args, kwargs)
        if self.retry:
            call = self.retry.instead(lane, source, key, call)
        if source.leads:
            return self._write_and_call(tape, lane, source, key, call, args, kwargs)
        try:
            result = call(*args, **kwargs)
        except BaseException as error:
            tape.write(lane, source, key, error, True, args, kwargs)
            raise
        tape.write(lane, source, key, result, False, args, kwargs)
        return result

    def _write_and_call(
        self, tape: Tape, lane: Lane, source: Source, key: object, call: Call, args: Any, kwargs: Any
    ) -> Any:
        """For a source that leads. No other thread's handover comes between the two."""
        if not (self._take_lead(False) or self._wait_for_lead(tape)):
            return call(*args, **kwargs)
        try:
            tape.write(lane, source, key, None, False, args, kwargs)
            return call(*args, **kwargs)
        finally:
            self._leave_lead()

    def _wait_for_lead(self, tape: Tape) -> bool:
        """The collector may run a `__del__` on the thread that has it, and that may wait for this one."""
        for _ in range(_NAPS):
            if self._take_lead(True, _NAP_SECONDS):
                return True
            if self.tape is not tape:
                return False
        tape.give_up("a thread was held up in the middle of a handover, as by a finalizer that waits")
        return False


def _is_aside(lane: Lane) -> bool:
    return (lane.is_aside or get_ident() in in_agent) and not lane.acts_for_user


def _ask(question: Call, args: Any, kwargs: Any) -> Any:
    """`NOTHING` if it can make no sense of the arguments."""
    try:
        return question(*args, **kwargs)
    except RecursionError:
        raise
    except Exception:
        return NOTHING


def _unforeseen(tape: Tape, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
    result = call(*args, **kwargs)  # as a rule it raises, and so tells the game what is wrong
    if not tape.is_replay:
        tape.give_up(f"{source.name} was called in a way that cannot be recorded")
    return result


gate = Gate()
