"""An expression that changes the game would change its own later values, so that has to be noticed."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from .....protocol.errors import LocalError
from ....breakpoints.hits import untimed
from ....runtime.threads import is_agent_frame
from ..reading import shows_effect, sounds_like_effect

State = Callable[[], list[tuple[str, int]]]  # the name and digest of each of the game's variables
_Result = TypeVar("_Result")
_ALWAYS_AT_FIRST, _THEN_EVERY = 4, 64


class Effects:
    """It compares the game's variables around an evaluation that calls something with a write in it."""

    def __init__(self, text: str, state: State, *, has_calls: bool) -> None:
        self._text, self._state, self._is_suspect = text, state, has_calls
        self._count = 0
        self._before: list[tuple[str, int]] | None = None

    def run(self, evaluate: Callable[[], _Result]) -> _Result:
        """With no call in its text, only a getter can have an effect, and a sample of ticks shows that."""
        self._count += 1
        if not self._is_suspect and self._count > _ALWAYS_AT_FIRST and self._count % _THEN_EVERY:
            return evaluate()
        self._before = None
        sys.setprofile(self._on_call)
        try:
            return evaluate()
        finally:
            sys.setprofile(None)
            self._compare()

    def run_on_a_sample(self, evaluate: Callable[[], _Result]) -> _Result:
        """Within a tracer's event Python tells of no call, so there it compares whatever is called."""
        self._count += 1
        self._before = self._state() if self._count <= _THEN_EVERY or not self._count % _THEN_EVERY else None
        try:
            return evaluate()
        finally:
            self._compare()

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if self._before is not None or is_agent_frame(frame):
            return
        if event == "call":
            is_suspect = frame.f_code.co_name != "__init__" and shows_effect(frame.f_code)
        else:
            is_suspect = event == "c_call" and sounds_like_effect(function.__name__)
        if is_suspect:
            with untimed():
                self._is_suspect, self._before = True, self._state()

    def _compare(self) -> None:
        if self._before is not None and (changed := set(self._state()).symmetric_difference(self._before)):
            raise EffectError(
                f"{self._text} changes {min(changed)[0]}, so the past would not be the recorded one"
            )


class EffectError(LocalError):
    pass
