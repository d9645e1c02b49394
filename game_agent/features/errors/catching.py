"""`catch TYPE`: a stop where an exception first meets the game's code, handled or not."""

import traceback
from collections.abc import Iterator
from threading import get_ident
from types import FrameType, TracebackType

from ...control.control import Control
from ...runtime.hooks import Hooks
from ...tracing.code_index import CodeIndex
from ...tracing.entries import current_operation, is_in_trigger
from .stops import stop_on_error, was_thrown_at_a_stop

# These steer a program and are no errors, so only their own names catch them.
_SIGNALS = frozenset(
    (
        *("builtins.StopIteration", "builtins.StopAsyncIteration", "builtins.GeneratorExit"),
        *("builtins.SystemExit", "builtins.KeyboardInterrupt", "asyncio.exceptions.CancelledError"),
    )
)
# Where Python itself takes the end of an iteration: `for`, `await` and `yield from`.
_ITERATING = ("FOR_ITER", "END_FOR", "SEND", "END_SEND", "GET_ANEXT", "CLEANUP_THROW")


class Catcher:
    def __init__(self, hooks: Hooks, index: CodeIndex, control: Control) -> None:
        self._index, self._control = index, control
        self._names: list[str] = []
        self._overflows: dict[int, tuple[int, int]] = {}  # by thread: the last one's id, and frames passed
        control.raised.add(self._on_raise)
        hooks.host_left.add(lambda: control.report_raises(False))
        hooks.host_joined.add(lambda _: self.choose(self._names))

    def choose(self, names: list[str]) -> None:
        self._names = names
        self._control.report_raises(bool(names))

    def _on_raise(self, frame: FrameType, error: BaseException) -> None:
        if not self._index.is_game_code(frame.f_code) or not self._is_news(frame, error):
            return
        if was_thrown_at_a_stop(error) or is_in_trigger(frame):
            return
        if self._control.may_stop:
            stop_on_error(self._index, self._control, error, error.__traceback__, is_uncaught=False)

    def _is_news(self, frame: FrameType, error: BaseException) -> bool:
        if self._is_wanted(type(error)):
            return self._starts_here(frame, error)
        # A library may hand the game a group. A member that has met the game's code has had its stop.
        members = (each for each in _members(error) if self._is_wanted(type(each)))
        is_new = any(not self._has_game_frame(each.__traceback__) for each in members)
        return is_new and self._starts_here(frame, error)

    def _is_wanted(self, kind: type[BaseException]) -> bool:
        for base in kind.__mro__:
            if any(_is_named(base, name) for name in self._names):
                return True
            if f"{base.__module__}.{base.__name__}" in _SIGNALS:
                break
        return False

    def _starts_here(self, frame: FrameType, error: BaseException) -> bool:
        operation = current_operation(frame)
        if operation == "RAISE_VARARGS":
            return True
        if operation in _ITERATING and isinstance(error, StopIteration | StopAsyncIteration):
            return False
        if isinstance(error, RecursionError):  # the frames that it began in had no room for an event
            passed = len(list(traceback.walk_tb(error.__traceback__)))
            last, passed_before = self._overflows.get(get_ident(), (0, 0))
            self._overflows[get_ident()] = id(error), passed
            return last != id(error) or passed <= passed_before
        return not self._has_game_frame(error.__traceback__ and error.__traceback__.tb_next)

    def _has_game_frame(self, trace: TracebackType | None) -> bool:
        return any(self._index.is_game_code(frame.f_code) for frame, _ in traceback.walk_tb(trace))


def _members(error: BaseException) -> Iterator[BaseException]:
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield member
        yield from _members(member)


def _is_named(kind: type, name: str) -> bool:
    """A package may offer a type under a shorter path than its own, as `json.JSONDecodeError`."""
    full_name = f".{kind.__module__}.{kind.__qualname__}"
    path, _, last = name.rpartition(".")
    return full_name.endswith(f".{name}") or (last == kind.__name__ and full_name.startswith(f".{path}."))
