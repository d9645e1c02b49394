"""What `watch` names: one object, and the attributes and keys that lead from it to a value."""

import ast
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any
from weakref import ref

from ....breakpoints.syntax import BAD_SOURCE, parse_expression
from ....protocol.errors import LocalError
from ...inspection.attributes import MISSING
from ...inspection.evaluate import Snippet, enclosing_class, main_globals, mangle
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...tracing.arrays import is_array
from .array_homes import ADVICE, ArrayHomes
from .reading import read_attribute, read_item
from .snapshots import changes_unseen

Link = tuple[bool, Any]  # whether it is an attribute, and its name or key
_REFERENCES_IF_ONLY_OURS = 2


class Path:
    def __init__(self, text: str, frame: FrameType | None, names: dict[str, object]) -> None:
        try:
            node = parse_expression(text).body
        except BAD_SOURCE as error:
            raise LocalError(f"{text!r} is no expression; write one such as player.hp") from error
        self.module = frame.f_globals if frame else main_globals()
        self.links: list[Link] = []
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Attribute):
                self.links.insert(
                    0, (True, mangle(node.attr, enclosing_class(frame.f_code) if frame else ""))
                )
            else:
                self.links.insert(0, (False, Snippet(ast.unparse(node.slice)).run(frame, names)))
            node = node.value
        self.root_name = node.id if isinstance(node, ast.Name) else ""
        root = Snippet(ast.unparse(node)).run(frame, names)
        is_local = bool(frame and is_function_frame(frame) and self.root_name in read_locals(frame))
        is_global = not is_local and self.root_name in self.module
        if is_global and not self.links:
            self.links, self.root_name, root = [(False, self.root_name)], "", self.module
        elif not self.links and not changes_unseen(root) and not takes_weak_references(root):
            if isinstance(node, ast.Call):
                raise LocalError(f"nothing writes to the result of {text}; `history` and `when` follow it")
            raise LocalError(
                f"{text} is a local value; watch an attribute, a key or a global, or set a condition"
            )
        # `enemies[3].hp` means that enemy, wherever it moves in the list.
        while (
            len(self.links) > 1
            and not self.links[0][0]
            and takes_weak_references(item := read_item(root, self.links[0][1]))
            and not is_array(item)
        ):
            self.links, self.root_name, root, is_global = self.links[1:], "", item, False
        self.is_global = is_global  # `root_name` is
        self._kept: object = None
        self.root = self._holder_of(root, is_global)

    def _holder_of(self, root: object, is_global: bool) -> Callable[[], Any]:
        """Gives the object, or None once it is gone. The watch must not be what keeps it alive."""
        module, name, identity = self.module, self.root_name, id(root)
        if root is module:
            return lambda: module
        if is_array(root):
            return ArrayHomes(root, module)
        if takes_weak_references(root):
            return ref(root)
        if is_global:
            return lambda: module.get(name) if id(module.get(name)) == identity else None
        self._kept = root
        return lambda: self._kept

    def why_gone(self) -> str:
        """Empty while the object is there."""
        if isinstance(self.root, ArrayHomes):  # to look from the link's thread would take a reference
            return f"its array has left the variables that held it; {ADVICE}" if self.root.is_lost else ""
        if self._kept is not None and sys.getrefcount(self._kept) <= _REFERENCES_IF_ONLY_OURS:
            self._kept = None
        return "its object is gone" if self.root() is None else ""

    def walk(self, *, strict: bool = False) -> list[Any]:
        """The object, each one on the way, and last the value, which is MISSING where the way breaks off."""
        chain = [self.root()]
        try:
            for is_attribute, key in self.links:
                chain.append((read_attribute if is_attribute else read_item)(chain[-1], key))
                if chain[-1] is MISSING:
                    break
        except Exception as error:
            is_last_key = len(chain) == len(self.links) and not self.links[-1][0]  # it may well come later
            if strict and (isinstance(error, LocalError) or not is_last_key):
                raise
            chain.append(MISSING)
        return chain


def takes_weak_references(value: object) -> bool:
    with suppress(TypeError):
        return ref(value) is not None
    return False
