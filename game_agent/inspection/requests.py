"""The host's questions about values."""

import keyword
import re
from typing import TYPE_CHECKING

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
from .attributes import Property, attributes
from .context import frame_of, handles_of, scratch_of
from .evaluate import Snippet
from .guarded_repr import end_workers
from .handles import Handles, Node, ValueNode
from .native import native_of
from .passive import read_passively, visible_names
from .previews import LONG, Previewer
from .values import Inspector

if TYPE_CHECKING:
    from ..agent import Agent

_BEING_TYPED = re.compile(r"""(?:((?:\w+(?:\[[\w'" -]+\])*\.)*\w+(?:\[[\w'" -]+\])*)\.)?(\w*)$""")
_MOST_COMPLETIONS = 500
_PRINT_PATIENCE_SECONDS = 2.0


def install(agent: "Agent") -> None:
    requests = _Requests(agent)
    agent.handle(RequestTable, requests.table, On.GAME)
    agent.handle(DebugPointerInfoRequest, requests.pointer_info, On.GAME)
    agent.handle(Evaluate, requests.evaluate, On.GAME)
    agent.handle(Complete, requests.complete, On.GAME)
    agent.handle(Cancel, lambda _: agent.evaluations.cancel())
    agent.hooks.host_left.add(agent.evaluations.cancel)
    agent.hooks.detached.add(agent.evaluations.cancel)
    agent.hooks.detached.add(end_workers)


class _Requests:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._run = agent.evaluations.run

    def table(self, request: RequestTable) -> SendTable:
        start, count = max(request.start, 0), min(max(request.count, 0), MAX_PAGE_SIZE)
        inspector = Inspector(handles_of(self._agent, request.stop))
        return SendTable(
            *self._run(lambda: inspector.page(self._node(request), start, count, request.filter))
        )

    def pointer_info(self, request: DebugPointerInfoRequest) -> DebugPointerInfo:
        return self._run(lambda: self._pointer_info(request))

    def _pointer_info(self, request: DebugPointerInfoRequest) -> DebugPointerInfo:
        node = self._node(request)
        if not isinstance(node, ValueNode) or not (found := native_of(node.value)):
            raise LocalError("that is not a native object")
        (kind, native), inspector = found, Inspector(handles_of(self._agent, request.stop))
        picture = None
        if native.picture and request.width > 0 and request.height > 0:
            picture = native.picture(kind, node.value, request.width, request.height)
        summary = Previewer().text(node.value)[0]
        return DebugPointerInfo(summary, inspector.native_fields(node.value, node.expression), picture)

    def evaluate(self, request: Evaluate) -> Evaluated:
        frame = frame_of(self._agent, request.stop, request.frame)
        if request.passive:
            value = self._run(lambda: read_passively(request.text, frame))
        else:
            snippet = Snippet(request.text, statements=request.statements)
            value = self._run(
                lambda: snippet.execute(frame, self._agent.names, scratch_of(self._agent, request.stop))
            )
        if request.statements and value is None:
            return Evaluated()
        inspector = Inspector(handles_of(self._agent, request.stop), Previewer(_PRINT_PATIENCE_SECONDS))
        text = request.text.strip()
        expression = "" if request.statements else text if re.fullmatch(r"[\w.]+", text) else f"({text})"
        return Evaluated(self._run(lambda: inspector.variable(text, value, expression, LONG)))

    def complete(self, request: Complete) -> Completions:
        frame = frame_of(self._agent, request.stop, request.frame)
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
            names = [*map(str, visible_names(frame)), *scratch_of(self._agent, request.stop), *keyword.kwlist]
        fitting = {name for name in names if name.startswith(prefix)}
        return Completions(
            prefix, sorted(fitting, key=lambda name: (name[:1] == "_", name))[:_MOST_COMPLETIONS]
        )

    def _node(self, request: RequestTable | DebugPointerInfoRequest) -> Node:
        if request.handle:
            return (handles_of(self._agent, request.stop) or Handles()).get(request.handle)
        frame, names = (
            frame_of(self._agent, request.stop, request.frame),
            self._agent.names | scratch_of(self._agent, request.stop),
        )
        return ValueNode(Snippet(request.expression).run(frame, names), request.expression)
