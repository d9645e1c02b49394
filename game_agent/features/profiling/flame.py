"""The errand that times one tick of a replay, as a whole or call by call."""

import gc
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.base import Reply
from ....protocol.messages.costs import MOST_BLOCKS, Block, TickTimed, TimeTick
from ....protocol.messages.past import END_OF_TICK, Spot
from ...control.control import Control
from ...control.deeds import deeds
from ...control.errands import Errands
from ...runtime.faults import guarded
from ...runtime.threads import is_agent_frame, stack_of
from ...tracing.code_index import CodeIndex
from ...world.clocks import effort
from ...world.gate import gate
from ...world.ticks import ticks

_NOT_FOLLOWED = (
    "its calls cannot be followed, since `sys.setprofile` is called in it or another thread ends it"
)
_LEAST_SHARE = 0.005
_PLUMBING = frozenset((*sys.stdlib_module_names, "msgpack"))
_MOST_DEPTH = 60  # deeper calls count for their caller


class _Node:
    def __init__(self, function: tuple[str, str, int], depth: int) -> None:
        self.function, self.depth = function, depth
        self.children: dict[tuple[str, str, int], _Node] = {}
        self.seconds, self.calls, self.events = 0.0, 0, 0

    def child(self, function: tuple[str, str, int]) -> "_Node":
        if self.depth >= _MOST_DEPTH:
            return self
        if function not in self.children:
            self.children[function] = _Node(function, self.depth + 1)
        return self.children[function]

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


class TimingTick:
    def __init__(self, request: TimeTick, errands: Errands, index: CodeIndex, control: Control) -> None:
        self._request, self._errands, self._index, self._control = request, errands, index, control
        self._root = self._current = _Node(("", "", 0), -1)
        # The block that a running call counts for, and whether it is the agent's or has been made by that.
        self._of_frame: dict[FrameType | None, tuple[_Node, bool]] = {None: (self._root, False)}
        self._since = 0.0
        self._has_deed = False

    def begin(self) -> Reply:
        gc.disable()  # a replay collects at other times than the game did
        later = self._errands.begin(
            self._request, Spot(self._request.tick, event=END_OF_TICK), self._conclude
        )
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        gate.patcher.listen(deeds.before_again, self._on_deed)
        self._on_tick()
        return later

    def _on_tick(self) -> None:
        if ticks.count == self._request.tick:
            self._since = effort()
            if self._request.plain_seconds:
                sys.setprofile(self._on_event)

    def _on_deed(self) -> None:
        self._has_deed |= ticks.count == self._request.tick

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        self._current.seconds += effort() - self._since
        self._current.events += 1
        node, is_hidden = self._of_frame.get(frame) or self._enter(frame)
        if event == "call":
            node.calls += not is_hidden
        elif event == "return":
            del self._of_frame[frame]
            node = self._of_frame[frame.f_back][0] if frame.f_back in self._of_frame else self._root
        elif event == "c_call" and (name := _native_name(function, is_hidden)):
            node = node.child((name, "", 0))
            node.calls += 1
        self._current, self._since = node, effort()

    def _enter(self, frame: FrameType) -> tuple[_Node, bool]:
        for each in [frame] if frame.f_back in self._of_frame else stack_of(frame)[::-1]:
            (node, is_hidden), code = self._of_frame[each.f_back], each.f_code
            is_hidden = is_agent_frame(each) or (is_hidden and not self._index.is_game_code(code))
            if not (is_hidden := is_hidden or self._index.is_hidden(code)):
                node = node.child((code.co_qualname, self._index.info(code).script.path, code.co_firstlineno))
            self._of_frame[each] = node, is_hidden
        return self._of_frame[frame]

    def _conclude(self, _: FrameType | None) -> TickTimed:
        has_followed = sys.getprofile() == self._on_event
        sys.setprofile(None)
        if not (plain := self._request.plain_seconds):
            return TickTimed(max(effort() - self._since, 1e-6))
        if not has_followed:
            raise LocalError(_NOT_FOLLOWED)
        nodes = list(self._root.walk())
        # Following a call takes time too, which would make many small calls look worse than they are.
        excess = max(sum(it.seconds for it in nodes) - plain, 0) / max(sum(it.events for it in nodes), 1)
        for node in reversed(nodes):
            own = max(node.seconds - node.events * excess, 0)
            node.seconds = own + sum(child.seconds for child in node.children.values())
        scale = min(plain / (self._root.seconds or plain), 1)
        least = self._root.seconds * _LEAST_SHARE
        blocks = [
            Block(it.depth, *it.function, it.seconds * scale, it.calls)
            for it in nodes[1:]
            if it.seconds >= least
        ]
        return TickTimed(plain, blocks[:MOST_BLOCKS], self._has_deed or bool(self._control.observers))


def _native_name(function: Any, is_hidden: bool) -> str:
    """What a stand-in of ours calls is shown only if it is an engine's, such as the loading of a picture."""
    module = getattr(function, "__module__", None) or "builtins"
    if is_hidden and module.partition(".")[0] in _PLUMBING:
        return ""
    name: str = getattr(function, "__qualname__", type(function).__name__)
    return name if module == "builtins" else f"{module}.{name}"
