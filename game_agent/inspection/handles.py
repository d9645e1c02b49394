"""The things that a host can ask about, by number, for as long as one stop lasts."""

from threading import get_ident
from types import FrameType

from ...protocol.errors import LocalError
from ...protocol.messages.base import record


@record
class FrameNode:
    frame: FrameType
    thread: int


@record
class ScopeNode:
    frame: FrameType
    is_global: bool


@record
class ValueNode:
    value: object
    expression: str


Node = FrameNode | ScopeNode | ValueNode


class Handles:
    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self.threads: dict[int, int] = {}  # by handle: the thread whose frame led to it

    def add(self, node: Node) -> int:
        self._nodes.append(node)
        self.threads[len(self._nodes)] = node.thread if isinstance(node, FrameNode) else get_ident()
        return len(self._nodes)

    def get(self, handle: int) -> Node:
        if not 0 < handle <= len(self._nodes):
            raise LocalError(f"this stop has no handle {handle}")
        return self._nodes[handle - 1]

    def frame(self, handle: int) -> FrameNode:
        if not isinstance(node := self.get(handle), FrameNode):
            raise LocalError(f"handle {handle} is not a frame")
        return node
