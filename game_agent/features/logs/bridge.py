"""The game's own loggers and warnings reach the host, and its own handlers get what they always got."""

import logging
import sys
import traceback
import warnings
from bisect import bisect
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from ....protocol.log_rules import ALL, FATAL, WARN
from ...engines.registry import engines
from ...runtime.errors import traceback_text
from ...runtime.faults import guarded
from ...runtime.patcher import Patcher
from ...runtime.settings import settings
from ...world.gate import gate
from .category import LOGGER_NAME, STANDARD_LEVELS, formatted_for_host, stack_text
from .entries import Entry, make_entry

_LEVEL_STARTS = STANDARD_LEVELS[1 : FATAL + 1]


class LoggingBridge:
    """It adds no handler, since one on the root logger would turn the game's `basicConfig` into a no-op."""

    def __init__(
        self, patcher: Patcher, add: Callable[[Entry], None], shows_console: Callable[[], bool]
    ) -> None:
        self._patcher = patcher
        self._add, self._shows_console = add, shows_console
        self._is_on = lru_cache(4096)(settings.is_on)
        self._is_asked_for = lru_cache(4096)(_is_asked_for)
        self._plain_is_enabled = logging.Logger.isEnabledFor
        self._overrides_levels = False
        self._hear_loggers()
        self._hear_warnings()
        self._on_settings()
        patcher.listen(settings.changed, self._on_settings)

    def _hear_loggers(self) -> None:
        # `filter` sees each record once, and has returned before the handlers, which may walk the stack.
        plain_filter, forward = logging.Logger.filter, guarded(self._forward)

        def filter(logger: logging.Logger, record: logging.LogRecord) -> Any:
            verdict = plain_filter(logger, record)
            if verdict and not logger.name.startswith(f"{LOGGER_NAME}."):
                forward(logger, verdict if isinstance(verdict, logging.LogRecord) else record)
                if self._overrides_levels and self._is_for_us_alone(logger, record):
                    return False
            return verdict

        self._patcher.replace(logging.Logger, "filter", filter)

    def _forward(self, logger: logging.Logger, record: logging.LogRecord) -> None:
        level, category = _level_of(record.levelno or 0), str(record.name)
        if self._is_on(category, level) and not self._is_printed_by_engine(logger, record):
            stack = _stack_of(record, level) if record.exc_info or record.stack_info or level == FATAL else ""
            text = formatted_for_host(record.msg, record.args)
            self._add(make_entry(level, category, text, stack, str(record.pathname), int(record.lineno or 0)))

    def _is_printed_by_engine(self, logger: logging.Logger, record: logging.LogRecord) -> bool:
        """The host has it as output then, and would show it twice."""
        handlers, above = list(logger.handlers), logger
        while above.propagate and above.parent:
            above = above.parent
            handlers += above.handlers
        has_console = any(engines.is_console_handler(it) and it.level <= record.levelno for it in handlers)
        is_shown = self._shows_console() or gate.is_catching_up  # a retry's host joins at the arrival
        return has_console and is_shown and self._plain_is_enabled(logger, record.levelno)

    def _hear_warnings(self) -> None:
        # Only what shows comes here. What `logging.captureWarnings` takes is forwarded as a record.
        plain_show = warnings._showwarnmsg_impl  # type: ignore[attr-defined]

        @guarded
        def forward(warning: warnings.WarningMessage) -> None:
            if self._is_on("warnings", WARN):
                text = f"{warning.category.__name__}: {formatted_for_host(warning.message, ())}"
                self._add(make_entry(WARN, "warnings", text, "", str(warning.filename), int(warning.lineno)))

        def show(warning: warnings.WarningMessage) -> None:
            forward(warning)
            plain_show(warning)

        self._patcher.replace(warnings, "_showwarnmsg_impl", show)

    def _on_settings(self) -> None:
        self._is_on.cache_clear()
        self._is_asked_for.cache_clear()
        rules = settings.rules + settings.host_rules
        if not self._overrides_levels and any(rule.is_on and rule.category != ALL for rule in rules):
            self._override_levels()

    def _override_levels(self) -> None:
        """Only once a rule asks for it, because it slows every call that a logger's level turns down."""
        plain_is_enabled, is_asked_for = self._plain_is_enabled, self._is_asked_for

        def is_enabled(logger: logging.Logger, level: int) -> bool:
            return plain_is_enabled(logger, level) or is_asked_for(logger.name, level)

        def make_record(
            plain: Callable[..., Any], logger: logging.Logger, name: str, level: int, *rest: Any, **more: Any
        ) -> Any:
            """A replay may not make a record that only the host has asked for, so its time is no reading."""
            make = partial(plain, logger, name, level, *rest, **more)
            return make() if gate.aside(plain_is_enabled, logger, level) else gate.aside(make)

        self._patcher.wrap(logging.Logger, "makeRecord", make_record)
        self._overrides_levels = True
        self._patcher.replace(logging.Logger, "isEnabledFor", is_enabled)

    def _is_for_us_alone(self, logger: logging.Logger, record: logging.LogRecord) -> bool:
        """A record that the game hands to `Logger.handle` itself has never been subject to a level."""
        came_by_level = sys._getframe(3).f_code is logging.Logger._log.__code__
        return came_by_level and not self._plain_is_enabled(logger, record.levelno)


def _level_of(standard_level: int) -> int:
    return bisect(_LEVEL_STARTS, standard_level)


def _is_asked_for(category: str, standard_level: int) -> bool:
    """By name: `*` would bring up the debug chatter of every library."""
    rule = settings.rule_for(category, _level_of(standard_level))
    return bool(rule and rule.is_on and rule.category != ALL)


def _stack_of(record: logging.LogRecord, level: int) -> str:
    error = record.exc_info[1] if isinstance(record.exc_info, tuple) else None
    trace = traceback_text(error) if isinstance(error, BaseException) else ""
    if record.stack_info or level != FATAL:
        return trace + str(record.stack_info or "")
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    caller = next((frame for frame in frames if frame.f_code.co_filename == record.pathname), None)
    return trace + (stack_text(caller) if caller else "")
