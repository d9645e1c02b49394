"""`log("physics")`: a category of entries, called as a `logging.Logger` is."""

import logging
import sys
import traceback
from collections.abc import Mapping
from types import FrameType
from typing import Any, NoReturn

from ....protocol.log_rules import DEBUG, ERROR, EXCEPTION, FATAL, INFO, LEVELS, WARN
from ...engines.registry import engines
from ...runtime.errors import HAS_STOPPED, describe_error, traceback_text
from ...runtime.private_imports import private_imports
from ...runtime.settings import settings
from ...runtime.threads import InAgent, is_agent_frame
from ...world.gate import gate
from ...world.source import Source
from .router import router

LOGGER_NAME = "hitstop"
STANDARD_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, *[logging.CRITICAL] * 2)

_PLAIN = frozenset((str, int, float, bool, type(None)))  # formatting these runs none of the game's code
_IS_SHOWN = Source("a log rule", key=lambda category, level: (category, level))

_categories: dict[str, "Category"] = {}


class LoggedError(RuntimeError):
    """What `throw` raises."""


class Category:
    """Its methods take `%` arguments, `exc_info`, `stack_info`, `stacklevel` and `extra`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.logger = logging.getLogger(f"{LOGGER_NAME}.{name}")  # for handlers of the game's own
        self.refresh()

    def __repr__(self) -> str:
        return f"log({self.name!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return log, (self.name,)  # an entity that holds one can still be copied and saved

    def refresh(self) -> None:
        """A host's rules decide what is shown. The game's own handlers get what they would get without it."""
        levels = range(len(LEVELS))
        self._is_shown = [settings.is_on(self.name, level) for level in levels]
        self._is_games = [settings.is_on_without_host(self.name, level) for level in levels]
        self._is_on = [self._is_shown[level] or self._is_games[level] for level in levels]

    def debug(self, message: object, *arguments: object, **options: Any) -> None:
        if self._is_on[DEBUG]:
            self._log(DEBUG, message, arguments, **options)

    def info(self, message: object, *arguments: object, **options: Any) -> None:
        if self._is_on[INFO]:
            self._log(INFO, message, arguments, **options)

    def warn(self, message: object, *arguments: object, **options: Any) -> None:
        if self._is_on[WARN]:
            self._log(WARN, message, arguments, **options)

    def error(self, message: object, *arguments: object, **options: Any) -> None:
        if self._is_on[ERROR]:
            self._log(ERROR, message, arguments, **options)

    def exception(self, message: object, *arguments: object, **options: Any) -> None:
        """An error, with the traceback of the exception that is being handled. The game goes on."""
        if self._is_on[ERROR]:
            self._log(ERROR, message, arguments, **{"exc_info": True, **options})

    def fatal(self, message: object, *arguments: object, **options: Any) -> None:
        """Adds the stack. The game goes on."""
        if self._is_on[FATAL]:
            self._log(FATAL, message, arguments, **options)

    def throw(self, message: object, *arguments: object, **options: Any) -> NoReturn:
        """Adds the stack, stops there if a host is watching, and raises `LoggedError`."""
        error = LoggedError(formatted(message, arguments))
        try:
            if self._is_on[EXCEPTION]:
                self._log(EXCEPTION, error.args[0], (), **options)
                if self._is_shown[EXCEPTION] and (host := router.host):
                    setattr(error, HAS_STOPPED, host.stop_at(sys._getframe(1), "LoggedError", error.args[0]))
            raise error
        finally:
            del error  # or this frame and the traceback would keep each other, and the caller's locals

    warning = warn
    critical = fatal

    def _log(
        self,
        level: int,
        message: object,
        arguments: tuple[object, ...],
        exc_info: Any = None,
        stack_info: bool = False,
        stacklevel: int = 1,
        extra: Mapping[str, object] | None = None,
    ) -> None:
        logger, is_games, is_shown = self.logger, self._is_games[level], self._is_shown[level]
        is_handled = is_games and logger.hasHandlers()
        is_plain = type(message) is str and _PLAIN.issuperset(map(type, arguments))
        if is_handled or (is_shown if is_plain else is_games and self._was_shown(level, is_shown)):
            text = formatted(message, arguments)
        elif is_shown:
            text = formatted_for_host(message, arguments)
        else:
            return
        frame = sys._getframe(1)
        while stacklevel > 0 and (caller := frame.f_back):
            frame, stacklevel = caller, stacklevel - 1
        file, line = frame.f_code.co_filename, frame.f_lineno or 0
        stack = stack_text(frame) if stack_info or level >= FATAL else ""
        error = _error_of(exc_info) if exc_info else None
        trace = traceback_text(error) if error is not None else ""
        if is_shown:
            router.record(level, self.name, text, trace + stack, file, line)
        if is_handled:
            failure = None if error is None else (type(error), error, error.__traceback__)
            place = (logger.name, STANDARD_LEVELS[level], file, line)
            logger.handle(
                logger.makeRecord(*place, text, (), failure, frame.f_code.co_name, extra, stack or None)
            )

    def _was_shown(self, level: int, is_shown: bool) -> bool:
        """A replay has to run a `__repr__` just if the recorded run did, whatever its own host says."""
        return bool(gate.read(_IS_SHOWN, lambda *_: is_shown, self.name, level))


def log(category: str = "game") -> Category:
    """The category of this name. The first call opens the run's log file."""
    try:
        return _categories[category]
    except KeyError:
        pass
    if not isinstance(category, str):
        raise TypeError(f"log takes the name of a category, not a {type(category).__name__}")
    if not _categories:
        logging.getLogger(LOGGER_NAME).propagate = False  # a `basicConfig` would show each entry twice
        router.keep_file()
        engines.use()  # an entry names its tick
    return _categories.setdefault(category, Category(category))


def formatted(message: Any, arguments: Any) -> str:
    """As `logging` does it. A message that cannot be formatted still shows, and the game goes on."""
    try:
        text = message if type(message) is str else str.__str__(str(message))
        if not arguments:
            return text
        if type(arguments) is tuple and len(arguments) == 1 and "%(" in text:
            arguments = arguments[0] if isinstance(arguments[0], Mapping) else arguments
        return str(text % arguments)
    except Exception as error:
        shown = message if type(message) is str else f"a {type(message).__name__}"
        return f"{shown} (cannot be formatted: {describe_error(error)})"


def formatted_for_host(message: Any, arguments: Any) -> str:
    """A replay may not format it, so what a `__repr__` reads is no part of the recorded run."""
    with InAgent():
        return str(gate.aside(formatted, message, arguments))


def stack_text(frame: FrameType) -> str:
    frames = []
    for each, line in traceback.walk_stack(frame):
        if is_agent_frame(each):
            break  # the launcher
        frames.append((each, line))
    with private_imports():
        lines = traceback.StackSummary.extract(reversed(frames)).format()
    return "Stack (most recent call last):\n" + "".join(lines)


def _error_of(exc_info: Any) -> BaseException | None:
    if isinstance(exc_info, tuple):
        exc_info = exc_info[1]
    return exc_info if isinstance(exc_info, BaseException) else sys.exception()


def _refresh_categories() -> None:
    for category in list(_categories.values()):
        category.refresh()


settings.changed.add(_refresh_categories)
