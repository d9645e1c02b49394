"""One watch: the value as it was last seen, and what it takes to hear of the next change."""

import dis
import re
from types import FrameType, FunctionType
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import MISSING, class_attribute, is_a, type_name
from ...inspection.previews import Previewer, container_kind
from ...runtime.cpython.frame_locals import read_locals
from .paths import Path
from .snapshots import MOST_ITEMS, changes_unseen, is_atom, size_of, snapshot
from .write_hooks import Target, can_hook


class Watched:
    def __init__(self, request: Watch, path: Path) -> None:
        self.request = request
        self.path = path
        self.words = set(re.findall(r"\w+", request.expression))
        self.has_failed = False
        self.is_elusive = False  # it has changed with no write to any object on its path
        is_key = bool(path.links) and not path.links[-1][0]  # which may well not be there yet
        chain = path.walk(strict=not is_key)
        if size_of(chain[-1]) > MOST_ITEMS:
            raise LocalError(f"{request.expression} has more than {MOST_ITEMS:,} items; watch a part of it")
        for holder, (is_attribute, name) in zip(chain, path.links, strict=False):
            if is_attribute and _may_lock(class_attribute(type(holder), name)):
                raise LocalError(
                    f"the getter of {name} has a `with` or takes a lock, and a writer that holds that lock "
                    "would hang; watch the attribute behind it"
                )
        self.remember(chain)

    def remember(self, chain: list[Any]) -> None:
        value = chain[-1]
        self.snapshot = snapshot(value)
        self.text = "<not set>" if value is MISSING else Previewer().text(value)[0]
        self.old = value if is_atom(value) else self.text
        self.targets = _targets(chain)
        self.slow = self._why_slow(chain)

    def differs(self, chain: list[Any]) -> bool:
        return chain[0] is not None and snapshot(chain[-1]) != self.snapshot

    def has_moved(self, chain: list[Any]) -> bool:
        """Other objects now lie on its path. Comparing weak references would run the game's `__eq__`."""
        before, now = (
            [(each.address, id(each.weak)) for each in it] for it in (self.targets, _targets(chain))
        )
        return chain[0] is not None and before != now

    def _why_slow(self, chain: list[Any]) -> str:
        if self.is_elusive:
            return "it changes with no write to its object"
        for holder, (is_attribute, _) in zip(chain[:-1], self.path.links, strict=False):
            if holder is self.path.module:
                return "it is a module's global"
            if not (is_attribute and can_hook(holder)) and container_kind(holder) is not tuple:
                return f"a {type_name(type(holder))} does not tell of writes"
        return f"a {type_name(type(chain[-1]))} can change in place" if changes_unseen(chain[-1]) else ""

    def is_wanted(self, frame: FrameType, old: object, chain: list[Any]) -> bool:
        """The condition sees the watch's own names first, then the writer's, then those where it was set."""
        names = {"old": old, "new": chain[-1]}
        if self.path.links and self.path.links[-1][0]:
            names[self.path.links[-1][1]] = chain[-1]
        names[self.path.root_name] = chain[0]
        condition = self.request.condition
        return not condition or bool(
            eval(condition, self.path.module | frame.f_globals | read_locals(frame) | names)
        )


def _targets(chain: list[Any]) -> list[Target]:
    """The objects whose attribute writes can change it."""
    return [Target.of(each) for each in chain if can_hook(each) and not is_atom(each)]


def _may_lock(descriptor: Any) -> bool:
    if not is_a(descriptor, property) or type(getter := descriptor.fget) is not FunctionType:
        return False
    operations = {each.opname for each in dis.get_instructions(getter)}
    return "WITH_EXCEPT_START" in operations or "acquire" in getter.__code__.co_names
