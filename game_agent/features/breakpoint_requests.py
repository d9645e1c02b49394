"""The breakpoints that the host sends and those of the game's own file. The two sets add up."""

from pathlib import Path

from ...breakpoints.file import FileError, read_document
from ...breakpoints.grammar import SpecError, parse_entry
from ...breakpoints.model import Breakpoint
from ...protocol.messages.breakpoints import EditBreakpoints, RequestBreakpointStates
from ...protocol.messages.output import BreakpointLogs
from ..breakpoints.table import BreakpointTable
from ..control.control import Control
from ..control.dispatch import Dispatcher
from ..runtime.console import say
from ..runtime.hooks import Hooks
from ..runtime.outbox import Outbox, Policy
from ..world.ticks import ticks

_MOST_WAITING_BYTES = 8 * 1024 * 1024
_BYTES_IN_A_MESSAGE = 64 * 1024
_ENTRY_BYTES = 128  # what one takes beside its text


class BreakpointRequests:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        outbox: Outbox,
        table: BreakpointTable,
        own_file: str | None,
    ) -> None:
        self._outbox, self._table = outbox, table
        self._own, self._problems = _read_own(own_file)
        self._breakpoints: dict[Breakpoint, None] = {}
        dispatcher.handle(EditBreakpoints, self.edit)
        dispatcher.handle(RequestBreakpointStates, lambda _: table.report(in_full=True))
        hooks.host_joined.add(self.on_host)
        hooks.host_left.add(table.suspend)  # with no host, nothing may stop or slow the game
        table.moved.add(self.move)
        for problem in self._problems:
            say(problem)

    def on_host(self, is_new: bool) -> None:
        if is_new:
            self._breakpoints = dict.fromkeys(self._own)
            if not self._outbox.host_reads_output:
                for problem in self._problems:
                    self._outbox.notify(problem, is_error=True)
        self._table.use(self._breakpoints)

    def move(self, moves: dict[Breakpoint, Breakpoint]) -> None:
        self._own = [moves.get(point, point) for point in self._own]
        self._breakpoints = {moves.get(point, point): None for point in self._breakpoints}

    def edit(self, message: EditBreakpoints) -> None:
        for edit in message.edits:
            try:
                if edit.sets:
                    parse_entry(str(edit.breakpoint))  # the host's Python may be newer than the game's
                    self._breakpoints[edit.breakpoint] = None
                else:
                    self._breakpoints.pop(edit.breakpoint, None)
            except SpecError as error:
                self._outbox.notify(f"{edit.breakpoint}: {error}", is_error=True)
        self._table.use(self._breakpoints, asked_for=[edit.breakpoint for edit in message.edits])


def _read_own(name: str | None) -> tuple[list[Breakpoint], list[str]]:
    if name is None:
        return [], []
    if not Path(name).exists():
        return [], [f"+breakpointsfile: there is no file {name}"]
    try:
        document = read_document(Path(name))
    except FileError as error:
        return [], [str(error)]
    problems = [f"{name}, line {number}: {cause}" for number, cause in document.problems]
    return [entry.breakpoint for entry in document.entries if entry.enabled], problems


def send_log_points(outbox: Outbox, control: Control) -> None:
    def pack(entries: list[tuple[str, str, int, int]]) -> BreakpointLogs:
        return BreakpointLogs(entries, sum(waiting.take_dropped().counts))

    waiting = outbox.queue(Policy(pack, _MOST_WAITING_BYTES, _BYTES_IN_A_MESSAGE))

    def add(text: str, file: str, line: int) -> None:
        if not control.passes_over:
            waiting.add((text, file, line, ticks.count), _ENTRY_BYTES + len(text))

    control.logged.add(add)
