"""One watch: the value as it was last seen, and what it takes to hear of the next change."""

import re
from collections.abc import Callable
from functools import cached_property
from types import CodeType, FrameType
from typing import Any, NoReturn
from weakref import ref

from ....breakpoints.syntax import compile_tree, parse_expression
from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...breakpoints.hits import CONDITION_ERRORS, TookTooLong, describe_failure, within_time
from ...inspection.attributes import MISSING, type_name
from ...inspection.evaluate import Snippet, shared_names
from ...inspection.own_chance import TWINS, lead_draws_away
from ...inspection.previews import Previewer, container_kind
from ...runtime.cpython.frame_locals import read_locals
from ...tracing.arrays import is_array
from .announcers import is_announcing_group
from .getters import Reads, has_getter
from .paths import Path, takes_weak_references
from .reading import is_filled_on_demand
from .sameness import Sameness
from .snapshots import MOST_ITEMS, changed_fields, changes_unseen, is_atom, plain_copy, size_of, snapshot
from .write_hooks import Target, can_hook

EARLIER = ", some time before this line"
_ITEMS_AN_EFFORT = 10  # that are compared in the time of one lone number
Old = Callable[[object], object]  # gives the old value, from the new one


class Condition:
    def __init__(self, text: str, module: dict[str, Any]) -> None:
        self.text, self._module, self._snippet = text, module, Snippet(text)
        self.uses_old = "old" in re.findall(r"(?<![.\w])\w+", text)
        self._has_failed = self._is_endless = False

    def holds(self, frame: FrameType, names: dict[str, object]) -> bool:
        """It sees the watch's own names first, then the writer's, then those of the module."""
        if not self.text:
            return True
        if not names.keys() >= self._snippet.names:
            names = shared_names | self._module | frame.f_globals | read_locals(frame) | names
        if not self._snippet.may_have_effects:
            return bool(eval(self._code, names))
        with self._snippet.kept_chance:
            return bool(eval(self._code, names | {TWINS: self._snippet.twins}))

    def judge(self, frame: FrameType, names: dict[str, object], *, has_both: bool) -> str | None:
        """None if the change is not wanted. Otherwise what to add to its report."""
        try:
            return None if self._is_endless or not within_time(self.holds, frame, names) else ""
        except CONDITION_ERRORS as error:
            self._is_endless = isinstance(error, TookTooLong)
            # `new < old` is not wrong just because one of the two is not there.
            if not self._is_endless and (self._has_failed or not has_both):
                return None
            self._has_failed = True
            return f"; {describe_failure(self.text, error)}"

    @cached_property
    def _code(self) -> CodeType:
        lead_draws_away(tree := parse_expression(self.text))
        return compile_tree(tree, "eval")


class Watched:
    def __init__(
        self, request: Watch, path: Path, *, is_new: bool = False, takes_any_size: bool = False
    ) -> None:
        """With `is_new` its object or call has only just begun, so any value is a change."""
        self.request = request
        self.path = path
        self.words = set(re.findall(r"\w+", request.expression))
        self.condition = Condition(request.condition, path.module)
        self.is_known_partial = False
        self.is_same: Callable[[], bool] = _is_unknown  # quick; it may say no of an equal value
        self._values_seen = 0
        self.is_elusive = False  # it has changed with no write to any object on its path
        chain = [path.root(), MISSING] if is_new else path.walk(strict=True)
        if size_of(chain[-1]) > MOST_ITEMS and not takes_any_size:
            raise LocalError(f"{request.expression} has more than {MOST_ITEMS:,} items; watch a part of it")
        self.remember(chain)

    def remember(self, chain: list[Any]) -> None:
        self.remember_value(chain[-1])
        self.targets = _targets(chain)
        self.slow = self.why_slow(chain)

    def remember_value(self, value: object) -> None:
        self.snapshot, self.is_set = snapshot(value), value is not MISSING
        self._values_seen += 1
        self.effort = 1 if is_atom(value) else 1 + size_of(value) // _ITEMS_AN_EFFORT  # of `is_same`
        self.forget_test()
        self.text = text_of(value)
        self.old = keep_old(value if self.condition.uses_old and self.is_set else self.text)

    def differs(self, chain: list[Any]) -> bool:
        return chain[0] is not None and snapshot(chain[-1]) != self.snapshot

    def has_changed(self, *, by_length: bool) -> bool:
        """As `differs`. If it has not, `is_same` will say so from now on."""
        if (test := self.is_same)():
            return False
        self.forget_test()
        count, chain = self._values_seen, self.path.walk()
        if test is not _is_unknown:
            return self.differs(chain)
        # The test comes first, or it might be of a value that another thread has just written.
        test = Sameness(chain[-1], by_length=by_length and is_announcing_group(chain[-1])).along(self.path)
        if self.differs(self.path.walk()):
            return True
        if test() and count == self._values_seen:
            self.is_same = test
        return False

    def forget_test(self) -> None:
        self.is_same = _is_unknown

    def describe_change(self, old_text: str, before: object, when: str = "") -> str:
        """`before` is the snapshot that went with `old_text`."""
        message = f"{self.request.expression}: {old_text} → {self.text}{when}"
        if old_text == self.text:  # a preview shows only so much
            fields = ", ".join(changed_fields(before, self.snapshot)[:5])
            message += f"; changed: {fields or 'a part not shown'}"
        return message

    def has_moved(self, chain: list[Any]) -> bool:
        """Other objects now lie on its path. Comparing weak references would run the game's `__eq__`."""
        before, now = (
            [(each.address, id(each.weak)) for each in it] for it in (self.targets, _targets(chain))
        )
        return chain[0] is not None and before != now

    def why_slow(self, chain: list[Any]) -> str:
        if self.is_elusive:
            return "it changes with no write to its object"
        for holder, (is_attribute, name) in zip(chain[:-1], self.path.links, strict=False):
            if holder is self.path.module:
                return "it is a module's global"
            if is_attribute and is_filled_on_demand(holder, name):
                return "it is filled in when the game first reads it"
            if not (is_attribute and can_hook(holder)) and container_kind(holder) is not tuple:
                return f"a {type_name(type(holder))} does not tell of writes"
            if is_attribute and has_getter(holder, name) and Reads(holder, name).go_beyond_object:
                return f"the getter of {name} reads more than its object's attributes"
        return f"a {type_name(type(chain[-1]))} can change in place" if changes_unseen(chain[-1]) else ""

    def is_wanted(self, frame: FrameType, old: Old, chain: list[Any]) -> bool:
        return self.condition.holds(frame, self.names_of(old, chain))

    def names_of(self, old: Old, chain: list[Any]) -> dict[str, object]:
        """For its condition."""
        names = {"old": old(chain[-1]), "new": chain[-1]}
        if self.path.links and self.path.links[-1][0]:
            names[self.path.links[-1][1]] = chain[-1]
        names[self.path.root_name] = chain[0]
        return names


def _is_unknown() -> bool:
    return False


class _Gone:
    """An old value that can only say that it is not None."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _refuse(self, *arguments: object) -> NoReturn:
        raise LookupError(f"`old` is gone: a watch keeps no copy of this {self._kind}")

    __getattr__ = __getitem__ = __eq__ = __lt__ = __gt__ = __bool__ = __len__ = _refuse


def text_of(value: object) -> str:
    return "<not set>" if value is MISSING else Previewer().text(value)[0]


def keep_old(value: object) -> Old:
    """Gives the value again once there is a new one. To keep an object itself would put off its end."""
    if is_atom(value):
        return lambda new: value
    copied, name = plain_copy(value), type_name(type(value))
    weak = ref(value) if copied is MISSING and takes_weak_references(value) and not is_array(value) else None

    def old(new: object) -> object:
        if copied is not MISSING:
            return copied
        if weak and (same := weak()) is not None and same is not new:
            return same
        return _Gone(name)

    return old


def _targets(chain: list[Any]) -> list[Target]:
    """The objects whose attribute writes can change it."""
    return [Target.of(each) for each in chain if can_hook(each) and not is_atom(each)]
