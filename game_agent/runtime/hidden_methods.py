"""A method on a class of the game's that Python calls, and that the game cannot find there.

dill and cloudpickle save what is in `vars(cls)`, so `type` gives out each class's namespace as it was.
"""

import gc
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from types import CellType, MappingProxyType
from typing import Any

from .classes import MISSING, address_of, is_a
from .cpython.namespaces import NamespaceSwitch, real_namespace, set_proxied
from .patcher import Patcher
from .threads import is_agent_frame

_REFERENCES_IF_ONLY_THE_CLASS = 3 if sys.version_info < (3, 14) else 2  # with those of the call that counts


class Hidden:
    """The base of such a method's descriptor."""

    def __init__(self, below: object) -> None:
        self.below = below  # in the class's own namespace, or MISSING


def hide_methods(kind: type, patcher: Patcher) -> None:
    """Until that patcher is undone."""
    key = address_of(kind)
    if key not in _veils:
        _veils[key] = _Veil(kind)
        _switch.turn(True)
    veil = _veils[key]
    veil.users += 1

    def release() -> None:
        veil.users -= 1
        if not veil.users:
            _veils.pop(key).patcher.undo()
            _switch.turn(bool(_veils))

    patcher.on_undo(release)


def attribute_before_hiding(kind: type, name: str) -> object:
    found = (_uncovered(real_namespace(base).get(name, MISSING)) for base in kind.__mro__)
    return next((each for each in found if each is not MISSING), MISSING)


class _Veil:
    """Over one class's namespace, also for what held that before."""

    def __init__(self, kind: type) -> None:
        [namespace] = gc.get_referents(real_namespace(kind))
        is_shared = sys.getrefcount(namespace) > _REFERENCES_IF_ONLY_THE_CLASS
        self.users, self.patcher = 0, Patcher()
        self._view = _AsItWas(namespace)
        self._copy = self._view.copy()
        for holder in gc.get_referrers(namespace) if is_shared else ():
            if type(holder) is CellType:  # an annotation's scope, which dill has to save as a real dict
                self.patcher.on_undo(partial(setattr, holder, "cell_contents", namespace))
                holder.cell_contents = self._copy
            elif type(holder) is MappingProxyType:
                self.patcher.on_undo(partial(set_proxied, holder, namespace))
                set_proxied(holder, self._view)

    def namespace(self) -> object:
        now = self._view.copy()
        if list(now) != list(self._copy):
            self._copy.clear()
        self._copy.update(now)
        return MappingProxyType(self._view)


def _namespace_of(kind: type) -> object:
    if veil := _veils.get(address_of(kind)):
        reader = sys._getframe(1).f_back
        if not (reader and is_agent_frame(reader)):
            return veil.namespace()
    return real_namespace(kind)


_veils: dict[int, _Veil] = {}
_switch = NamespaceSwitch(_namespace_of)


class _AsItWas(Mapping[str, Any]):
    """It follows changes to the class, as the real one does. A proxy asks it for all that a dict has."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace

    def copy(self) -> dict[str, Any]:
        pairs = ((name, _uncovered(value)) for name, value in list(self._namespace.items()))
        return {name: value for name, value in pairs if value is not MISSING}

    def __getitem__(self, name: str) -> Any:
        if (value := _uncovered(self._namespace[name])) is MISSING:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __repr__(self) -> str:
        return repr(self.copy())

    def __or__(self, other: Any) -> Any:
        return self.copy() | other

    def __ror__(self, other: Any) -> Any:
        return other | self.copy()

    def keys(self) -> Any:
        return self.copy().keys()

    def values(self) -> Any:
        return self.copy().values()

    def items(self) -> Any:
        return self.copy().items()


def _uncovered(value: Any) -> Any:
    while is_a(value, Hidden):
        value = value.below
    return value
