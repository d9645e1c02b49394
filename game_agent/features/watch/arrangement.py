"""The watches that are set, and keeping in force what each needs: checks, hooks on classes, and lines."""

from math import inf
from types import CodeType, FrameType

from ...breakpoints.table import BreakpointTable
from ...control.control import Control
from ...runtime import forks
from ...runtime.hooks import Hook
from ...runtime.limits import explain
from ...runtime.threads import InAgent, game_frames
from ...tracing.code_index import CodeIndex
from .announcers import Announcers
from .coverage import Coverage
from .every_writes import EveryWrites
from .exposures import Exposures
from .library_code import LibraryCode
from .needs import Need
from .plan import Plan
from .statements import CALLED, HANDED, RUN
from .turn import Turn
from .write_hooks import Around, WriteHooks

_SECONDS_BETWEEN_COVERS = 0.5
_SECONDS_A_SCOPE = 0.002  # a cover goes through them all, so a large game gets fewer
_MOST_LINES_A_TICK = 50


class Arrangement:
    def __init__(
        self, index: CodeIndex, table: BreakpointTable, control: Control, every: EveryWrites, turn: Turn
    ) -> None:
        self.lock = forks.new_lock()
        self.before_write: Hook[[FrameType]] = Hook()
        self.after_write: Hook[[FrameType]] = Hook()
        self.lines_wanted: Hook[[bool]] = Hook()  # every one of the game's
        self.after_line: Hook[[]] = Hook()  # and its look
        self.wires_wanted: Hook[[bool]] = Hook()
        self.library_code = LibraryCode(index, table)
        self.hooks = WriteHooks(self.before_write, self.after_write, turn)
        self.coverage = Coverage(index, table, control, self.hooks)
        self.every, self.turn, self.exposures = every, turn, Exposures()
        self.announcers = Announcers()
        self.foreign, self._library_calls = Need.of_any_object(RUN, HANDED), Need.of_any_object(CALLED)
        self.plans: dict[int, Plan] = {}
        self.needs: list[Need] = []
        self.slow: list[Plan] = []
        self.fast: list[Plan] = []
        self.since_cover = 0.0
        self.lines_this_tick = 0  # that the tracer has reported
        self._prefers_lines = not control.lines_slow_all_calls  # to a hook on a class
        self._whole: dict[type, Around] = {}
        self.new_classes: set[type] = set()  # that `watch all` has hooked since the last tick's end
        self.wants_lines = False

    def numbers(self) -> list[int]:
        return [*self.plans, *self.every.watches]

    def arrange(self, *, covers: bool = False, loading: CodeType | None = None) -> None:
        """Under the lock. The link's thread calls it too, so it runs none of the game's code."""
        plans, exposed = list(self.plans.values()), self.exposures.by_address
        before = [(need, need.takes_lines) for need in self.needs]
        if self._prefers_lines and plans and len(game_frames()) > 1:
            self._prefers_lines = False
        self.needs = needs = [
            need for plan in plans if (need := plan.current_need(prefers_lines=self._prefers_lines))
        ]
        if self.every.watches or any(plan.holders for plan in plans):
            needs.append(self.exposures.need)
        elif not any(plan.announced for plan in plans):
            exposed.clear()
        if self.every.watches or plans:
            needs.append(self.foreign)
        if self.every.watches:
            belongings = self.every.belongings
            covers, belongings.has_grown = covers or belongings.has_grown, False
            needs += *belongings.needs, self._library_calls
        if self.coverage.aim(needs) or covers or before != [(need, need.takes_lines) for need in needs]:
            self.since_cover = 0.0
            with InAgent():
                self.coverage.cover(needs, loading)
                self._wire_libraries(plans)
        for plan in plans:
            doubt = self.library_code.doubt or self.foreign.doubt or plan.need.doubt
            if doubt and plan in self.fast:
                explain(f"{plan.watch.request.expression} is now looked at after every line, since {doubt}")
            plan.doubt = doubt
        whole, self._whole = self._whole, self.every.hooks()
        self.new_classes |= self._whole.keys() - whole.keys()
        self.every.keep_exposed(frozenset(exposed))
        self.hooks.listen_to((target for plan in plans for target in plan.hooked), self._whole)
        self.announcers.listen_to(target for plan in plans for target in plan.announced)
        for plan in plans:
            plan.is_exposed = any(it.address in exposed for it in (*plan.holders, *plan.announced))
        self.fast = [plan for plan in plans if not plan.slow]
        self.slow = [plan for plan in plans if plan.slow]
        if self.wants_lines != bool(self.slow or exposed):
            self.wants_lines = not self.wants_lines
            self.lines_wanted(self.wants_lines)

    def _wire_libraries(self, plans: list[Plan]) -> None:
        self.wires_wanted(is_wanted := bool(plans and self.coverage.callees.libraries))
        if is_wanted:
            self.library_code.wire({sign for plan in plans for sign in plan.need.kinds})
            self.coverage.depends_on_calls |= bool(self.library_code.doubt)
        else:
            self.library_code.unwire()

    def weigh_lines(self) -> None:
        """At a tick's end. A hook costs less in an inner loop, and only with one can threads take turns."""
        count, self.lines_this_tick = self.lines_this_tick, 0
        if count and self._prefers_lines and (count > _MOST_LINES_A_TICK or len(game_frames()) > 1):
            with self.lock:
                self._prefers_lines = False
                self.arrange()

    def keep_hooked(self) -> None:
        with self.lock:
            if self.hooks.displaced() or self.every.hooks().keys() != self._whole.keys():
                self.arrange()

    def meet_new_classes(self) -> None:
        with self.lock:
            kinds, self.new_classes = self.new_classes, set()
            if kinds:
                self.every.meet_unhooked(kinds)

    @property
    def is_cover_due(self) -> bool:
        seconds = max(_SECONDS_BETWEEN_COVERS, self.coverage.size * _SECONDS_A_SCOPE)
        return self.since_cover > seconds and (
            self.coverage.depends_on_calls or self.coverage.callees.are_stale
        )

    def cover_after_stop(self) -> None:
        """A call may have jumped, or have other variables."""
        if self.coverage.depends_on_calls or self.coverage.has_calls:
            with self.lock:
                self.arrange(covers=True)
                self.since_cover = inf  # the calls that were stopped in will most likely end soon
