"""The threads of `multiprocessing` and of a process pool, which share a few things with no lock."""

import threading
from collections import deque
from typing import Any

from ..gate import gate
from ..source import Call
from .kinds import after_library
from .threads import declare_shared, in_order


def declare() -> None:
    after_library("multiprocessing.queues", _declare_buffer)
    after_library("multiprocessing.pool", _declare_pool)
    after_library("concurrent.futures.process", _declare_executor)


def _declare_buffer(queues: Any) -> None:
    class Buffer(deque[Any]):
        append = in_order("a queue's buffer", deque.append)
        popleft = in_order("a queue's buffer", deque.popleft)

    def reset(plain: Call, queue: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(queue, *args, **kwargs)
        queue._buffer = Buffer()

    gate.patcher.wrap(queues.Queue, "_reset", reset)


def _declare_pool(pool: Any) -> None:
    class Thread(threading.Thread):
        """A pool tells its threads to end through `_state`."""

        _state = property(
            in_order("a pool's state", lambda thread: thread.__dict__["_state"]),
            in_order("a pool's state", lambda thread, state: thread.__dict__.update(_state=state)),
        )

    class Threading:
        def __getattr__(self, name: str) -> Any:
            return Thread if name == "Thread" else getattr(threading, name)

    gate.patcher.replace(pool, "threading", Threading())
    declare_shared(pool._PoolCache, "__len__")


def _declare_executor(executors: Any) -> None:
    class Processes(dict[int, Any]):
        __setitem__ = in_order("a pool's processes", dict.__setitem__)
        values = in_order("a pool's processes", lambda processes: list(dict.values(processes)))

    def make(plain: Call, executor: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(executor, *args, **kwargs)
        executor._processes = Processes()

    gate.patcher.wrap(executors.ProcessPoolExecutor, "__init__", make)
    declare_shared(executors._ExecutorManagerThread, "is_shutting_down")
