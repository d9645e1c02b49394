"""asyncio. Its clock, sockets and selector are sources already, but other threads add to its queue too."""

import sys
from collections import deque
from typing import Any

from ..gate import gate
from ..source import Call
from .kinds import after_library, declare_limit
from .threads import in_order


def declare() -> None:
    after_library("asyncio.base_events", _declare_queue)
    if sys.platform == "win32":
        why = "asyncio's proactor loop cannot be recorded"
        after_library("asyncio.windows_events", lambda it: declare_limit(it.IocpProactor, "__init__", why))


def _declare_queue(events: Any) -> None:
    class Ready(deque[Any]):
        append = in_order("asyncio's queue (append)", deque.append)
        __len__ = in_order("asyncio's queue (len)", deque.__len__)

    def make(plain: Call, loop: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(loop, *args, **kwargs)
        loop._ready = Ready(loop._ready)

    gate.patcher.wrap(events.BaseEventLoop, "__init__", make)
