"""The exit code of a game that no launcher of ours runs. Python tells it to no hook."""

import sys
from collections.abc import Callable
from threading import get_ident, main_thread
from types import FrameType
from typing import Any

from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher
from ...tracing.entries import has_returned

_FIRST_CALLS = ("<module>", "_run_module_as_main")


def _exit_with_an_object(plain_exit: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
    """Python 3.11 makes the exception's object, whose `code` it then reads, only if something catches it."""
    try:
        plain_exit(*args, **kwargs)
    except SystemExit:
        raise


class ExitWatch:
    """`report` gets what ends the process: an exception, or None if the program has run to its end."""

    def __init__(
        self,
        hooks: Hooks,
        patcher: Patcher,
        caller: FrameType | None,
        report: Callable[[BaseException | None], object],
    ) -> None:
        """With no `caller`, the program has yet to start."""
        self._report = report
        self._outermost = caller
        self._code = code = vars(SystemExit)["code"]
        while self._outermost and self._outermost.f_back:
            self._outermost = self._outermost.f_back
        if not caller and sys.getprofile() is None:
            sys.setprofile(self._until_program_starts)
        patcher.replace(SystemExit, "code", property(self._read_code, code.__set__, code.__delete__))
        if sys.version_info < (3, 12):
            patcher.wrap(sys, "exit", _exit_with_an_object)
        patcher.audit("sys.excepthook", self._on_uncaught)
        hooks.exiting.add(self._on_exit)

    def _until_program_starts(self, frame: FrameType, event: str, argument: object) -> None:
        if not frame.f_back and frame.f_code.co_name in _FIRST_CALLS:
            if frame.f_globals.get("__name__") in ("__main__", "runpy"):
                self._outermost = frame
                sys.setprofile(None)

    def _read_code(self, error: SystemExit) -> object:
        """Python itself reads it, with no frame left, just before it exits."""
        code = self._code.__get__(error)
        if not sys._getframe().f_back and get_ident() == main_thread().ident:
            self._report(SystemExit(code))
        return code

    def _on_uncaught(self, hook: object, kind: type, error: BaseException, trace: object) -> None:
        if not sys._getframe(2).f_back and get_ident() == main_thread().ident:  # past the guard and the hook
            self._report(error)

    def _on_exit(self) -> None:
        if self._outermost and has_returned(self._outermost):
            self._report(None)
