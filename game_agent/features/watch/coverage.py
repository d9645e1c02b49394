"""Puts a check into each write that a watch has to hear of, and has the tracer report those that take none.

Those are in calls that have begun, and in code that must stay as it is.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from types import CodeType, FrameType
from typing import Any
from weakref import WeakKeyDictionary

from ....breakpoints.lines import MODULE, ScopeKey
from ...breakpoints.table import BreakpointTable
from ...breakpoints.triggers import Check
from ...control.control import Control
from ...inspection.attributes import MISSING, address_of, class_attribute, is_a, native_of
from ...inspection.previews import container_kind
from ...runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names
from ...runtime.glimpses import address_of_frame, frames_at, frames_in_view, look_into
from ...runtime.limits import explain
from ...runtime.project import Provenance
from ...runtime.threads import AnyFrame, is_agent_frame, stack_of
from ...tracing.code_index import CodeIndex, CodeInfo
from ...tracing.script import Script
from .callees import Callee, Callees
from .calls import new_check
from .checks import WriteCheck
from .contents import signs_of_container
from .insertion import insert_checks
from .libraries import is_harmless_call, may_write_if_handed_on
from .needs import Chosen, Need, Survey
from .reading import stored_value
from .snapshots import is_atom
from .statements import ANY_KEY, CALLED, GLOBALS, PASSED, RAW, How, Names, Sign, Write
from .write_hooks import WriteHooks, is_written_in_python

_Groups = list[tuple[list[Need], Chosen]]
_REUSE_VARIABLES = (How.IN_PLACE, How.PASSED)  # which may hold a list now, and a vector later
_AS_A_DICT = signs_of_container(dict) - {ANY_KEY, (How.INDEX, "")}


@dataclass
class _Traced:
    info: CodeInfo
    writes: dict[int, list[Write]] = field(default_factory=dict)  # by their statement's first line
    offsets: set[int] = field(default_factory=set)  # where those start, and where the next ones do


class Coverage:
    """The watches' lock guards it."""

    def __init__(self, index: CodeIndex, table: BreakpointTable, control: Control, hooks: WriteHooks) -> None:
        self.depends_on_calls = False  # so it is worth another `cover` now and then
        self.has_calls = False  # with no checks, even if they have passed their writes
        self.size = 0  # how many scopes the last one went through, counted for each sign
        self.under_way: dict[int, tuple[int, int, list[Write]]] = {}  # by frame: its code, line and writes
        self._index, self._table, self._control, self._hooks = index, table, control, hooks
        self.callees = Callees()
        self._checks: dict[Sign, WriteCheck] = {}
        self._has_loose_globals = False  # the game may hold a module's names as a dict
        self._surveys: WeakKeyDictionary[Script, Survey] = WeakKeyDictionary()
        self._traced: dict[int, _Traced] = {}  # by code
        self._spared: set[int] = set()  # objects that a call was seen to write, and that are not watched

    def aim(self, needs: list[Need]) -> bool:
        """Whether it takes a `cover` to hear of all their writes."""
        by_sign, has_grown = defaultdict(list), False
        for need in needs:
            if self._has_loose_globals:
                need.targets = [(own | _AS_A_DICT if GLOBALS in own else own, it) for own, it in need.targets]
            for signs, target in need.targets:
                has_grown |= target.address in self._spared
                kind = address_of(target.kind)
                for sign in signs:
                    by_sign[sign].append(target)
                    if kind not in need.kinds.setdefault(sign, {}):
                        need.kinds[sign][kind], has_grown = target.kind, True
            if need.crowd:
                need.crowd.copies = []
        crowded = [need for need in needs if need.crowd]
        for sign, check in self._checks.items():
            targets = by_sign[sign] + by_sign[ANY_KEY] if sign[0] is How.KEY else by_sign[sign]
            check.aim(targets, [need for need in crowded if need.kinds_for(sign)])
        return has_grown

    def cover(self, needs: list[Need], loading: CodeType | None = None) -> None:
        """`loading` is a module that is about to run."""
        self._table.awaits_all, self.depends_on_calls = bool(needs), False
        for need in needs:
            need.gap = need.doubt = need.traced_at = ""
        scripts = (it for it in self._index.scripts() if it.provenance is Provenance.GAME)
        if needs and not self._has_loose_globals and any(self._survey_of(it).takes_globals for it in scripts):
            self._has_loose_globals = True
            self.aim(needs)
        found = {script: groups for script, groups in self._find(needs, loading) if groups}
        checks = {script: self._checks_for(groups) for script, groups in found.items()}
        self.aim(needs)
        self._table.use_checks(checks, insert_checks, loading)
        self._spared, self.has_calls = set(), False
        running, traced = frames_in_view(), dict[int, _Traced]()
        self.size = sum(len(chosen) for groups in found.values() for _, chosen in groups)
        for script, groups in found.items():
            for code, need, write in self._open_in(script, groups, running, loading):
                self._trace(need, write, code, traced)
        self._traced = traced
        self._control.report_lines([(each.info, each.offsets) for each in traced.values()])
        self._note_those_under_way(needs, running)

    def is_news(self, script: Script, needs: list[Need]) -> bool:
        """Whether it takes a `cover` to load it. A game may `eval` a text on every tick."""
        survey = self._survey_of(script)
        if survey.takes_globals and not self._has_loose_globals:
            return True
        if not (wanted := [need for need in needs if survey.may_have(need.kinds)]):
            return False
        if (
            survey.writes is None
            or any(map(survey.doubt_for, needs))
            or (callees := self.callees.unchanged_by(survey.names)) is None
        ):
            return True
        return bool(survey.wanted_by(wanted, callees))

    def _survey_of(self, script: Script) -> Survey:
        return self._surveys.get(script) or self._surveys.setdefault(script, Survey(script))

    def _find(self, needs: list[Need], loading: CodeType | None) -> Iterator[tuple[Script, _Groups]]:
        surveyed: list[tuple[Script, Survey, list[Need]]] = []
        for script in self._index.scripts() if needs else ():
            if script.provenance is Provenance.GAME and (script.text is not None or script.codes()):
                survey = self._survey_of(script)
                wanted = [need for need in needs if survey.may_have(need.kinds)]
                if survey.is_too_long:
                    for need in wanted if wanted and self._may_run(script, loading) else ():
                        need.doubt = f"it may be written in {script.name}, which is too long for checks"
                elif wanted and survey.writes is None:
                    for need in wanted:
                        need.gap = f"{script.name} has no source"
                elif wanted:
                    surveyed.append((script, survey, wanted))
                    for need in wanted:
                        need.doubt = need.doubt or survey.doubt_for(need)
        for need in needs:
            if need.crowd and need.doubt:
                explain(f"`watch all` can miss a change that is soon undone, since {need.doubt}")
        callees = self.callees.suspects([survey.names for _, survey, _ in surveyed])
        for script, survey, wanted in surveyed:
            yield script, survey.wanted_by(wanted, callees)

    def _may_run(self, script: Script, loading: CodeType | None) -> bool:
        codes, running = script.codes(), frames_in_view()
        if any(self._table.calls_left(code, running) is None for code in codes):
            return True
        is_running = any(code is loading or self._table.calls_left(code, running) for code in codes)
        self.depends_on_calls |= is_running
        return is_running

    def _checks_for(self, groups: _Groups) -> dict[ScopeKey, set[Check]]:
        by_scope: dict[ScopeKey, set[Check]] = {}
        for _, chosen in groups:
            for scope, writes in chosen.items():
                if (sign := writes[0].sign) not in self._checks:
                    self._checks[sign] = new_check(sign, self._hooks)
                if scope != MODULE and (own := self._checks_of(writes)):
                    by_scope.setdefault(scope, set()).update(own)
        return by_scope

    def _checks_of(self, writes: list[Write]) -> list[Check]:
        """They have one sign."""
        if not any(write.takes_check for write in writes):
            return []
        names = {write.name for write in writes} if writes[0].goes_by_name else ()
        return [self._checks[writes[0].sign], *map(Callee, names)]

    # Writes with no check.

    def _open_in(
        self, script: Script, groups: _Groups, running: list[AnyFrame], loading: CodeType | None
    ) -> Iterator[tuple[CodeType, Need, Write]]:
        @cache
        def calls_of(scope: ScopeKey) -> list[tuple[CodeType, list[AnyFrame] | None]]:
            codes = script.codes_of(scope)
            return [(it, None if it is loading else self._table.calls_left(it, running)) for it in codes]

        for needs, chosen in groups:
            for scope, writes in chosen.items():
                for code, frames in calls_of(scope):
                    if frames != [] and (unchecked := self._unchecked(writes, code)):
                        self.depends_on_calls |= code is loading
                        yield from ((code, *it) for it in self._open(needs, unchecked, frames, running))

    def _unchecked(self, writes: list[Write], code: CodeType) -> list[Write]:
        lacking = [it for it in self._checks_of(writes) if not self._table.has_check(code, it)]
        lacks_all = self._checks[writes[0].sign] in lacking
        return [it for it in writes if lacks_all or not it.takes_check or Callee(it.name) in lacking]

    def _open(
        self, needs: list[Need], writes: list[Write], frames: list[AnyFrame] | None, running: list[AnyFrame]
    ) -> Iterator[tuple[Need, Write]]:
        """Those that can still run. With no `frames`, new calls can begin."""
        self.has_calls |= bool(frames)
        for write in writes:
            ahead = [frame for frame in frames or () if not self._has_passed(write, frame, running)]
            self.depends_on_calls |= bool(ahead)
            verdicts: dict[frozenset[int], bool] = {}
            for need in needs if frames is None or ahead else ():
                if (kinds := frozenset(need.kinds_for(write.sign))) not in verdicts:
                    may_write = partial(self._may_write, need, write)
                    verdicts[kinds] = frames is None or any(look_into(it, may_write) for it in ahead)
                if verdicts[kinds]:
                    yield need, write

    def _is_under_way(self, write: Write, frame: AnyFrame) -> bool:
        return write in self.under_way.get(address_of_frame(frame), (0, 0, []))[2]

    def _has_passed(self, write: Write, frame: AnyFrame, running: list[AnyFrame]) -> bool:
        if self._is_under_way(write, frame):
            return False
        line = self._index.line_of(frame)
        if write.sign in (PASSED, CALLED) and line >= write.line and not write.repeats:
            if any(each.f_back is frame and not is_agent_frame(each) for each in running):
                return True
        return line > write.reach

    def _is_fixed(self, root: Names, write: Write, frame: FrameType) -> bool:
        """Nothing will assign that variable again."""
        line, survey = self._index.line_of(frame), self._surveys[self._index.info(frame.f_code).script]
        stores = [reach for name in root for _, reach in write.scope.stores.get(name, ())]
        return survey.shared.isdisjoint(root) and all(line > reach for reach in stores)

    def _may_write(self, need: Need, write: Write, frame: FrameType) -> bool:
        """Going by what the call's variables hold."""
        if self._is_under_way(write, frame):
            return True
        if _has_harmless_callee(write, frame) and self._is_fixed(write.callee[:1], write, frame):
            return False
        if write.sign[0] is How.FOREIGN:  # a variable will hardly go from a sprite to a library's object
            return len(write.callee) < 2 or not _has_harmless_callee(write, frame)
        if write.sign == RAW or (value := receiver_of(write, frame)) is MISSING or value is None:
            return True
        if write.sign == PASSED and is_atom(value):
            return False
        kinds, is_fixed = need.kinds_for(write.sign), self._is_fixed(write.receiver[:1], write, frame)
        if address_of(type(value)) not in kinds:
            # A loop's variable may hold an enemy and then the player, but hardly a sprite and then a Rect.
            is_alike = write.sign[0] in _REUSE_VARIABLES and (container_kind(value) or native_of(value))
            return not is_fixed and bool(is_alike or any(map(is_written_in_python, kinds.values())))
        if is_fixed and len(write.receiver) <= 1 and not self._checks[write.sign].has(value):
            self._spared.add(address_of(value))
            return False
        return True

    def _trace(self, need: Need, write: Write, code: CodeType, traced: dict[int, _Traced]) -> None:
        if need.targets and need.doubt:  # every line is looked at
            return
        info = self._index.info(code)
        is_untimely = write.sign[0] is How.NAMED  # a library may write at any time, so no line would tell
        if is_untimely or not (need.takes_lines and (first := info.statement_at(write.line))):
            need.gap = _gap_at(info, write.line)
            return
        need.traced_at = f"{info.script.name}:{write.line}"
        own = traced.setdefault(address_of(code), _Traced(info))
        if first not in own.writes:
            own.offsets.update(info.entries_by_line[first])
            own.offsets.update(info.next_entries[first] or ())
        if write not in own.writes.setdefault(first, []):
            own.writes[first].append(write)

    def _note_those_under_way(self, needs: list[Need], running: list[AnyFrame]) -> None:
        """A call may stand within such a statement, whose start was not reported."""
        for key, (code, _, _) in list(self.under_way.items()):
            if code not in self._traced:
                self.under_way.pop(key, None)
        for seen in running:
            if traced := self._traced.get(address_of(seen.f_code)):
                look_into(seen, partial(self._begin_if_within, needs, traced))

    def _begin_if_within(self, needs: list[Need], traced: _Traced, frame: FrameType) -> None:
        line = traced.info.statement_at(self._index.line_of(frame))
        if line in traced.writes and address_of(frame) not in self.under_way:
            self.begin(needs, frame, line, traced.writes[line])

    def about_to_write(self, frame: FrameType, line: int) -> list[Write]:
        """At the start of a statement."""
        traced = self._traced.get(address_of(frame.f_code))
        return [
            write
            for write in (traced.writes.get(line, ()) if traced else ())
            if write.sign == RAW or self._may_hit(write, frame)
        ]

    def _may_hit(self, write: Write, frame: FrameType) -> bool:
        if (value := receiver_of(write, frame)) is not MISSING and not self._checks[write.sign].has(value):
            return False
        return not write.goes_by_name or not _has_harmless_callee(write, frame)

    def begin(self, needs: list[Need], frame: FrameType, line: int, writes: list[Write]) -> bool:
        """False if its call may end before another statement starts, which leaves a gap."""
        info = self._index.info(frame.f_code)
        if info.next_entries[line] is not None:
            self.under_way[address_of(frame)] = address_of(frame.f_code), line, writes
            return True
        for need in needs:
            if any(need.kinds_for(write.sign) for write in writes):
                need.gap, self.depends_on_calls = _gap_at(info, line), True
        return False

    def writer_for(self, need: Need) -> tuple[FrameType, int] | None:
        """A call that is within a statement with no check, which can make such a change."""
        for frame in (*stack_of(sys._getframe()), *frames_at(self.under_way)) if self.under_way else ():
            code, line, writes = self.under_way.get(address_of(frame), (0, 0, []))
            if writes and code == address_of(frame.f_code):
                if any(it.sign[0] is How.FOREIGN or need.kinds_for(it.sign) for it in writes):
                    return frame, line
        return None


def _gap_at(info: CodeInfo, line: int) -> str:
    return f"it may be written with no check at {info.script.name}:{line}"


def receiver_of(write: Write, frame: FrameType) -> object:
    """What it would write to now. MISSING where that takes the game's code, or its own statement, to tell."""
    if write.sign[0] is How.GLOBAL or write.sign == GLOBALS:
        return frame.f_globals
    if not write.receiver:
        return MISSING
    root, *names = write.receiver
    is_read_first = write.sign[0] is How.IN_PLACE and not names
    if not is_read_first and any(line in write.lines for line, _ in write.scope.stores.get(root, ())):
        return MISSING
    value = _variable(root, frame)
    for name in names:
        value = value if value is MISSING else stored_value(value, name)
    return value


def _has_harmless_callee(write: Write, frame: FrameType) -> bool:
    root: Any = _variable(write.callee[0], frame) if write.callee else MISSING
    if write.sign[0] is How.FOREIGN and write.sign != CALLED:
        value = root
        for name in write.callee[1:]:
            value = class_attribute(value, name) if is_a(value, type) else stored_value(value, name)
        if value is not MISSING:
            return not may_write_if_handed_on(value)
    return root is not getattr and is_harmless_call(root, write.callee[1:])


def _variable(name: str, frame: FrameType) -> object:
    if not is_function_frame(frame):
        if frame.f_locals is not frame.f_globals:
            return MISSING
    elif name in variable_names(frame.f_code):
        is_own = frame in stack_of(sys._getframe())  # or its variables are another thread's to read
        return read_locals(frame).get(name, MISSING) if is_own else MISSING
    return frame.f_globals.get(name, frame.f_builtins.get(name, MISSING))
