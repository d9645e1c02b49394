"""`multiprocessing`, as the first process sees it. Its pipes and forks are sources already."""

import os
import sys
from io import BytesIO
from typing import Any

from ..gate import gate
from ..source import Call, Nature, Source
from .channels import dummy
from .kinds import after_library, declare_all, declare_chores, declare_limit, no_answer, nothing, pretend
from .programs import SHARED_MEMORY


def declare() -> None:
    after_library("multiprocessing.heap", lambda it: declare_limit(it.Arena, "__init__", SHARED_MEMORY))
    after_library(
        "multiprocessing.shared_memory", lambda it: declare_limit(it.SharedMemory, "__init__", SHARED_MEMORY)
    )
    after_library("multiprocessing.connection", _declare_connections)
    if sys.platform == "win32":
        return
    after_library("_multiprocessing", _declare_semaphores)
    after_library("multiprocessing.util", _declare_folder)
    after_library("multiprocessing.resource_tracker", _declare_tracker)
    for method in ("spawn_posix", "forkserver"):
        after_library(f"multiprocessing.popen_{method}", _declare_start)


def _declare_connections(connection: Any) -> None:
    if sys.platform == "win32":
        declare_limit(connection.PipeConnection, "__init__", "multiprocessing cannot be recorded on Windows")
    # What is sent is not compared: equal values need not have equal pickles.
    declare_all(connection.Connection, "multiprocessing", "_send_bytes", Nature.EFFECT, spare=pretend())
    # It has taken `os.read` by name, maybe before we came.
    received = Source(
        "multiprocessing.recv",
        Nature.STREAM,
        save=lambda buffer, *_: buffer.getvalue(),
        load=_load_buffer,
        spare=no_answer,
        holds="what other programs gave the game",
    )
    gate.declare(connection.Connection, "_recv", received)


def _load_buffer(data: bytes, *args: object) -> BytesIO:
    buffer = BytesIO()
    buffer.write(data)
    return buffer


def _declare_start(module: Any) -> None:
    """What a new Python is told depends on the debugger."""

    def load(data: list[int], call: Call, child: Any, process: object) -> None:
        child.pid, child.sentinel = data[0], dummy(data[1])
        child.finalizer = module.util.Finalize(child, os.close, (child.sentinel,))

    start = Source(
        "multiprocessing.Process.start",
        Nature.EFFECT,
        save=lambda result, child, process: [child.pid, child.sentinel],
        load=load,
    )
    gate.declare(module.Popen, "_launch", start)


def _declare_folder(util: Any) -> None:
    declare_all(util, "multiprocessing", "get_temp_dir")
    declare_chores(util, "multiprocessing", "_remove_temp_dir")


def _declare_tracker(tracker: Any) -> None:
    declare_chores(tracker.ResourceTracker, "multiprocessing.resource_tracker", "_send")
    declare_chores(tracker, "multiprocessing.resource_tracker", "ensure_running")


def _declare_semaphores(native: Any) -> None:
    kind, label = native.SemLock, "multiprocessing.SemLock"
    declare_all(kind, label, "acquire __enter__", Nature.STREAM, spare=no_answer)
    declare_all(kind, label, "release __exit__", spare=nothing)
    declare_all(kind, label, "_count _is_mine _get_value _is_zero")
    declare_chores(native, "multiprocessing", "sem_unlink")
    if gate.is_replay:

        class Nameless(kind):  # type: ignore[misc,valid-type]
            """A name would outlast the replay, and may be in use by the live game."""

            def __new__(cls, sort: int, value: int, most: int, name: str, unlink: bool) -> Any:
                made = super().__new__(cls, sort, value, most, f"/hs-{os.urandom(8).hex()}", True)
                made.name = None if unlink else name
                return made

            name: str | None = None

        gate.patcher.replace(native, "SemLock", Nameless)
