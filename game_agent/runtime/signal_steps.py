"""A signal handler that can ask to be called again at the very next place where Python runs handlers.

Those places are a function's start, a loop's turn and the end of a native call. So it can step through the
main thread's code without a tracer.
"""

import _thread
import sys
from functools import partial
from opcode import opmap
from types import FrameType

from .cpython.threads import get_trace
from .threads import hide_our_frames

_RESUME = opmap["RESUME"]


class _Marker:
    """`_mark[number]` makes a signal pending. After a call, Python would run its handler there and then."""

    __getitem__ = staticmethod(_thread.interrupt_main)


_mark = _Marker()


class SteppingHandler:
    """Each step also writes a byte to the descriptor of `signal.set_wakeup_fd`."""

    _last_start: object = None

    def handle(self, number: int, frame: FrameType | None) -> bool:
        """True asks for the next step."""
        raise NotImplementedError

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            if not self.handle(number, frame):
                return
        except BaseException as error:
            hide_our_frames(error)
            raise
        if sys.version_info < (3, 12) and get_trace():
            sys._getframe().f_trace = None
            if self._is_stuck(frame):
                try:  # noqa: SIM105  (`suppress` would be the next call)
                    sys.setprofile(partial(_mark_at_call, number))
                except RuntimeError:  # another thread is inside `setprofile`
                    pass
                return
        _mark[number]  # type: ignore[arg-type]

    def _is_stuck(self, frame: FrameType | None) -> bool:
        """A traced function of 3.11 does not start while a signal is pending."""
        is_start = frame and frame.f_code.co_code[frame.f_lasti] == _RESUME
        start = (id(frame), frame.f_lasti) if frame and is_start else None
        is_stuck = start is not None and start == self._last_start
        self._last_start = None if is_stuck else start
        return is_stuck


def can_step() -> bool:
    """On 3.11 the way past a function's start takes the profiler's place for a moment."""
    return sys.version_info >= (3, 12) or sys.getprofile() is None


def _mark_at_call(number: int, frame: FrameType, event: str, argument: object) -> None:
    if event == "call":
        sys.setprofile(None)
        _mark[number]  # type: ignore[arg-type]
