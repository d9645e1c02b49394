"""Puts each site into the game: compiled in where that is provably right, and by events everywhere else."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary, ref

from ...breakpoints.lines import MODULE, ScopeKey
from ..runtime.glimpses import running_glimpses
from ..runtime.threads import AnyFrame
from ..tracing.code_index import CodeIndex, CodeInfo
from ..tracing.replace import (
    Swaps,
    code_of_resumable,
    is_unfinished,
    replace_in_functions,
    replace_in_parents,
    sees_all_functions,
    suspended_frame,
)
from ..tracing.script import Script, scope_of
from ..tracing.tracer import Tracer
from .held_code import HeldCode
from .hits import Site
from .triggers import Check, InsertChecks, Wish, compile_sites, fresh_codes

_MOST_COMPILED_RUNS = 8  # a script that is run again and again would be compiled again each time
# Each check adds jumps, and `dis` takes time by their square. This is about 4,000 lines in one function.
_MOST_BYTES_FOR_CHECKS = 200_000
_POLLS_TO_START = 10  # between hearing of a module and seeing its frame


@dataclass
class _State:
    original: CodeType | None = None  # of a copy with triggers
    compiled: frozenset[Wish] = frozenset()
    tried: frozenset[Wish] = frozenset()
    is_verified: bool | None = None
    is_superseded: bool = False  # only frames that had started still run it
    may_be_frozen: bool = False  # in functions that we cannot find
    generators: list[ref[Any]] = field(default_factory=list)
    polls_to_start: int = 0


class Placer:
    """The table's lock guards it."""

    def __init__(self, index: CodeIndex, tracer: Tracer, held: HeldCode) -> None:
        self.checks: dict[Script, dict[ScopeKey, set[Check]]] = {}
        self.insert_checks: InsertChecks | None = None
        self._index = index
        self._held = held
        self._tracer = tracer
        self.may_compile = os.environ.get("HITSTOP_PLACEMENT") != "events"
        self._states: WeakKeyDictionary[CodeInfo, _State] = WeakKeyDictionary()
        self._last_running: set[int] = set()
        self._lingering: dict[int, ref[CodeType]] = {}  # watched only until its frames end

    def place(self, wanted: dict[Script, list[Site]], loading: CodeType | None = None) -> None:
        """Make these the sites of each script. `loading` is a module that is about to run."""
        swaps = []
        for script, sites in wanted.items():
            own = self._swaps(script, sites, [code for code in script.codes() if scope_of(code) != MODULE])
            replace_in_parents(own, self._index.codes_of_file(script) if own else ())
            has_no_functions_yet = loading and script.runs == 1 and self._index.info(loading).script is script
            if not has_no_functions_yet:
                swaps += own
        for old, _ in swaps:
            self._state(old).may_be_frozen = not sees_all_functions()
        for weak in replace_in_functions(swaps):
            if code := code_of_resumable(weak):
                self._state(code).generators.append(weak)
        if loading:
            self._state(loading).polls_to_start = _POLLS_TO_START
        self._watch(wanted)

    def place_in_main(self, root: CodeType, script: Script, sites: list[Site]) -> CodeType:
        """The launcher runs the main module itself, so its top level can be replaced too."""
        for _, copy in self._swaps(script, sites, [root]):
            script.roots = [copy]
            self._watch({script: sites})
            return copy
        return root

    def methods(self, site: Site) -> str:
        codes = site.script.codes_of(site.target.scope)
        current = [code for code in codes if not self._state(code).is_superseded]
        if not current or any(site not in self._state(code).compiled for code in current):
            return "events"
        older = [code for code in codes if site not in self._state(code).compiled]
        if any(self._state(code).may_be_frozen for code in older):
            return "compiled, and events in functions that gc.freeze() hides"
        is_mixed = any(self._is_running(code, self._last_running) for code in older)
        return "compiled, and events in calls that had begun" if is_mixed else "compiled"

    def has_check(self, code: CodeType, check: Check) -> bool:
        return check in self._state(code).compiled

    def calls_left(self, code: CodeType, running: list[AnyFrame]) -> list[AnyFrame] | None:
        """Those that run this code. None if new ones can begin."""
        state = self._state(code)
        if scope_of(code) != MODULE and (not state.is_superseded or state.may_be_frozen):
            return None
        suspended = filter(None, (suspended_frame(weak()) for weak in state.generators))
        return [*(frame for frame in running if frame.f_code is code), *suspended]

    def look_at_frames(self) -> None:
        """`methods` goes by the frames that were running at the last look, or the last `place`."""
        self._last_running = _running()

    def poll(self) -> None:
        if self._lingering:
            running, ended = _running(), []
            for key, weak in list(self._lingering.items()):
                if code := weak():
                    state = self._state(code)
                    state.polls_to_start = 0 if key in running else max(state.polls_to_start - 1, 0)
                    if self._is_running(code, running):
                        continue
                    ended.append((code, frozenset[int]()))
                del self._lingering[key]
            self._tracer.watch(ended)

    def _state(self, code: CodeType, script: Script | None = None) -> _State:
        info = self._index.info(code, script)
        if info not in self._states:
            self._states[info] = _State()
        return self._states[info]

    def _swaps(self, script: Script, sites: list[Site], codes: list[CodeType]) -> Swaps:
        by_scope, checks = _by_scope(sites), self.checks.get(script, {})
        swaps, jobs = [], []
        if self.may_compile and (sites or checks):
            self._tracer.others.tell()
        for code in codes:
            state = self._state(code, script)
            here: list[Wish] = [*by_scope.get(scope_of(code), ())]
            if scope_of(code) in checks and len((state.original or code).co_code) <= _MOST_BYTES_FOR_CHECKS:
                here += checks[scope_of(code)]
            if state.is_superseded:
                continue
            if code in self._held or (state.original and state.original in self._held):
                if state.original:
                    self._held.add(state.original, self._held.warning(code))
                    swaps.append((code, state.original))
            elif not here or self._tracer.others.is_there:
                if state.original:
                    swaps.append((code, state.original))
            elif not state.tried.issuperset(here) or _has_check(state.compiled.difference(here)):
                state.tried |= frozenset(here)
                jobs.append((code, state.original or code, here))
        if jobs and self.may_compile and script.text is not None and script.runs <= _MOST_COMPILED_RUNS:
            self._verify(script, script.text)
            swaps += self._compile(
                script, script.text, [job for job in jobs if self._state(job[1]).is_verified]
            )
        for old, new in swaps:
            self._state(old).is_superseded, self._state(new).is_superseded = True, False
            self._state(old).tried = frozenset()
        script.remember(code for swap in swaps for code in swap)
        return swaps

    def _verify(self, script: Script, text: str) -> None:
        """All at once, since a function no longer equals its source once one inside it is replaced."""
        if unknown := [code for code in script.codes() if self._state(code, script).is_verified is None]:
            fresh = fresh_codes(text)
            for code in unknown:
                self._state(code).is_verified = code in fresh.get(scope_of(code), ())

    def _compile(self, script: Script, text: str, jobs: list[tuple[CodeType, CodeType, list[Wish]]]) -> Swaps:
        swaps = []
        wishes = [(original, sites) for _, original, sites in jobs]
        results = compile_sites(text, wishes, self.insert_checks) if jobs else []
        for (current, original, sites), result in zip(jobs, results, strict=True):
            if result:
                copy, compiled = result
                info = self._index.info(copy, script)
                # Steps and other breakpoints must find the same statements in the copy.
                if set(info.entries.values()) == set(self._index.info(original).entries.values()):
                    self._states[info] = _State(
                        original, frozenset(compiled), frozenset(sites), is_verified=False
                    )
                    swaps.append((current, copy))
        return swaps

    def _watch(self, wanted: dict[Script, list[Site]]) -> None:
        running = self._last_running = _running()
        changes = []
        for script, sites in wanted.items():
            by_scope = _by_scope(sites)
            for code in script.codes():
                info, state = self._index.info(code, script), self._state(code, script)
                sites_here = by_scope.get(script.scope_of(code), ())
                by_events = [site for site in sites_here if site not in state.compiled]
                if not by_events and not info.sites:
                    continue
                info.sites = _by_offset(info, by_events)
                is_retired = state.is_superseded and code not in self._held and sees_all_functions()
                may_end = scope_of(code) == MODULE or is_retired
                lingers = may_end and not self._tracer.watching_is_free
                is_needed = not lingers or self._is_running(code, running)
                changes.append((code, frozenset(info.sites if is_needed else ())))
                if lingers and is_needed and info.sites:
                    self._lingering[id(code)] = ref(code)
                else:
                    self._lingering.pop(id(code), None)
        self._tracer.watch(changes)

    def _is_running(self, code: CodeType, running: set[int]) -> bool:
        state = self._state(code)
        state.generators = list(filter(is_unfinished, state.generators))
        return bool(state.polls_to_start or state.generators) or id(code) in running


def _has_check(wishes: frozenset[Wish]) -> bool:
    """Unlike a trigger, one costs time when it is no longer wanted."""
    return any(isinstance(each, Check) for each in wishes)


def _running() -> set[int]:
    return {id(frame.f_code) for frame in running_glimpses()}


def _by_scope(sites: list[Site]) -> dict[ScopeKey, list[Site]]:
    by_scope = defaultdict(list)
    for site in sites:
        by_scope[site.target.scope].append(site)
    return by_scope


def _by_offset(info: CodeInfo, sites: list[Site]) -> dict[int, list[Site]]:
    by_line = defaultdict(list)
    for site in sites:
        by_line[site.target.line].append(site)
    return (
        {offset: by_line[line] for offset, line in info.entries.items() if line in by_line} if sites else {}
    )
