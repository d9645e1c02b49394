"""The host's questions about values."""

import keyword
import re
from collections.abc import Callable
from threading import Lock, get_ident
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from ...protocol.errors import LocalError
from ...protocol.messages.inspection import (
    MAX_PAGE_SIZE,
    Cancel,
    Complete,
    Completions,
    DebugPointerInfo,
    DebugPointerInfoRequest,
    Evaluate,
    Evaluated,
    RequestTable,
    SendTable,
)
from ..dispatch import On
from ..threads import Interrupted, interrupt
from .attributes import Property, attributes, read_passively, visible_names
from .evaluate import Snippet, describe_error
from .guarded_repr import end_workers
from .handles import Handles, Node, ValueNode
from .native import native_of
from .previews import LONG, Previewer
from .values import Inspector

if TYPE_CHECKING:
    from ..agent import Agent

_Result = TypeVar("_Result")
_BEING_TYPED = re.compile(r"""(?:((?:\w+(?:\[[\w'" -]+\])*\.)*\w+(?:\[[\w'" -]+\])*)\.)?(\w*)$""")
_MOST_COMPLETIONS = 500
_PRINT_PATIENCE_SECONDS = 2.0


def install(agent: "Agent") -> None:
    requests = _Requests(agent)
    agent.handle(RequestTable, requests.table, On.GAME)
    agent.handle(DebugPointerInfoRequest, requests.pointer_info, On.GAME)
    agent.handle(Evaluate, requests.evaluate, On.GAME)
    agent.handle(Complete, requests.complete, On.GAME)
    agent.handle(Cancel, lambda _: requests.cancel())
    agent.hooks.host_left.add(requests.cancel)
    agent.hooks.detached.add(requests.cancel)
    agent.hooks.detached.add(end_workers)


class _Requests:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._lock = Lock()
        self._running_on: int | None = None

    def table(self, request: RequestTable) -> SendTable:
        start, count = max(request.start, 0), min(max(request.count, 0), MAX_PAGE_SIZE)
        inspector = Inspector(self._handles(request.stop))
        return SendTable(
            *self._run(lambda: inspector.page(self._node(request), start, count, request.filter))
        )

    def pointer_info(self, request: DebugPointerInfoRequest) -> DebugPointerInfo:
        return self._run(lambda: self._pointer_info(request))

    def _pointer_info(self, request: DebugPointerInfoRequest) -> DebugPointerInfo:
        node = self._node(request)
        if not isinstance(node, ValueNode) or not (found := native_of(node.value)):
            raise LocalError("that is not a native object")
        (kind, native), inspector = found, Inspector(self._handles(request.stop))
        picture = None
        if native.picture and request.width > 0 and request.height > 0:
            picture = native.picture(kind, node.value, request.width, request.height)
        summary = Previewer().text(node.value)[0]
        return DebugPointerInfo(summary, inspector.native_fields(node.value, node.expression), picture)

    def evaluate(self, request: Evaluate) -> Evaluated:
        frame = self._frame(request.stop, request.frame)
        if request.passive:
            value = self._run(lambda: read_passively(request.text, frame))
        else:
            snippet = Snippet(request.text, statements=request.statements)
            value = self._run(lambda: snippet.execute(frame, self._agent.names, self._scratch(request.stop)))
        if request.statements and value is None:
            return Evaluated()
        inspector = Inspector(self._handles(request.stop), Previewer(_PRINT_PATIENCE_SECONDS))
        text = request.text.strip()
        expression = "" if request.statements else text if re.fullmatch(r"[\w.]+", text) else f"({text})"
        return Evaluated(self._run(lambda: inspector.variable(text, value, expression, LONG)))

    def complete(self, request: Complete) -> Completions:
        frame = self._frame(request.stop, request.frame)
        typed = _BEING_TYPED.search(request.text[-200:])
        holder, prefix = typed.groups() if typed else (None, "")
        if holder:
            try:
                value = self._run(lambda: read_passively(holder, frame))
            except LocalError:
                return Completions(prefix, [])
            names = [] if type(value) is Property else list(attributes(value, with_methods=True))
        elif request.text.removesuffix(prefix).endswith("."):
            names = []
        else:
            names = [*map(str, visible_names(frame)), *self._scratch(request.stop), *keyword.kwlist]
        fitting = {name for name in names if name.startswith(prefix)}
        return Completions(
            prefix, sorted(fitting, key=lambda name: (name[:1] == "_", name))[:_MOST_COMPLETIONS]
        )

    def cancel(self) -> None:
        with self._lock:
            if self._running_on is not None:
                interrupt(self._running_on)
                self._running_on = None

    def _run(self, work: Callable[[], _Result]) -> _Result:
        """Run what may call the game's code: its errors are answers, and the host can cancel it."""
        try:
            try:
                self._running_on = get_ident()
                return work()
            finally:
                with self._lock:
                    was_cancelled, self._running_on = self._running_on is None, None
                for _ in range(
                    1000 * was_cancelled
                ):  # an interrupt on its way must land here, not in the game
                    pass
        except LocalError:
            raise
        except Interrupted:
            self._running_on = None
            raise LocalError("cancelled") from None
        except BaseException as error:
            raise LocalError(describe_error(error)) from None

    def _handles(self, number: int) -> Handles | None:
        stop = self._agent.control.stop
        return stop.handles if stop and number else None

    def _scratch(self, number: int) -> dict[str, Any]:
        stop = self._agent.control.stop
        return stop.scratch if stop and number else {}

    def _frame(self, number: int, handle: int) -> FrameType | None:
        handles = self._handles(number)
        return handles.frame(handle).frame if handles and handle else None

    def _node(self, request: RequestTable | DebugPointerInfoRequest) -> Node:
        if request.handle:
            return (self._handles(request.stop) or Handles()).get(request.handle)
        frame, names = (
            self._frame(request.stop, request.frame),
            self._agent.names | self._scratch(request.stop),
        )
        return ValueNode(Snippet(request.expression).run(frame, names), request.expression)
