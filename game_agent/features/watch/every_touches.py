"""Tells a watch on a whole class of each statement that may change a value of its objects in place."""

from threading import get_ident
from types import FrameType

from ...inspection.attributes import MISSING, address_of
from ...runtime.faults import guarded
from ...runtime.limits import explain
from ...runtime.threads import InAgent, in_agent
from ...tracing.code_index import CodeIndex
from .arrangement import Arrangement
from .coverage import receiver_of
from .statements import Write

_MOST_LOOKS_A_LINE = 50


class EveryTouches:
    def __init__(self, index: CodeIndex, watches: Arrangement) -> None:
        self._index, self._every = index, watches.every
        watches.hooks.touched.add(guarded(self.touch))
        watches.after_write.add(guarded(self._after_write))

    def touch(self, frame: FrameType, address: int) -> None:
        if get_ident() not in in_agent and (owners := self._every.belongings.owners_of(address)):
            with InAgent():
                self._every.touch(frame, self._statement_of(frame), owners, is_traced=False)

    def _after_write(self, frame: FrameType) -> None:
        if address_of(frame) in self._every.touched:
            with InAgent():
                self._every.look_at_touched(frame, self._statement_of(frame), 0)

    def touch_by_line(self, frame: FrameType, line: int, writes: list[Write]) -> None:
        """At the start of a statement with no check."""
        every, owners = self._every, []
        for write in writes:
            if any(need.kinds_for(write.sign) for need in every.belongings.needs):
                if (value := receiver_of(write, frame)) is not MISSING:
                    owners += every.belongings.owners_of(address_of(value))
                elif len(everyone := every.owners()) <= _MOST_LOOKS_A_LINE:
                    owners += everyone
                else:
                    explain(
                        f"{self._index.info(frame.f_code).script.name}:{line} takes no check, so `watch all` "
                        "finds what it changes in place only later, and not if that is soon undone"
                    )
        if owners:
            every.touch(frame, line, owners, is_traced=True)

    def _statement_of(self, frame: FrameType) -> int:
        return self._index.info(frame.f_code).statement_at(self._index.line_of(frame))
