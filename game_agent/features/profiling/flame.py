"""The errand that times one tick of a replay, as a whole or call by call."""

import gc
import sys
from collections.abc import Iterator
from enum import IntEnum
from types import FrameType
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.base import Reply
from ....protocol.messages.costs import MOST_BLOCKS, Block, TickTimed, TimeTick
from ....protocol.messages.past import END_OF_TICK, Spot
from ...control.control import Control
from ...control.deeds import deeds
from ...control.errands import Errands
from ...engines.services import EngineServices
from ...runtime.faults import guarded, safely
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


# Our Python is never this long between two events. So it has called a native class or the like for the game.
_LONG_SECONDS = 0.0001
_OWN_WORK = [each.__code__ for each in (EngineServices.end_tick, ticks.end_tick, safely)]


class _Whose(IntEnum):
    GAME = 0
    HIDDEN = 1  # the game's work, in frames that get no block: an import, or a library behind a stand-in
    STAND_IN = 2  # a frame of ours in a call of the game's
    OURS = 3  # with all that it calls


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
        self._ours, self._whose = _Node(("", "", 0), -1), _Whose.OURS
        # With the block that a running call counts for.
        self._of_frame: dict[FrameType | None, tuple[_Node, _Whose]] = {None: (self._root, _Whose.GAME)}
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
        seconds = effort() - self._since
        is_ours = self._whose is _Whose.OURS or (self._whose is _Whose.STAND_IN and seconds < _LONG_SECONDS)
        spender = self._ours if is_ours else self._current
        spender.seconds += seconds
        spender.events += 1
        node, whose = self._of_frame.get(frame) or self._enter(frame)
        if event == "call":
            node.calls += whose is _Whose.GAME
        elif event == "return":
            del self._of_frame[frame]
            node, whose = self._of_frame.get(frame.f_back) or self._of_frame[None]
        elif event == "c_call" and whose is not _Whose.OURS and (name := _native_name(function, whose)):
            node, whose = node.child((name, "", 0)), _Whose.GAME
            node.calls += 1
        self._current, self._whose, self._since = node, whose, effort()

    def _enter(self, frame: FrameType) -> tuple[_Node, _Whose]:
        for each in [frame] if frame.f_back in self._of_frame else stack_of(frame)[::-1]:
            (node, outer), code = self._of_frame[each.f_back], each.f_code
            if (whose := self._whose_is(each, outer)) is _Whose.GAME:
                node = node.child((code.co_qualname, self._index.info(code).script.path, code.co_firstlineno))
            self._of_frame[each] = node, whose
        return self._of_frame[frame]

    def _whose_is(self, frame: FrameType, outer: _Whose) -> _Whose:
        code, index = frame.f_code, self._index
        if is_agent_frame(frame):
            is_own = outer is _Whose.OURS or any(code is each for each in _OWN_WORK)
            return _Whose.OURS if is_own else _Whose.STAND_IN
        if index.is_game_code(code) or not (outer or index.is_hidden(code)):
            return _Whose.GAME
        is_own = outer is _Whose.OURS or str(frame.f_globals.get("__name__")).startswith("hitstop.")
        return _Whose.OURS if is_own else _Whose.HIDDEN

    def _conclude(self, _: FrameType | None) -> TickTimed:
        has_followed = sys.getprofile() == self._on_event
        sys.setprofile(None)
        if not (plain := self._request.plain_seconds):
            return TickTimed(max(effort() - self._since, 1e-6))
        if not has_followed:
            raise LocalError(_NOT_FOLLOWED)
        nodes = [self._ours, *self._root.walk()]
        # Following a call takes time too, which would make many small calls look worse than they are.
        excess = max(sum(it.seconds for it in nodes) - plain, 0) / max(sum(it.events for it in nodes), 1)
        for node in reversed(nodes):
            own = max(node.seconds - node.events * excess, 0)
            node.seconds = own + sum(child.seconds for child in node.children.values())
        scale = min(plain / (self._root.seconds + self._ours.seconds or plain), 1)
        least = self._root.seconds * _LEAST_SHARE
        blocks = [
            Block(it.depth, *it.function, it.seconds * scale, it.calls)
            for it in nodes[2:]
            if it.seconds >= least
        ]
        return TickTimed(
            self._root.seconds * scale, blocks[:MOST_BLOCKS], self._has_deed or bool(self._control.observers)
        )


def _native_name(function: Any, whose: _Whose) -> str:
    """What a stand-in of ours calls is shown only if it is an engine's, such as the loading of a picture."""
    module = getattr(function, "__module__", None) or "builtins"
    if whose is not _Whose.GAME and module.partition(".")[0] in _PLUMBING:
        return ""
    name: str = getattr(function, "__qualname__", type(function).__name__)
    if whose is _Whose.STAND_IN and _has_no_stand_in(function, module, name):
        return ""  # so this call is not one that the game has made
    return name if module == "builtins" else f"{module}.{name}"


def _has_no_stand_in(function: object, module: str, name: str) -> bool:
    """Neither in its module nor in its package, where a game may have found it."""
    names = module, module.partition(".")[0]
    home, package = (getattr(sys.modules.get(each), "__dict__", {}) for each in names)
    return home.get(name) is function and package.get(name, function) is function
