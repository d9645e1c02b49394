"""`check`: an assertion that reports its own source text, and that a host can go on from."""

import linecache
import os
import sys
from collections.abc import Callable
from functools import cache
from types import FrameType

from ....protocol.log_rules import ERROR
from ...engines.registry import engines
from ...runtime.hooks import Hook
from ...runtime.private_imports import private_imports
from ...runtime.settings import settings
from ...world.gate import gate
from ...world.source import Nature, Source
from .category import formatted
from .router import router

FAILED_CHECK = "FailedCheck"  # the type that the stop's error has
_GOES_ON = Source("a failed check", Nature.ORDER, spare=lambda last, call: call())

Site = tuple[str, int]
muted: set[Site] = set()  # by the user, or by having been shown once in release mode
failed: Hook[[str]] = Hook()  # with the report


def check(condition: object, message: object = "", *arguments: object) -> None:
    """With a host a failure stops in the caller. With none it logs and raises `AssertionError`."""
    if (__debug__ or settings.show_failed_checks) and not condition:
        if report := _on_failure(sys._getframe(1), message, arguments):
            raise AssertionError(report)


def site_of(frame: FrameType) -> Site:
    return frame.f_code.co_filename, frame.f_lineno or 0


def _on_failure(frame: FrameType, message: object, arguments: tuple[object, ...]) -> str | None:
    """The report, if it is to be raised."""
    site = site_of(frame)
    if _as_recorded(site in muted):
        return None
    engines.use()  # for the views of their objects, and a message box
    report = _report(frame, formatted(message, arguments))
    failed(report)
    if settings.is_on("check", ERROR):
        router.hear_last_words()
        router.record(ERROR, "check", report, "", *site)
    if _as_recorded(site in muted or bool(router.host and router.host.stop_at(frame, FAILED_CHECK, report))):
        return None
    if __debug__:
        return report
    muted.add(site)
    engines.show_message_box("Check failed", report)
    return None


def _as_recorded(goes_on: bool) -> bool:
    """Whether a failure raises depends on the host, and a replay may have another or none."""
    return bool(gate.read(_GOES_ON, lambda: goes_on))


def _report(frame: FrameType, message: str) -> str:
    describe_condition = _describer()
    file, line = site_of(frame)
    with private_imports():
        source = router.host and router.host.source_of(frame)
        source = source or "".join(linecache.getlines(file, frame.f_globals))
    condition, values = describe_condition(frame, source)
    head = ": ".join(filter(None, ("check failed", condition))) + (f" ({message})" if message else "")
    return "\n".join([f"{head} at {os.path.basename(file)}:{line}", *(f"  {each}" for each in values)])


@cache
def _describer() -> Callable[[FrameType, str], tuple[str, list[str]]]:
    with private_imports():  # late, because its imports are many and most runs fail no check
        from .conditions import describe_condition
    return describe_condition
