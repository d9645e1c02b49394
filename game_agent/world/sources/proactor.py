"""asyncio's usual loop on Windows. Its tasks, timers and threads are recorded, but not its sockets and pipes.

It wakes itself through a pair of sockets, whose work is no part of the run. That work still puts a handle in
the queue, at times that the system chooses, so whether the queue was empty is a reading.
"""

from collections import deque
from typing import Any

from ..gate import gate
from ..source import Call, Nature, Source
from .clocks import spare_time
from .machine import harmless

_WAKING = ("_make_self_pipe", "_loop_self_reading", "_write_to_self", "_close_self_pipe")
_OPERATIONS = (
    *("recv", "recv_into", "recvfrom", "recvfrom_into", "send", "sendto", "sendfile"),
    *("accept", "connect", "accept_pipe", "connect_pipe", "wait_for_handle"),
)
_LIMIT = "on Windows, the sockets and pipes of asyncio's usual loop cannot be recorded"


def declare(events: Any) -> None:
    for name in _WAKING:
        gate.patcher.wrap(events.proactor_events.BaseProactorEventLoop, name, _unseen)
    proactor = events.IocpProactor
    gate.patcher.wrap(proactor, "close", _unseen)
    gate.declare(proactor, "_poll", Source("asyncio's wait", spare=_run_out))
    for name in _OPERATIONS:
        gate.patcher.wrap(proactor, name, _operate)


def _unseen(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
    return gate.unrecorded(harmless, plain, *args, **kwargs)


def _load_busy(was_busy: bool, call: Call, queue: object) -> bool:
    return bool(call(queue)) if gate.is_fed else was_busy


def reading_of_queue() -> Call:
    """Its `__bool__`."""
    source = Source("asyncio's queue (empty)", Nature.STREAM, load=_load_busy)
    return gate.through(source, lambda queue: deque.__len__(queue) > 0)


def is_waking(handle: Any) -> bool:
    return getattr(handle._callback, "__name__", "") in _WAKING


def _run_out(last: object, call: Call, proactor: object, timeout: float | None = None) -> None:
    spare_time.sleep(timeout or 0)


def _operate(plain: Call, proactor: Any, /, *args: Any, **kwargs: Any) -> Any:
    is_own = args and args[0] is getattr(proactor._loop, "_ssock", None)
    if gate.tape and not is_own:
        gate.tape.give_up(_LIMIT)
    return plain(proactor, *args, **kwargs)
