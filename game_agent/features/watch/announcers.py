"""Methods of a library's class through which every change of its objects goes, as a sprite group's does."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ...engines.registry import engines
from ...inspection.attributes import address_of, instance_dict, is_a, module_of
from ...runtime.cpython.namespaces import real_namespace
from ...runtime.hidden_methods import Hidden, hide_methods
from ...runtime.hooks import Hook
from ...runtime.patcher import Patcher
from .write_hooks import Target, binder

MEMBERS = "spritedict"  # of one of pygame's groups
_OF_A_GROUP = ("add_internal", "remove_internal")


def is_announcing_group(value: object) -> bool:
    is_group = any(is_a(value, engine.group_types) for engine in engines.installed)
    return is_group and MEMBERS in instance_dict(value)


def _methods_of(kind: type) -> list[tuple[type, str]]:
    if kind is defaultdict:  # to which a mere read adds
        return [(kind, "__missing__")]
    bases = [it for it in kind.__mro__ if str(module_of(it)).startswith("pygame.")]
    return [(base, name) for base in bases for name in _OF_A_GROUP if name in real_namespace(base)]


class _Announcer(Hidden, staticmethod):  # type: ignore[type-arg]  # so that it passes for a method
    """It tells as the method is looked up, and so adds no frame to the call."""

    def __init__(self, kind: type, name: str, tell: Callable[[int], None]) -> None:
        Hidden.__init__(self, real_namespace(kind)[name])
        self.addresses: frozenset[int] = frozenset()
        self.patcher = Patcher()
        # No global is read later, since Python uses a defaultdict to its very end.
        self._tell, self._bind, self._address_of = tell, binder(self.below), address_of
        hide_methods(kind, self.patcher)
        self.patcher.replace(kind, name, self)

    def __get__(self, target: Any, kind: Any = None) -> Any:
        if target is None:  # as in `Group.add_internal(self, sprite)`
            for address in self.addresses:
                self._tell(address)
        elif (address := self._address_of(target)) in self.addresses:
            self._tell(address)
        return self._bind(target, kind)


class Announcers:
    def __init__(self) -> None:
        self.announced: Hook[[int]] = Hook()  # with the address of what is about to change
        self._by_method: dict[tuple[type, str], _Announcer] = {}

    def listen_to(self, targets: Iterable[Target]) -> None:
        wanted: dict[tuple[type, str], set[int]] = {}
        for target in targets:
            for method in _methods_of(target.kind):
                wanted.setdefault(method, set()).add(target.address)
        for method in wanted.keys() - self._by_method.keys():
            self._by_method[method] = _Announcer(*method, self.announced)
        for method, announcer in list(self._by_method.items()):
            announcer.addresses = frozenset(wanted.get(method, ()))
            if method not in wanted:
                self._by_method.pop(method).patcher.undo()
