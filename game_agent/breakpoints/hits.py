"""The rule for when a breakpoint is due. Events and compiled-in triggers share it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from operator import length_hint
from types import FrameType

from ...breakpoints.grammar import Field, parse_log_message
from ...breakpoints.lines import Target
from ...breakpoints.model import Breakpoint
from ..inspection.evaluate import Snippet
from ..runtime.errors import describe_error
from ..tracing.script import Script

CONDITION_ERRORS = (Exception, SystemExit)
_MOST_FIELD_CHARACTERS = 10_000


class Probe:
    """A breakpoint in this game: its count and its condition, shared by all of its sites."""

    __slots__ = (
        "__weakref__",
        "_ahead",
        "breakpoint",
        "condition",
        "is_temporary",
        "message",
        "problem",
        "skips",
    )

    def __init__(self, breakpoint: Breakpoint, *, is_temporary: bool = False) -> None:
        self.breakpoint = breakpoint
        self.is_temporary = is_temporary  # the end of an `until`
        self.count = 0
        self.problem = ""
        self.condition = Snippet(breakpoint.condition) if breakpoint.condition else None
        parts = parse_log_message(breakpoint.log) if breakpoint.log else []
        self.message = [part if isinstance(part, str) else (part, Snippet(part.expression)) for part in parts]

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
            if self.condition and not self.condition.run(frame):
                return None
        except CONDITION_ERRORS as error:
            return self.failed(error)
        return None if None in self.skips else self.hit()

    def failed(self, error: BaseException) -> "Hit | None":
        """Only the first failure stops, or a hot line could never be left."""
        if self.problem or isinstance(error, RecursionError):
            return None
        self.problem = f"the condition `{self.breakpoint.condition}` raised {describe_error(error)}"
        return Hit(self, self.problem)

    def render(self, frame: FrameType) -> str:
        return "".join(
            part if isinstance(part, str) else _render_field(*part, frame) for part in self.message
        )


def _hits_to_skip(point: Breakpoint, count: int) -> int:
    if point.hit_rule == "every":
        return (point.hits - 1 - count) % point.hits
    if point.hit_rule == "only" and count >= point.hits:
        return sys.maxsize
    return max(point.hits - 1 - count, 0)


def _render_field(field: Field, snippet: Snippet, frame: FrameType) -> str:
    try:
        value = snippet.run(frame)
        if field.conversion:
            value = {"r": repr, "s": str, "a": ascii}[field.conversion](value)
        return format(value, field.format)[:_MOST_FIELD_CHARACTERS]
    except CONDITION_ERRORS as error:
        return f"<{describe_error(error)}>"


@dataclass(frozen=True)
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
        self.live = False
        self._listener = listener

    def __reduce__(self) -> tuple[object, ...]:
        """cloudpickle and the like copy a function with its constants. The copy gets a dead trigger."""
        return Exception, (), {"live": False}  # any hashable thing that takes attributes, and is everywhere

    def fire(self) -> None:
        self._listener(self, sys._getframe(1), None, True)

    def fail(self) -> None:
        if not self.probe.problem:
            self._listener(self, sys._getframe(1), sys.exception(), False)

    def judge(self) -> None:
        self._listener(self, sys._getframe(1), None, False)
