"""The breakpoints that the host sends and those of the game's own file. The two sets add up."""

from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from ..breakpoints.file import FileError, read_document
from ..breakpoints.grammar import SpecError, parse_entry
from ..breakpoints.model import Breakpoint
from ..protocol.messages.breakpoints import EditBreakpoints, RequestBreakpointStates
from ..protocol.messages.output import BreakpointLogs
from .console import say
from .output import LINK_BACKLOG_BYTES
from .ticks.counter import ticks

if TYPE_CHECKING:
    from .agent import Agent

_MOST_WAITING_LOGS = 50_000
_LOGS_IN_A_MESSAGE = 500


def install(agent: "Agent") -> None:
    wanted = _Wanted(agent)
    agent.handle(EditBreakpoints, wanted.edit)
    agent.handle(RequestBreakpointStates, lambda _: agent.breakpoints.report(in_full=True))
    agent.hooks.host_joined.add(wanted.on_host)
    agent.hooks.host_left.add(agent.breakpoints.suspend)  # with no host, nothing may stop or slow the game
    agent.breakpoints.moved.add(wanted.move)
    _Logs(agent)


class _Wanted:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._own, self._problems = _read_own(agent.flags.breakpoints_file)
        self._breakpoints: dict[Breakpoint, None] = {}
        for problem in self._problems:
            say(problem)

    def on_host(self, is_new: bool) -> None:
        if is_new:
            self._breakpoints = dict.fromkeys(self._own)
            for problem in self._problems if not self._agent.link.host_reads_output else ():
                self._agent.notify(problem, is_error=True)
        self._agent.breakpoints.use(self._breakpoints)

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
                self._agent.notify(f"{edit.breakpoint}: {error}", is_error=True)
        self._agent.breakpoints.use(self._breakpoints, asked_for=[edit.breakpoint for edit in message.edits])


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


class _Logs:
    """A log breakpoint on a hot line can outrun the link, so its messages wait here, within a bound."""

    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._waiting: deque[tuple[str, str, int, int]] = deque()
        self._dropped = 0
        agent.control.logged.add(self._add)
        agent.hooks.forked.add(self._waiting.clear)
        agent.hooks.poll.add(lambda _: self._send(LINK_BACKLOG_BYTES))
        agent.hooks.stop_begins.add(lambda _: self._send(None))
        agent.hooks.exiting.add(lambda: self._send(None))

    def _add(self, text: str, file: str, line: int) -> None:
        if len(self._waiting) < _MOST_WAITING_LOGS:
            self._waiting.append((text, file, line, ticks.count))
        else:
            self._dropped += 1

    def _send(self, most_backlog: int | None) -> None:
        with self._agent.link.sending:
            while self._waiting and (most_backlog is None or self._agent.link.backlog < most_backlog):
                entries = [
                    self._waiting.popleft() for _ in range(min(len(self._waiting), _LOGS_IN_A_MESSAGE))
                ]
                dropped, self._dropped = self._dropped, 0
                self._agent.send(BreakpointLogs(entries, dropped))
