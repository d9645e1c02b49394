"""Tells of an error of the game's that a library has caught and kept, where no hook hears of it."""

import traceback
from collections.abc import Callable
from typing import Any

from ....protocol.messages.control import StopReason
from ...control.control import Control
from ...runtime.faults import safely
from ...runtime.glimpses import running_glimpses
from ...runtime.heap import all_objects
from ...runtime.hooks import Hooks
from ...runtime.limits import explain
from ...runtime.patcher import Patcher
from ...tracing.code_index import CodeIndex

_NO_ERRORS = (StopIteration, StopAsyncIteration)


class KeptErrors:
    """Python's own pools are heard at once. For any other library we look at each pause, and at the end."""

    def __init__(
        self, hooks: Hooks, index: CodeIndex, control: Control, is_wanted: Callable[[], bool]
    ) -> None:
        self._index, self._control, self._is_wanted = index, control, is_wanted
        self.known: set[str] = set()  # names of the types that the user has heard of
        patcher = Patcher(until=hooks.detached)
        patcher.after_import(
            "concurrent.futures._base", lambda it: patcher.wrap(it.Future, "set_exception", self._on_future)
        )
        patcher.after_import(
            "multiprocessing.pool", lambda it: patcher.wrap(it.ApplyResult, "_set", self._on_result)
        )
        hooks.stop_begins.add(self._on_stop)
        hooks.exiting.add(lambda: safely(self._search))

    def _on_future(self, keep: Callable[..., None], future: Any, exception: Any) -> None:
        if self._control.may_stop and not _goes_to_asyncio(future):
            self._tell("a future", exception)
        keep(future, exception)

    def _on_result(self, keep: Callable[..., None], result: Any, index: int, outcome: Any) -> None:
        has_worked, value = outcome
        if not has_worked and self._control.may_stop and not result._error_callback:
            self._tell("a pool", value)
        keep(result, index, outcome)

    def _on_stop(self) -> None:
        if (stop := self._control.stop) and stop.reason is StopReason.PAUSE:
            safely(self._search)

    def _search(self) -> None:
        if not (self._is_wanted() and self._control.halting.has_host):
            return
        for error in all_objects(Exception.__subclasscheck__):
            # A traceback starts at the frame that has caught it.
            if (trace := error.__traceback__) and type(error).__name__ not in self.known:
                frame = trace.tb_frame
                if not (self._index.is_game_code(frame.f_code) or self._index.is_hidden(frame.f_code)):
                    self._tell(str(frame.f_globals.get("__name__", "a library")), error)

    def _tell(self, keeper: str, error: object) -> None:
        if not self._is_wanted() or not isinstance(error, Exception) or isinstance(error, _NO_ERRORS):
            return
        frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        is_remote = type(error.__cause__).__name__.endswith("RemoteTraceback")  # from a pool of processes
        if is_remote or any(self._index.is_game_code(frame.f_code) for frame in frames):
            self.known.add(name := type(error).__name__)
            article = "an" if name.startswith(tuple("AEIOU")) else "a"
            explain(
                f"{keeper} has kept {article} {name}, so nothing stops; `catch {name}` stops at its raise"
            )


def _goes_to_asyncio(future: Any) -> bool:
    """Then its task has a stop of its own. A quick job fails before `run_in_executor` has chained it."""
    if any(frame.f_code.co_name == "run_in_executor" for frame in running_glimpses()):
        return True
    return any(getattr(each, "__module__", "") == "asyncio.futures" for each in future._done_callbacks)
