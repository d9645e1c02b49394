"""Errors in asyncio's tasks and callbacks, which reach no `excepthook`."""

import atexit
from collections.abc import Callable
from functools import wraps
from typing import Any
from weakref import WeakSet, ref

from ...control.control import Control
from ...runtime.errors import HAS_STOPPED
from ...runtime.faults import as_game, guarded, safely
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames
from .loop_timers import LoopTimers

# asyncio speaks of a failed task only when it is freed, which for one that the game keeps is never.
_AWAIT_SECONDS = 1.0
_UNAWAITED = "nothing has awaited this task"


def watch_tasks(patcher: Patcher, control: Control, base_events: Any, stop: Callable[..., None]) -> None:
    """In asyncio's own loops, and in any other, such as uvloop's, whenever its class is made."""
    root = base_events.events.AbstractEventLoop

    def on_subclass(kind: type, /, **options: Any) -> None:
        super(root, kind).__init_subclass__(**options)
        if root in kind.__bases__:
            safely(_watch_loops, patcher, control, kind, stop)

    for kind in root.__subclasses__():
        _watch_loops(patcher, control, kind, stop)
    patcher.replace(root, "__init_subclass__", classmethod(on_subclass))


def _watch_loops(patcher: Patcher, control: Control, loop_type: Any, stop: Callable[..., None]) -> None:
    plain_handle, plain_create = loop_type.call_exception_handler, loop_type.create_task
    stop = guarded(stop)
    plain_call_soon = loop_type.call_soon
    failed: WeakSet[Any] = WeakSet()
    timers = LoopTimers()

    def is_unheard(task: Any) -> bool:
        """Reading a task's exception through its methods would count as having heard it."""
        return bool(getattr(task, "_log_traceback", False)) and not hasattr(task, HAS_STOPPED)

    def stop_if_unheard(task: Any) -> None:
        if is_unheard(task):
            setattr(task, HAS_STOPPED, True)
            stop(task._exception, None, _UNAWAITED)

    @guarded
    def on_done(task: Any) -> None:
        if getattr(task, "_exception", None) is not None and control.halting.has_host:
            failed.add(task)
            weak = ref(task)
            timers.call_later(task.get_loop(), _AWAIT_SECONDS, guarded(lambda: stop_if_unheard(weak())))

    @wraps(plain_create)
    def create_task(loop: Any, *args: Any, **kwargs: Any) -> Any:
        task = as_game(plain_create, loop, *args, **kwargs)
        task.add_done_callback(on_done)
        return task

    @wraps(plain_call_soon)
    def call_soon(loop: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Our callback takes no turn of the loop, which a run without us would lack."""
        if args and args[0] is on_done:
            return on_done(args[1])
        try:
            return as_game(plain_call_soon, loop, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    @wraps(plain_handle)
    def call_exception_handler(loop: Any, context: dict[str, Any]) -> None:
        if not hasattr(context.get("future"), HAS_STOPPED):
            stop(context.get("exception"))
        plain_handle(loop, context)

    def before_exit() -> None:
        for task in list(failed):
            stop_if_unheard(task)

    if hasattr(loop_type, "_run_once"):
        patcher.replace(loop_type, "call_soon", call_soon)
    patcher.replace(loop_type, "create_task", create_task)
    patcher.replace(loop_type, "call_exception_handler", call_exception_handler)
    atexit.register(before_exit)  # not `hooks.exiting`, in which the game can no longer stop
