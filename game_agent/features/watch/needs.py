"""Which writes a file has, and which of those a watch has to hear of."""

import dis
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from weakref import proxy

from ....breakpoints.lines import ScopeKey
from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ...inspection.attributes import address_of, type_name
from ...tracing.script import Script
from .callees import FileNames, Suspects
from .contents import Signs
from .detours import Detour, Writer, find_detours, writers_with
from .reading import sounds_like_effect
from .statements import ANY_KEY, CALLED, PASSED, RAW, RAW_SETTERS, How, Sign, Write, WriteFinder
from .write_hooks import Target, is_written_in_python

_LEAVE_NO_NAME = (How.KEY, How.INDEX, How.ITEM, How.IN_PLACE, How.PASSED, How.FOREIGN)  # in code
_RAW_NAMES = ("__dict__", "vars", *RAW_SETTERS)
_GIVE_GLOBALS = ("globals", "locals", "vars", "__dict__", "f_globals", "__globals__")
_MOST_LINES, _MOST_CHARACTERS = 20_000, 2_000_000  # of a text to study, which then takes seconds
_MAY_WRITE = ("CALL", "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "BINARY_OP")  # and leave no name


Chosen = dict[ScopeKey, list[Write]]


class Survey:
    def __init__(self, script: Script) -> None:
        self._script = proxy(script)
        self.names = FileNames({name for code in script.codes() for name in code.co_names})
        self._may_have: dict[Sign, bool] = {}
        self.shared: set[str] = set()
        self.detours: dict[Writer, Detour] = {}  # known with `writes`
        self.takes_globals = not self.names.used.isdisjoint(_GIVE_GLOBALS)
        self._chosen: dict[tuple[Sign, bool, frozenset[str]], Chosen] = {}
        self._suspects: Suspects | None = None  # by which those were chosen

    def may_have(self, signs: Iterable[Sign]) -> bool:
        """Without parsing it."""
        for sign in signs:
            if sign == RAW:
                self._may_have[sign] = not self.names.used.isdisjoint(_RAW_NAMES)
            elif sign not in self._may_have:
                name, text = sign[1].removesuffix("()"), self._script.text or ""
                is_named = name in self.names.used or (sign[0] not in _LEAVE_NO_NAME and name in text)
                may_be_unnamed = sign[0] in _LEAVE_NO_NAME and not (self.is_too_long and self._is_mere_data)
                self._may_have[sign] = is_named or may_be_unnamed
            if self._may_have[sign]:
                return True
        return False

    @cached_property
    def is_too_long(self) -> bool:
        text = self._script.text or ""
        return len(text) > _MOST_CHARACTERS or text.count("\n") > _MOST_LINES

    @cached_property
    def _is_mere_data(self) -> bool:
        codes = {each for code in self._script.codes() for each in set(code.co_code[::2])}
        names = [dis.opname[each] for each in codes]
        return not any(name.startswith(_MAY_WRITE) and "INTRINSIC" not in name for name in names)

    @cached_property
    def writes(self) -> dict[Sign, list[Write]] | None:
        """None without a text to study."""
        if (text := self._script.text) is None or self.is_too_long:
            return None
        finder, by_sign = WriteFinder(), defaultdict(list)
        try:
            finder.visit(tree := parse_module(text))
        except BAD_SOURCE:
            return None
        self.names.read(tree)
        self.shared = finder.shared
        self.detours = find_detours(tree)
        for write in finder.writes:
            by_sign[write.sign].append(write)
        return by_sign

    def doubt_for(self, need: "Need") -> str:
        if not (found := [self.detours[it] for it in writers_with(need.kinds) if it in self.detours]):
            return ""
        line, text = min(found)
        return f"it may be written with no check through `{text}` at {self._script.name}:{line}"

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
        if suspects.has_libraries or sign != CALLED:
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
    doubt: str = ""  # why one may go past its class too
    traced_at: str = ""  # one of the lines that the tracer reports

    @classmethod
    def of_any_object(cls, *signs: Sign) -> "Need":
        return cls(takes_lines=True, kinds={sign: {address_of(type): type} for sign in signs})

    def kinds_for(self, sign: Sign) -> dict[int, type]:
        if sign[0] is How.NAMED and not self.has_class:
            return {}
        return self.kinds.get(sign) or (self.kinds.get(ANY_KEY, {}) if sign[0] is How.KEY else {})
