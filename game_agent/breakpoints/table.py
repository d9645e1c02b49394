"""The breakpoints of this game, kept bound as the host edits them and the game loads code."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import CodeType, FrameType
from weakref import WeakValueDictionary

from ...breakpoints.lines import ScopeKey, Target
from ...breakpoints.matching import folded_name
from ...breakpoints.model import Breakpoint
from ...protocol.messages.breakpoints import BreakpointState, BreakpointStates, Placement
from ..runtime import faults, forks
from ..runtime.hooks import Hook
from ..runtime.outbox import Outbox
from ..runtime.patcher import Patcher
from ..runtime.project import Project
from ..runtime.threads import AnyFrame, InAgent
from ..tracing.code_index import CodeIndex
from ..tracing.script import Script, walk_codes
from ..tracing.tracer import Tracer
from .binding import Binder, Landing
from .copies import Copies
from .held_code import HeldCode
from .hits import Probe, Site
from .placement import Placer
from .triggers import Check, InsertChecks

_NOTHING_TO_KEEP = nullcontext()
_MISSED = "it was passed over in the last frame that the stack had room for"


@contextmanager
def _counts_kept(probes: list[Probe]) -> Iterator[None]:
    counts = [probe.count for probe in probes]
    try:
        yield
    finally:
        for probe, count in zip(probes, counts, strict=True):
            probe.count = count


class BreakpointTable:
    def __init__(
        self, project: Project, index: CodeIndex, tracer: Tracer, outbox: Outbox, patcher: Patcher
    ) -> None:
        self.has_conditions = False
        self.awaits_all = False  # each file of the game's, for a feature that has checks to put in
        self.code_changed: Hook[[]] = Hook()  # by a reload, or since the game has read some that had checks
        self.code_held: Hook[[CodeType]] = Hook()  # before the game gets it, so that a feature's copy can go
        self.plain = frozenset[str]()  # those that stop at every run of their statement
        self.binder = Binder(index, project)
        self.triggered: Hook[[Site, FrameType, BaseException | None, bool]] = Hook()
        self.moved: Hook[[dict[Breakpoint, Breakpoint]]] = Hook()
        self.at_ticks: Hook[[list[Probe]]] = (
            Hook()
        )  # with all that have no place, whenever those may be others
        self._index, self._outbox = index, outbox
        self._lock = forks.new_lock(delays_fork=True)
        self._probes: dict[Breakpoint, Probe] = {}
        self._by_file: dict[str, list[Probe]] = {}
        self._by_function: dict[str, list[Probe]] = {}
        self._sites: dict[Probe, list[Site]] = {}
        self._in_script: dict[Script, dict[Site, None]] = {}
        self._counted: list[Probe] = []  # those with a hit count
        self._reported: dict[Probe, BreakpointState] = {}
        # A frame that is running a copy with triggers can use them again when their breakpoint returns.
        self._known_probes: WeakValueDictionary[Breakpoint, Probe] = WeakValueDictionary()
        self._known_sites: WeakValueDictionary[tuple[int, int, Target, bool], Site] = WeakValueDictionary()
        self._held = HeldCode(patcher, self._on_held)
        self._copies = Copies(index, self._held)
        self._placer = Placer(index, tracer, self._held)
        tracer.others.first_met.add(self._on_other_tool)
        index.is_awaited = self._awaits
        index.loading.add(self._on_load)

    def use(self, breakpoints: Iterable[Breakpoint], *, asked_for: Iterable[Breakpoint] = ()) -> None:
        """Make these the breakpoints. Those that stay keep their counts. The host hears of `asked_for`."""
        with self._lock, InAgent():
            before = self._probes
            self._probes = {point: before.get(point) or self._new_probe(point) for point in breakpoints}
            added = [probe for point, probe in self._probes.items() if point not in before]
            self._index_probes()
            self.has_conditions = any(point.condition for point in self._probes)
            self.plain = frozenset(
                str(it) for it in self._probes if it.line and not (it.condition or it.hits or it.log)
            )
            landings: dict[Probe, list[Landing]] = {
                before[point]: [] for point in before.keys() - self._probes
            }
            had_counts = bool(self._counted)
            self._counted = [probe for probe in self._probes.values() if probe.breakpoint.hits]
            if had_counts != bool(self._counted):  # which decides what may be inlined
                added = list(self._probes.values())
            for probe in (unreported := [before[point] for point in asked_for if point in before]):
                self._reported.pop(probe, None)
            self._bind(landings | self._land(added))
            self.report(unreported)
            self._explain_strays()
        self.at_ticks([probe for point, probe in self._probes.items() if point.is_when])

    def suspend(self) -> None:
        self.end_run_to()
        self.use([])

    @contextmanager
    def changing_code(self) -> Iterator[dict[Breakpoint, Breakpoint]]:
        """Nothing is placed during the block. It says which breakpoints move; they keep their counts."""
        moves: dict[Breakpoint, Breakpoint] = {}
        with self._lock, InAgent():
            yield moves
            counts = {moves.get(point, point): probe.count for point, probe in self._probes.items()}
            self.use([])
            self.use(counts)
            for point, count in counts.items():
                self._probes[point].count = count
            self.moved(moves)
        self.code_changed()

    def bound_in(self, script: Script) -> list[Breakpoint]:
        """Line breakpoints that mean this file."""
        named = {probe.breakpoint for name in script.file_names for probe in self._by_file.get(name, ())}
        return [
            point for point in named if any(at.path == script.path for at, _ in self.binder.land_line(point))
        ]

    def use_checks(
        self, checks: dict[Script, dict[ScopeKey, set[Check]]], insert: InsertChecks, loading: CodeType | None
    ) -> None:
        """Make these the checks. `loading` is a module that is about to run."""
        with self._lock, InAgent():
            before, self._placer.checks, self._placer.insert_checks = self._placer.checks, checks, insert
            loaded = loading and self._index.info(loading).script
            scripts = [it for it in before | checks if before.get(it) != checks.get(it) or it is loaded]
            if scripts:
                self._place_again(scripts, loading)

    def has_check(self, code: CodeType, check: Check) -> bool:
        with self._lock:
            return self._placer.has_check(code, check)

    def may_copy(self, code: CodeType) -> bool:
        """Whether a feature may put a copy of its own in the place of this code, or take one out."""
        has_sites = self._index.info(code).script in self._in_script
        return self._placer.may_compile and not has_sites and code not in self._held

    def hold(self, original: CodeType, *, like: CodeType) -> None:
        """The game gets it in place of that copy."""
        self._held.add(original, self._held.warning(like))

    def calls_left(self, code: CodeType, running: list[AnyFrame]) -> list[AnyFrame] | None:
        with self._lock:
            return self._placer.calls_left(code, running)

    def sites_at(self, script: Script, line: int) -> list[Site]:
        """Those that count every run of that statement, however they are placed."""
        sites = list(self._in_script.get(script, ()))
        return [each for each in sites if each.target.line == line and not each.target.once_a_call]

    def run_to(self, script: Script, target: Target) -> None:
        with self._lock:
            self._bind({Probe(Breakpoint(script.name, target.line), is_temporary=True): [(script, target)]})

    def end_run_to(self) -> None:
        with self._lock:
            if temporary := [probe for probe in self._sites if probe.is_temporary]:
                self._bind({probe: [] for probe in temporary})

    def prepare_main(self, root: CodeType) -> CodeType:
        try:
            with self._lock, InAgent():
                script = self._index.add(root)
                self._on_load(script, None)
                root = self._placer.place_in_main(root, script, list(self._in_script.get(script, ())))
                self.report(site.probe for site in self._in_script.get(script, ()))
        except Exception as error:
            faults.give_up(error)
        return root

    def is_set(self, probe: Probe) -> bool:
        return probe in self._sites

    def switch_off(self, probe: Probe) -> None:
        with self._lock:
            for site in self._sites.get(probe, ()):
                site.live = False

    def uncounted(self, but: Probe | None = None) -> AbstractContextManager[None]:
        """What the user's own expressions call is no hit, though a compiled-in counter would count it."""
        probes = [probe for probe in self._counted if probe is not but] if self._counted else None
        return _counts_kept(probes) if probes else _NOTHING_TO_KEEP

    def report(self, probes: Iterable[Probe] | None = None, *, in_full: bool = False) -> None:
        with self._lock:
            states = []
            if in_full:
                self._placer.look_at_frames()
            for probe in dict.fromkeys(self._probes.values() if probes is None else probes):
                if self._probes.get(probe.breakpoint) is not probe:
                    self._reported.pop(probe, None)
                elif (state := self._state_of(probe, in_full)) != self._reported.get(probe) or in_full:
                    self._reported[probe] = state
                    states.append(state)
            if states:
                self._outbox.send(BreakpointStates(states))

    def state_of(self, point: Breakpoint) -> BreakpointState:
        with self._lock:
            return self._state_of(self._probes[point], in_full=True)

    def _new_probe(self, point: Breakpoint) -> Probe:
        probe = self._known_probes.get(point) or self._known_probes.setdefault(point, Probe(point))
        probe.reset()
        return probe

    def _index_probes(self) -> None:
        by_file, by_function = defaultdict(list), defaultdict(list)
        names: dict[str, set[str]] = {}
        for point, probe in self._probes.items():
            if point.is_function:
                by_function[point.source.rpartition(".")[2]].append(probe)
            if not point.line:
                continue
            if point.source not in names:
                names[point.source] = set(map(folded_name, self.binder.spellings(point.source)))
            for name in names[point.source]:
                by_file[name].append(probe)
        self._by_file, self._by_function = dict(by_file), dict(by_function)

    def _land(self, probes: list[Probe]) -> dict[Probe, list[Landing]]:
        landings = {p: self.binder.land_line(p.breakpoint) if p.breakpoint.line else [] for p in probes}
        if any(probe.breakpoint.is_function for probe in probes):
            for script in self._index.scripts():
                for probe, landing in self._land_functions(script):
                    landings.get(probe, []).append(landing)
        return landings

    def _land_functions(self, script: Script) -> Iterator[tuple[Probe, Landing]]:
        if not self._by_function:
            return
        for code in script.codes():
            for probe in self._by_function.get(code.co_name, ()):
                if landing := self.binder.land_function(probe.breakpoint, script, code):
                    yield probe, landing

    def _awaits(self, name: str, root: CodeType) -> bool:
        """A quick look at a module that is about to run: might a breakpoint be in it?"""
        if self.awaits_all or name.lower() in self._by_file or not name.isascii():
            return True
        if len(self._sites) != len(self._probes) and os.path.islink(root.co_filename):
            return True  # a pending one may name the link's target
        return bool(self._by_function) and any(
            code.co_name in self._by_function for code in walk_codes([root])
        )

    def _on_load(self, script: Script, root: CodeType | None) -> None:
        if not self._probes:
            return
        with self._lock, InAgent():
            named = (probe for name in script.file_names for probe in self._by_file.get(name, ()))
            landings = {probe: self.binder.land_line(probe.breakpoint) for probe in named}
            for probe, landing in self._land_functions(script):
                earlier = [(site.script, site.target) for site in self._sites.get(probe, ())]
                landings.setdefault(probe, earlier).append(landing)
            if landings:
                self._bind(landings, root)

    def _on_held(self, code: CodeType, will_run: bool) -> None:
        filename = code.co_filename
        with InAgent():
            self.code_held(code)
            if will_run and (home := self._copies.adopt(code)):
                filename = home.filename
            elif will_run:
                self._explain_strays()
            checked = [script for script in self._placer.checks if script.filename == filename]
            if checked or any(script.filename == filename for script in list(self._in_script)):
                with self._lock:
                    self._place_again([*checked, *(it for it in self._in_script if it.filename == filename)])
            if checked:
                self.code_changed()

    def _on_other_tool(self) -> None:
        with InAgent():
            with self._lock:
                self._place_again([*self._placer.checks, *self._in_script])
            self.code_changed()

    def _place_again(self, scripts: list[Script], loading: CodeType | None = None) -> None:
        sites = {script: list(self._in_script.get(script, ())) for script in scripts}
        self._placer.place(sites, loading)
        self.report(site.probe for own in sites.values() for site in own)

    def _explain_strays(self) -> None:
        unplaced = (point for point, it in self._probes.items() if it not in self._sites)
        self._copies.explain_strays(point for point in unplaced if not point.is_when)

    def _bind(self, landings: dict[Probe, list[Landing]], loading: CodeType | None = None) -> None:
        scripts: set[Script] = set()
        for probe, places in landings.items():
            old = self._sites.pop(probe, [])
            new = [self._site(probe, *place) for place in dict.fromkeys(places)]
            if new:
                self._sites[probe] = new
            for site in set(old).difference(new):
                site.live = False
                del self._in_script[site.script][site]
            for site in new:
                site.live = not probe.is_endless
                self._in_script.setdefault(site.script, {})[site] = None
            scripts.update(site.script for site in (*old, *new))
        self._placer.place({script: list(self._in_script[script]) for script in scripts}, loading)
        for script in scripts:
            if not self._in_script[script]:
                del self._in_script[script]
        self.report(landings)

    def _site(self, probe: Probe, script: Script, target: Target) -> Site:
        # A compiled-in counter cannot tell a call made by a compiled-in condition from the game's own.
        may_inline = not (self._counted and re.search(r"[\w\])]\s*\(", probe.breakpoint.condition))
        may_inline &= not (probe.condition and probe.condition.needs_agent)
        site = Site(probe, script, target, may_inline, self.triggered)
        return self._known_sites.setdefault((id(probe), script.number, target, may_inline), site)

    def _state_of(self, probe: Probe, in_full: bool) -> BreakpointState:
        if probe.breakpoint.is_when:
            return BreakpointState(str(probe.breakpoint), [], probe.pending, probe.problem, probe.count)
        sites = self._sites.get(probe, [])
        placements = [
            self._placement_of(site)
            for site in [each for each in sites if not each.script.successor] or sites
        ]
        pending = "" if placements else self.binder.why_pending(probe.breakpoint, with_nearest=in_full)
        unique = list(dict.fromkeys(placements))
        codes = (code for site in sites for code in site.script.codes_of(site.target.scope))
        warning = next(filter(None, map(self._held.warning, codes)), _MISSED if probe.was_missed else "")
        return BreakpointState(str(probe.breakpoint), unique, pending, probe.problem or warning, probe.count)

    def _placement_of(self, site: Site) -> Placement:
        codes = site.script.codes_of(site.target.scope)
        name = codes[0].co_qualname if codes else site.target.scope[0]
        return Placement(site.script.path, site.target.line, name, self._placer.methods(site))

    def poll(self, elapsed: float) -> None:
        """The link's thread does not wait: a large file takes long to compile."""
        if self._lock.acquire(blocking=False):
            try:
                self._placer.poll()
                self.report_misses()
            finally:
                self._lock.release()

    def report_misses(self) -> None:
        with self._lock:
            self.report(
                [each for each, told in self._reported.items() if each.was_missed and not told.problem]
            )
