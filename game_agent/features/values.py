"""The host's questions about values."""

import keyword
import re
from threading import get_ident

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
    Picture,
    RequestTable,
    SendTable,
)
from ..control.deeds import Deed, deeds
from ..control.dispatch import Dispatcher, On
from ..control.evaluations import Evaluations
from ..inspection.attributes import Property, attributes, native_of
from ..inspection.evaluate import Snippet
from ..inspection.handles import Handles, Node, ValueNode
from ..inspection.our_names import LAST, SURE_LAST
from ..inspection.own_chance import new_seed
from ..inspection.passive import read_passively, reads_through_code, visible_names
from ..inspection.previews import LONG, Previewer
from ..inspection.values import Inspector
from ..runtime.hooks import Hooks
from ..runtime.limits import explain
from ..runtime.threads import agent_threads
from ..world.gate import gate

_BEING_TYPED = re.compile(r"""(?:((?:\w+(?:\[[\w'" -]+\])*\.)*\w+(?:\[[\w'" -]+\])*)\.)?(\w*)$""")
_MOST_COMPLETIONS = 500
_PRINT_PATIENCE_SECONDS = 2.0
_NO_THREAD = (
    "the game reaches no line of its own, so a spare thread runs your expressions: "
    "a thread-local value is not the game's"
)


class Values:
    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, evaluations: Evaluations) -> None:
        self._evaluations, self._run = evaluations, evaluations.run
        self._looks: list[Deed] = []  # that have led to `_`. They are recorded only if a deed follows.
        hooks.stop_ends.add(self._looks.clear)
        dispatcher.handle(RequestTable, self.table, On.GAME)
        dispatcher.handle(DebugPointerInfoRequest, self.pointer_info, On.GAME)
        dispatcher.handle(Evaluate, self.evaluate, On.GAME)
        dispatcher.handle(Complete, self.complete, On.GAME)
        dispatcher.handle(Cancel, lambda _: evaluations.cancel())
        deeds.again["statement"] = deeds.again["expression"] = self._evaluate_again

    def table(self, request: RequestTable) -> SendTable:
        start, count = max(request.start, 0), min(max(request.count, 0), MAX_PAGE_SIZE)
        node, inspector = self._node(request), Inspector(self._evaluations.handles_of(request.stop))
        return SendTable(*self._run(lambda: inspector.page(node, start, count, request.filter)))

    def pointer_info(self, request: DebugPointerInfoRequest) -> DebugPointerInfo:
        node = self._node(request)
        return self._run(lambda: self._pointer_info(request, node))

    def _pointer_info(self, request: DebugPointerInfoRequest, node: Node) -> DebugPointerInfo:
        if not isinstance(node, ValueNode) or not (found := native_of(node.value)):
            raise LocalError("that is not a native object")
        (kind, native), inspector = found, Inspector(self._evaluations.handles_of(request.stop))
        picture = None
        if native.picture and request.width > 0 and request.height > 0:
            if pixels := native.picture(kind, node.value, request.width, request.height):
                picture = Picture(*pixels)
        summary = Previewer().text(node.value)[0]
        return DebugPointerInfo(summary, inspector.native_fields(node.value, node.expression), picture)

    def value_of(self, request: Evaluate) -> object:
        """What may change the game is a deed, whichever command asks for it."""
        if not request.stop and get_ident() in agent_threads:
            explain(_NO_THREAD)
        snippet = Snippet(request.text, statements=request.statements, seed=(seed := new_seed()))
        scope = self._evaluations.scope_of(request.stop, request.frame, snippet.names)
        is_kept = request.is_typed and bool(request.stop)  # in a running game it would keep an object alive
        kind = "statement" if request.statements else "expression"
        details = [
            request.text,
            request.statements,
            bool(request.stop),
            is_kept,
            *([seed] if snippet.has_own_draws else []),
        ]
        deed = Deed(
            kind, details, scope.frame, scope.scratch, not request.statements, snippet.has_shared_names
        )
        if request.passive:
            value = self._run(lambda: read_passively(request.text, scope.frame, scope.names))
        elif (
            snippet.may_have_effects
            or (is_kept and deed.has_addresses and not gate.is_replay)  # a replay needs its search, for `_`
            or self._run(lambda: reads_through_code(request.text, scope.frame, scope.names))
        ):
            while self._looks:
                deeds.do(self._looks.pop(0), lambda: None)
            value = deeds.do(deed, lambda: self._run(lambda: snippet.execute(*scope)))
        else:
            value = self._run(lambda: snippet.execute(*scope))
            if is_kept and value is not None:
                self._looks[:] = [*(self._looks if snippet.names & {LAST, SURE_LAST} else ()), deed]
        if is_kept and value is not None:
            scope.scratch[SURE_LAST] = value
        return value

    def evaluate(self, request: Evaluate) -> Evaluated:
        if (value := self.value_of(request)) is None and request.statements:
            return Evaluated()
        inspector = Inspector(self._evaluations.handles_of(request.stop), Previewer(_PRINT_PATIENCE_SECONDS))
        text = request.text.strip()
        expression = "" if request.statements else text if re.fullmatch(r"[\w.]+", text) else f"({text})"
        return Evaluated(self._run(lambda: inspector.variable(text, value, expression, LONG)))

    def _evaluate_again(self, deed: Deed) -> None:
        text, statements, was_stopped, is_kept, *seeds = deed.details
        snippet = Snippet(text, statements=statements, seed=seeds[0] if seeds else None)
        scratch = {} if deed.scratch is None else deed.scratch
        if was_stopped:
            extra = self._evaluations.names_beyond(deed.frame, snippet.names - scratch.keys())
        else:
            extra = self._evaluations.running_scope(snippet.names).extra
        if (value := snippet.execute(deed.frame, extra, scratch)) is not None and is_kept:
            scratch[SURE_LAST] = value

    def complete(self, request: Complete) -> Completions:
        typed = _BEING_TYPED.search(request.text[-200:])
        holder, prefix = typed.groups() if typed else (None, "")
        scope = self._evaluations.scope_of(request.stop, request.frame, Snippet(holder or "").names)
        if holder:
            try:
                value = self._run(lambda: read_passively(holder, scope.frame, scope.names))
            except LocalError:
                return Completions(prefix, [])
            names = [] if type(value) is Property else list(attributes(value, with_methods=True))
        elif request.text.removesuffix(prefix).endswith("."):
            names = []
        else:
            names = [*map(str, visible_names(scope.frame, scope.names)), *keyword.kwlist]
        fitting = {name for name in names if name.startswith(prefix)}
        return Completions(
            prefix, sorted(fitting, key=lambda name: (name[:1] == "_", name))[:_MOST_COMPLETIONS]
        )

    def _node(self, request: RequestTable | DebugPointerInfoRequest) -> Node:
        if request.handle:
            return (self._evaluations.handles_of(request.stop) or Handles()).get(request.handle)
        value = self.value_of(Evaluate(request.stop, request.frame, request.expression))
        return ValueNode(value, request.expression)
