"""A library may get to any object: from a callback, a property, an operator or a thread.

So the watched values are compared wherever its code may have written. One that differs is left to the look
after every line, which names the game's own line. Then it goes back to its quicker way.
"""

import sys
from functools import partial
from threading import get_ident
from types import CodeType, FrameType

from ...breakpoints.table import BreakpointTable
from ...runtime.faults import give_up, guarded
from ...runtime.hooks import Hooks
from ...runtime.threads import InAgent, in_agent
from ...tracing.code_index import CodeIndex
from .arrangement import Arrangement
from .looks import Looks
from .plan import Plan
from .wiring import Tripwire, original_of

# In comparisons of a number. Beyond it, the game's lines are looked at until the tick's end.
_MOST_EFFORT_A_TICK = 20_000
_EFFORT_OF_A_TRIP = 4_000


class Tripwires:
    def __init__(
        self, hooks: Hooks, index: CodeIndex, table: BreakpointTable, watches: Arrangement, looks: Looks
    ) -> None:
        self._watches, self._looks, self._hooks, self._lock = watches, looks, watches.hooks, watches.lock
        self._index = index
        self._effort = 0  # in this tick
        self._has_new_code = False
        self._tripped: list[Plan] = []
        watches.wires_wanted.add(self._connect)
        hooks.exiting.add(Tripwire.connect)  # a `__del__` may run after our globals have gone
        watches.after_line.add(self._go_back)
        table.code_held.add(guarded(self._on_held))

    def _connect(self, is_on: bool) -> None:
        Tripwire.connect(*(partial(self._compare, True), self._compare) if is_on else ())

    def _compare(self, is_entry: bool = False) -> None:
        if not (plans := self._watches.fast) or (ident := get_ident()) in in_agent:
            return
        if ident in self._hooks.writing:  # a setter's own writes belong to the line that called it
            return
        try:
            in_agent.add(ident)
            for plan in plans:
                self._effort += (watch := plan.watch).effort
                if not watch.is_same():
                    self._trip_if_changed(plan, sys._getframe(1).f_back if is_entry else None)
            if self._effort > _MOST_EFFORT_A_TICK:
                self._trip(plans)
        except RecursionError:
            pass
        except Exception as error:
            give_up(error)
        finally:
            in_agent.discard(ident)

    def _trip_if_changed(self, plan: Plan, caller: FrameType | None = None) -> None:
        """`caller` has only just entered the library, which then is not to blame."""
        if self._hooks.agent_has_written:
            self._looks.accept_changes()
        if not plan.has_changed():
            return
        if caller and self._index.is_game_code(caller.f_code):
            self._looks.look_for_unseen(caller)
        else:
            self._effort += _EFFORT_OF_A_TRIP
            self._trip([plan])

    def _trip(self, plans: list[Plan]) -> None:
        with self._lock:
            if news := [plan for plan in plans if not plan.is_tripped]:
                for plan in news:
                    plan.is_tripped = True
                self._tripped += news
                self._watches.arrange()

    def _go_back(self) -> None:
        """After a look, and `InAgent`."""
        if self._tripped and self._effort <= _MOST_EFFORT_A_TICK and not self._has_new_code:
            with self._lock:
                plans, self._tripped = self._tripped, []
                for plan in plans:
                    plan.is_tripped = False
                self._watches.arrange()
            for plan in plans:  # another thread may have written since that look
                if plan in self._watches.fast and get_ident() not in self._hooks.writing:
                    self._trip_if_changed(plan)

    def meet_new_code(self) -> None:
        """A library's, which gets its tripwires at the tick's end."""
        if plans := list(self._watches.plans.values()):
            with InAgent():
                self._has_new_code = True
                self._trip(plans)

    def at_tick_end(self) -> None:
        """After a look."""
        self._effort = 0
        if self._has_new_code:
            with self._lock:
                self._has_new_code, self._watches.library_code.is_stale = False, True
                self._watches.arrange(covers=True)
        self._go_back()

    def _on_held(self, code: CodeType) -> None:
        if original_of(code):
            with self._lock:
                self._watches.library_code.put_back(code)
                self.meet_new_code()
