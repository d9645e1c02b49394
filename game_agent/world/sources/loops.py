"""asyncio. Its clock, sockets and selector are sources already, but other threads add to its queue too."""

import sys
from collections import deque
from typing import Any

from ..gate import gate
from ..source import Call
from . import proactor
from .kinds import after_library
from .threads import in_order


def declare() -> None:
    after_library("asyncio.base_events", _declare_queue)
    after_library("asyncio.windows_events", proactor.declare)


def _is_recorded(queue: object, handle: object) -> bool:
    return gate.has_threads and not (sys.platform == "win32" and proactor.is_waking(handle))


def _declare_queue(events: Any) -> None:
    class Ready(deque[Any]):
        append = in_order("asyncio's queue (append)", deque.append, _is_recorded)
        __len__ = in_order("asyncio's queue (len)", deque.__len__)
        if sys.platform == "win32":
            __bool__ = proactor.reading_of_queue()

    def make(plain: Call, loop: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(loop, *args, **kwargs)
        loop._ready = Ready(loop._ready)

    gate.patcher.wrap(events.BaseEventLoop, "__init__", make)
