"""The one policy for an exception in the agent's work. No fault of ours lands in the game.

| it comes from                        | caught by           | it costs                                  |
| a function that the game called      | nothing             | the game gets it, as in a plain run       |
| a signal handler of the game's       | nothing             | the same                                  |
| an object of the game's that we read | `attempt`           | that object, this once                    |
| an engine, a wrapper or an overlay   | `safely`, `wrapper` | one report, and that function is off      |
| the rest of the agent                | `guarded`           | one report, and the agent detaches        |
| the end of the game's stack          | any of them         | that one call                             |
"""

import sys
import traceback
from collections.abc import Callable
from functools import wraps
from types import FrameType, MethodType
from typing import Any, ParamSpec, TypeVar

from .console import say
from .errors import traceback_text
from .hooks import Hook
from .threads import hide_our_frames, is_agent_frame

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
Around = Callable[..., Any]  # gets the function that it wraps, and then the call's arguments

switched_off: Hook[[str]] = Hook()  # with the report, which is on the console already
fatal: Hook[[str]] = Hook()  # with the traceback
_off: list[object] = []
_UNCALLED, _UNFINISHED = object(), object()  # in place of a result


def as_game(function: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> _Result:
    """For a wrapper that calls the game's own code, so that the game gets what that raises."""
    return function(*args, **kwargs)


def attempt(read: Callable[..., _Result], *arguments: object) -> _Result | None:
    """For reading an object of the game's, which may be half built or badly behaved."""
    try:
        return read(*arguments)
    except Exception as error:
        _is_fault(error)
        return None


def safely(function: Callable[..., _Result], *arguments: object) -> _Result | None:
    """For a function that the game and the rest of the agent can do without."""
    if _off and function in _off:
        return None
    try:
        return function(*arguments)
    except Exception as error:
        if _is_fault(error):
            _switch_off(function, traceback_text(error))
        return None


def wrapper(original: Callable[..., Any], around: Around, is_wanted: Callable[[], object]) -> Around:
    """Calls `around(original, ...)`. If `around` fails, the game's call still happens, once."""

    def call_original(last: list[Any], /, *args: Any, **kwargs: Any) -> Any:
        last[0] = _UNFINISHED
        last[0] = result = original(*args, **kwargs)
        return result

    def call(*args: Any, **kwargs: Any) -> Any:
        if (_off and around in _off) or not is_wanted():
            return original(*args, **kwargs)
        try:
            return around(MethodType(call_original, last := [_UNCALLED]), *args, **kwargs)
        except BaseException as error:
            if last[0] is _UNFINISHED or _came_through_game(error):
                if (caller := sys._getframe().f_back) and not is_agent_frame(caller):
                    hide_our_frames(error)
                raise
            if not isinstance(error, Exception):
                raise
            report = traceback_text(error) if _is_fault(error) else ""
        # If this raises too, the game's arguments were wrong, and `around` is not to blame.
        result = original(*args, **kwargs) if last[0] is _UNCALLED else last[0]
        if report:
            _switch_off(around, report)
        return result

    return call


def passing_errors(plain: Callable[..., Any], around: Around) -> Around:
    """Calls `around(plain, ...)`. Unlike `wrapper`, it gives every error to the game, without our frames."""

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return around(plain, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return call


def guarded(function: Callable[_Arguments, object]) -> Callable[_Arguments, None]:
    """For the debugger's own state, which after a fault could only give wrong answers."""

    @wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        try:
            function(*args, **kwargs)
        except RecursionError:
            pass
        except Exception as error:
            give_up(error)

    return call


def give_up(error: Exception) -> None:
    if _is_fault(error):
        fatal(traceback_text(error))


def _switch_off(function: object, trace: str) -> None:
    _off.append(function)
    name = getattr(getattr(function, "func", function), "__qualname__", function)
    say(report := f"a fault in {name}, which is now off; the game runs on\n{trace}")
    switched_off(report)


def _came_through_game(error: BaseException) -> bool:
    return any(frame.f_code is as_game.__code__ for frame, _ in traceback.walk_tb(error.__traceback__))


def _is_fault(error: Exception) -> bool:
    """Raises the error again if it is a signal handler's."""
    caller = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if not is_agent_frame(frame) and _handles_signal(frame, caller):
            try:
                raise error
            finally:
                del error, frame, caller  # or they and the traceback would keep the game's locals alive
        caller = frame
    return not isinstance(error, RecursionError)


def _handles_signal(frame: FrameType, caller: FrameType | None) -> bool:
    """Python runs a handler in whatever frame is current, ours too, and passes it that frame."""
    values = list(frame.f_locals.values())
    values += [item for value in values if type(value) is tuple for item in value[:3]]
    return caller is not None and any(value is caller for value in values)
