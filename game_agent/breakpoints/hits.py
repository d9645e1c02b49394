"""The rule for when a breakpoint is due. Events and compiled-in triggers share it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from operator import length_hint
from threading import get_ident
from types import FrameType
from typing import TypeVar

from ...breakpoints.grammar import Field, parse_log_message
from ...breakpoints.lines import Target
from ...breakpoints.model import Breakpoint
from ...protocol.messages.base import record
from ..inspection.evaluate import Snippet
from ..runtime.cpython.stack_room import with_room
from ..runtime.errors import describe_error
from ..runtime.threads import Interrupted
from ..tracing.script import Script


class TookTooLong(Interrupted):
    """Ends an evaluation that seems endless. No `except Exception` of the game's catches it."""


CONDITION_ERRORS = (Exception, SystemExit, TookTooLong)
_GIVEN_UP = "took over 1 s, and is no longer evaluated"
_MOST_FIELD_CHARACTERS = 10_000

_Result = TypeVar("_Result")
evaluations: dict[int, object] = {}  # for the time limit: a token for each thread that is `within_time`


def within_time(evaluate: Callable[..., _Result], *arguments: object) -> _Result:
    """May raise TookTooLong."""
    ident = get_ident()
    try:
        evaluations[ident] = object()
        return evaluate(*arguments)
    finally:
        evaluations.pop(ident, None)  # a call, so an interrupt that is on its way lands here


@contextmanager
def untimed() -> Iterator[None]:
    """For our own work in the middle of an evaluation."""
    token = evaluations.pop(get_ident(), None)
    try:
        yield
    finally:
        if token:
            evaluations[get_ident()] = token


def describe_failure(condition: str, error: BaseException) -> str:
    if isinstance(error, TookTooLong):
        return f"the condition `{condition}` {_GIVEN_UP}"
    return f"the condition `{condition}` raised {describe_error(error)}; from now on a raise counts as false"


class Probe:
    """A breakpoint in this game: its count and its condition, shared by all of its sites."""

    __slots__ = (
        "__weakref__",
        "_ahead",
        "breakpoint",
        "condition",
        "endless_fields",
        "is_endless",
        "is_temporary",
        "message",
        "pending",
        "problem",
        "skips",
        "was_missed",
    )

    def __init__(self, breakpoint: Breakpoint, *, is_temporary: bool = False) -> None:
        self.breakpoint = breakpoint
        self.is_temporary = is_temporary  # the end of an `until`
        self.reset()
        self.condition = Snippet(breakpoint.condition) if breakpoint.condition else None
        parts = parse_log_message(breakpoint.log) if breakpoint.log else []
        self.message = [part if isinstance(part, str) else (part, Snippet(part.expression)) for part in parts]

    def reset(self) -> None:
        self.count = 0
        self.problem = ""
        self.pending = ""  # of a `when`: what its condition raises now
        self.was_missed = False  # a trigger had no stack left for a call
        self.is_endless = False  # its condition
        self.endless_fields: set[Snippet] = set()

    @property
    def count(self) -> int:
        """How often the condition has held."""
        return self._ahead - length_hint(self.skips)

    @count.setter
    def count(self, count: int) -> None:
        # `skips` holds a None for each hit that is to be passed over. `None in probe.skips` uses one up,
        # and is false once there are none. Compiled-in code can count no faster.
        skipped = _hits_to_skip(self.breakpoint, count)
        self.skips, self._ahead = repeat(None, skipped), count + skipped

    def __reduce__(self) -> tuple[object, ...]:
        return object, ()  # as for a Site

    def hit(self) -> "Hit":
        """Once `skips` has run out."""
        self.count += 1
        return Hit(self)

    def judge(self, frame: FrameType) -> "Hit | None":
        try:
            if self.condition and not within_time(_holds, self.condition, frame):
                return None
        except CONDITION_ERRORS as error:
            return self.failed(error)
        return None if None in self.skips else self.hit()

    def failed(self, error: BaseException) -> "Hit | None":
        """Only the first failure stops, or a hot line could never be left."""
        if isinstance(error, TookTooLong):
            self.is_endless = True
        elif self.problem:
            return None
        self.problem = describe_failure(self.breakpoint.condition, error)
        return Hit(self, self.problem)

    def render(self, frame: FrameType | None) -> str:
        return "".join(
            part if isinstance(part, str) else self._render_field(*part, frame) for part in self.message
        )

    def _render_field(self, field: Field, snippet: Snippet, frame: FrameType | None) -> str:
        try:
            if snippet not in self.endless_fields:
                return within_time(_text_of, field, snippet, frame)
        except TookTooLong:
            self.endless_fields.add(snippet)
        except CONDITION_ERRORS as error:
            return f"<{describe_error(error)}>"
        return f"<it {_GIVEN_UP}>"


def _hits_to_skip(point: Breakpoint, count: int) -> int:
    if point.hit_rule == "every":
        return (point.hits - 1 - count) % point.hits
    if point.hit_rule == "only" and count >= point.hits:
        return sys.maxsize
    return max(point.hits - 1 - count, 0)


def _holds(condition: Snippet, frame: FrameType) -> bool:
    return bool(condition.run(frame))


def _text_of(field: Field, snippet: Snippet, frame: FrameType | None) -> str:
    with snippet.kept_chance:  # a getter or a `__str__` may draw too
        value = snippet.run(frame)
        if field.conversion:
            value = {"r": repr, "s": str, "a": ascii}[field.conversion](value)
        return format(value, field.format)[:_MOST_FIELD_CHARACTERS]


@record
class Hit:
    probe: Probe
    problem: str = ""


# It gets the site, its frame, what the condition raised, and whether the trigger has found the hit due.
TriggerListener = Callable[["Site", FrameType, BaseException | None, bool], object]


class Site:
    """A probe at one statement. The game's code calls the methods, where the site is compiled in."""

    __slots__ = ("__weakref__", "_listener", "live", "may_inline", "probe", "script", "target")

    def __init__(
        self, probe: Probe, script: Script, target: Target, may_inline: bool, listener: TriggerListener
    ) -> None:
        self.probe = probe
        self.script = script
        self.target = target
        self.may_inline = may_inline
        self.live: object = False  # true while its trigger is to act
        self._listener = listener

    def __reduce__(self) -> tuple[object, ...]:
        """A frame's code can be copied with its constants. The copy gets a dead trigger."""
        return Exception, (), {"live": False}  # any hashable thing that takes attributes, and is everywhere

    @with_room
    def fire(self) -> None:
        self._listener(self, sys._getframe(2), None, True)

    @with_room
    def fail(self) -> None:
        error = sys.exception()
        if isinstance(error, RecursionError):  # with more room the condition may well have an answer
            self._listener(self, sys._getframe(2), None, False)
        elif not self.probe.problem or isinstance(error, TookTooLong):
            self._listener(self, sys._getframe(2), error, False)

    @with_room
    def judge(self) -> None:
        self._listener(self, sys._getframe(2), None, False)
