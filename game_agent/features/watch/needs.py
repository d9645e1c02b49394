"""Which writes a file has, and which of those a watch has to hear of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from weakref import proxy

from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ...inspection.attributes import type_name
from ...tracing.script import Script
from .callees import FileNames
from .statements import ANY_KEY, PASSED, RAW, RAW_SETTERS, How, Sign, Write, WriteFinder
from .ways import Signs
from .write_hooks import Target, is_written_in_python

_LEAVE_NO_NAME = (How.KEY, How.INDEX, How.ITEM, How.IN_PLACE, How.PASSED)  # among a code object's names
_RAW_NAMES = ("__dict__", "vars", *RAW_SETTERS)


class Survey:
    def __init__(self, script: Script) -> None:
        self._script = proxy(script)
        self.names = FileNames({name for code in script.codes() for name in code.co_names})
        self._may_have: dict[Sign, bool] = {}
        self.shared: set[str] = set()

    def may_have(self, signs: Iterable[Sign]) -> bool:
        """Without parsing it."""
        for sign in signs:
            if sign == RAW:
                self._may_have[sign] = not self.names.used.isdisjoint(_RAW_NAMES)
            elif sign not in self._may_have:
                is_named = sign[1] in self.names.used or sign[1] in (self._script.text or "")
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
        for write in finder.writes:
            by_sign[write.sign].append(write)
        return by_sign


@dataclass(eq=False)
class Need:
    """What one watch has to hear of. It only grows, or a path that moves would keep the compiler busy."""

    has_class: bool = False  # that can tell of all its writes
    takes_lines: bool = False  # otherwise a write with no check is left to that class
    kinds: dict[Sign, dict[int, type]] = field(default_factory=dict)  # of the objects, by their address
    targets: list[tuple[Signs, Target]] = field(default_factory=list)
    gap: str = ""  # why some write would go unheard
    traced_at: str = ""  # one of the lines that the tracer reports

    def kinds_for(self, sign: Sign) -> dict[int, type]:
        if sign[0] is How.NAMED and not self.has_class:
            return {}
        return self.kinds.get(sign) or (self.kinds.get(ANY_KEY, {}) if sign[0] is How.KEY else {})

    def among(self, survey: Survey, callees: set[str]) -> Iterator[Write]:
        """A method's `self` is never a plain Rect or list, which spares each `self.x = x`."""
        for sign, writes in (survey.writes or {}).items():
            if kinds := self.kinds_for(sign).values():
                may_be_self = any(kind is type or is_written_in_python(kind) for kind in kinds)
                found = (write for write in writes if may_be_self or not write.is_to_self)
                if sign == PASSED:
                    classes = {(type_name(kind),) for kind in kinds}  # as in `list.append(bag, 1)`
                    found = (
                        it
                        for it in found
                        if it.name in callees
                        or it.callee[-2:-1] in classes
                        or (len(it.callee) == 1 and it.name in survey.names.variables)
                    )
                yield from found
