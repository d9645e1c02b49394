"""Which writes a file has, and which of those a watch has to hear of."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from weakref import proxy

from ....breakpoints.lines import ScopeKey
from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ...inspection.attributes import type_name
from ...tracing.script import Script
from .callees import FileNames, Suspects
from .contents import Signs
from .detours import find_detour
from .reading import sounds_like_effect
from .statements import ANY_KEY, CALLED, IMPLIED, PASSED, RAW, RAW_SETTERS, How, Sign, Write, WriteFinder
from .write_hooks import Target, is_written_in_python

_LEAVE_NO_NAME = (How.KEY, How.INDEX, How.ITEM, How.IN_PLACE, How.PASSED, How.FOREIGN)  # in code
_RAW_NAMES = ("__dict__", "vars", *RAW_SETTERS)
_GIVE_GLOBALS = ("globals", "locals", "vars", "__dict__", "f_globals", "__globals__")


Chosen = dict[ScopeKey, list[Write]]


class Survey:
    def __init__(self, script: Script) -> None:
        self._script = proxy(script)
        self.names = FileNames({name for code in script.codes() for name in code.co_names})
        self._may_have: dict[Sign, bool] = {}
        self.shared: set[str] = set()
        self.detour = ""  # why any write may go unheard; known with `writes`
        self.takes_globals = not self.names.used.isdisjoint(_GIVE_GLOBALS)
        self._chosen: dict[tuple[Sign, bool, frozenset[str]], Chosen] = {}
        self._suspects: Suspects | None = None  # by which those were chosen

    def may_have(self, signs: Iterable[Sign]) -> bool:
        """Without parsing it."""
        for sign in signs:
            if sign == RAW:
                self._may_have[sign] = not self.names.used.isdisjoint(_RAW_NAMES)
            elif sign not in self._may_have:
                is_named = sign[1].removesuffix("()") in self.names.used or sign[1] in (
                    self._script.text or ""
                )
                self._may_have[sign] = is_named or sign[0] in _LEAVE_NO_NAME
            if self._may_have[sign]:
                return True
        return False

    @cached_property
    def writes(self) -> dict[Sign, list[Write]] | None:
        """None without a text."""
        if (text := self._script.text) is None:
            return None
        finder, by_sign = WriteFinder(), defaultdict(list)
        try:
            finder.visit(tree := parse_module(text))
        except BAD_SOURCE:
            return None
        self.names.read(tree)
        self.shared = finder.shared
        if found := find_detour(tree, self.names.used):
            self.detour = f"no check can follow `{found[1]}` from {self._script.name}:{found[0]}"
        for write in finder.writes:
            by_sign[write.sign].append(write)
        return by_sign

    def wanted_by(self, needs: list["Need"], suspects: Suspects) -> list[tuple[list["Need"], Chosen]]:
        """Many watches want the same writes, which are then gone through once."""
        if suspects is not self._suspects:
            self._chosen, self._suspects = {}, suspects
        wanting: dict[tuple[Sign, bool, frozenset[str]], list[Need]] = defaultdict(list)
        for need in needs:
            keys = self._keys if ANY_KEY in need.kinds else ()
            for sign in {*need.kinds, *keys}.intersection(self.writes or ()):
                if kinds := need.kinds_for(sign).values():
                    may_be_self = any(kind is type or is_written_in_python(kind) for kind in kinds)
                    classes = frozenset(map(type_name, kinds if sign == PASSED else ()))
                    wanting[sign, may_be_self, classes].append(need)
        for key in wanting.keys() - self._chosen.keys():
            self._chosen[key] = self._choose(*key, suspects)
        return [(own, self._chosen[key]) for key, own in wanting.items() if self._chosen[key]]

    @cached_property
    def _keys(self) -> list[Sign]:
        return [sign for sign in self.writes or () if sign[0] is How.KEY]

    def _choose(self, sign: Sign, may_be_self: bool, classes: frozenset[str], suspects: Suspects) -> Chosen:
        """A method's `self` is never a plain Rect or list, which spares each `self.x = x`."""
        chosen: Chosen = {}
        if suspects.libraries or sign not in (CALLED, IMPLIED):
            for write in (self.writes or {})[sign]:
                if (may_be_self or not write.is_to_self) and self._is_suspect(write, classes, suspects):
                    chosen.setdefault(write.scope.key, []).append(write)
        return chosen

    def _is_suspect(self, write: Write, classes: frozenset[str], suspects: Suspects) -> bool:
        return (
            not write.goes_by_name
            or write.name in suspects.names
            or not classes.isdisjoint(write.callee[-2:-1])  # as in `list.append(bag, 1)`
            or (len(write.callee) == 1 and write.name in self.names.variables)
            or (write.sign not in (PASSED, CALLED) and sounds_like_effect(write.name))
        )


class Crowd:
    """Objects that come and go while the checks are in force. Each is a target of every sign of its need."""

    def __init__(self) -> None:
        self.kinds: dict[int, type] = {}  # by address
        self.copies: list[dict[int, type]] = []  # of checks that have other targets too

    def add(self, target: Target) -> None:
        for each in (self.kinds, *self.copies):
            each[target.address] = target.kind

    def remove(self, address: int) -> None:
        """A copy keeps it until it is made anew, which only costs a needless look."""
        self.kinds.pop(address, None)


def with_crowds(others: dict[int, type], crowds: list[Crowd]) -> dict[int, type]:
    if len(crowds) == 1 and not others:
        return crowds[0].kinds
    for crowd in crowds:
        crowd.copies.append(others)
        others |= crowd.kinds
    return others


@dataclass(eq=False)
class Need:
    """What one watch has to hear of. It only grows, or a path that moves would keep the compiler busy."""

    has_class: bool = False  # that can tell of all its writes
    takes_lines: bool = False  # otherwise a write with no check is left to that class
    kinds: dict[Sign, dict[int, type]] = field(default_factory=dict)  # of the objects, by their address
    targets: list[tuple[Signs, Target]] = field(default_factory=list)
    crowd: Crowd | None = None  # further targets, too many to list
    gap: str = ""  # why some write would go unheard
    traced_at: str = ""  # one of the lines that the tracer reports

    def kinds_for(self, sign: Sign) -> dict[int, type]:
        if sign[0] is How.NAMED and not self.has_class:
            return {}
        return self.kinds.get(sign) or (self.kinds.get(ANY_KEY, {}) if sign[0] is How.KEY else {})
