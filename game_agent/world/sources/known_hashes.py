"""Spares the live game the cost of following hashes, in a call that only looks up objects it has met."""

from typing import Any

from ...runtime.classes import with_subclasses
from ...runtime.cpython.objects import HashSwitch
from ..gate import gate
from ..source import Call

_CALLS_BETWEEN_SEARCHES = 100


class KnownHashes:
    """The live game gets true hashes either way, so this changes nothing for it."""

    def __init__(self, base: type) -> None:
        self._base = base
        self._switches: list[HashSwitch] = []
        self._calls = 0

    def around(self, plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        if gate.has_threads:  # another may meet a new object meanwhile
            return plain(*args, **kwargs)
        if self._calls % _CALLS_BETWEEN_SEARCHES == 0:
            self._switches = list(map(HashSwitch, with_subclasses(self._base)))
        self._calls += 1
        ours: object = object.__hash__
        switches = [each for each in self._switches if each.kind.__hash__ is ours]
        try:
            for each in switches:
                each.skip_method()
            return plain(*args, **kwargs)
        finally:
            for each in switches:
                each.use_method()
