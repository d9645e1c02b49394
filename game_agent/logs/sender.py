"""Entries on their way to the host."""

from typing import TYPE_CHECKING

from ...protocol.log_rules import LEVELS
from ...protocol.messages.logs import LogEntries, LogsDropped, LogsShown, Origin
from ..control.stop import Stop
from ..output import LINK_BACKLOG_BYTES
from .entries import Backlog, Entry

if TYPE_CHECKING:
    from ..agent import Agent

_BATCH_BYTES = 128 * 1024  # as `Backlog` counts them: about 400 short entries
_MOST_UNSHOWN = 800
_KEPT_FOR_A_LATE_HOST_BYTES = 512 * 1024
_DROP_REPORT_SECONDS = 1.0


class LogSender:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._backlog = Backlog()
        self._full_size = self._backlog.most_bytes
        self._unshown = 0
        self._until_drop_report = 0.0
        self.add = self._backlog.add
        self._on_host_left()
        agent.handle(LogsShown, self._on_shown)
        agent.hooks.host_joined.add(self._on_host)
        agent.hooks.host_left.add(self._on_host_left)
        agent.hooks.poll.add(self._poll)
        agent.hooks.stop_begins.add(self._before_stop)
        agent.hooks.exiting.add(self._flush)
        agent.hooks.forked.add(self._backlog.clear)  # the parent sends those

    def _on_host(self, is_new: bool) -> None:
        self._backlog.most_bytes, self._unshown = self._full_size, 0
        self._backlog.take_dropped()  # what it missed was no flood

    def _on_host_left(self) -> None:
        self._backlog.most_bytes = _KEPT_FOR_A_LATE_HOST_BYTES

    def _on_shown(self, shown: LogsShown) -> None:
        with self._agent.link.sending:
            self._unshown = max(self._unshown - shown.count, 0)

    def _poll(self, elapsed: float) -> None:
        self._send_what_fits()
        self._until_drop_report -= elapsed
        if self._until_drop_report <= 0:
            self._report_dropped()

    def _before_stop(self, stop: Stop) -> None:
        """What led up to a stop shows before it, but a pause does not wait for a flood."""
        self._send_what_fits() if stop.reason == "pause" else self._flush()

    def _send_what_fits(self) -> None:
        link = self._agent.link
        with link.sending:
            while self._unshown < _MOST_UNSHOWN and link.backlog < LINK_BACKLOG_BYTES and self._send_batch():
                pass

    def _flush(self) -> None:
        with self._agent.link.sending:
            self._report_dropped()
            left = len(self._backlog)  # other threads may still be logging
            while left > 0 and (sent := self._send_batch()):
                left -= sent

    def _send_batch(self) -> int:
        entries = self._backlog.take(_BATCH_BYTES) if self._agent.link.has_host else []
        if entries:
            self._unshown += len(entries)
            self._agent.send(_message_of(entries))
        return len(entries)

    def _report_dropped(self) -> None:
        with self._agent.link.sending:
            if counts := self._backlog.take_dropped():
                self._until_drop_report = _DROP_REPORT_SECONDS
                self._agent.send(LogsDropped(counts))


def _message_of(entries: list[Entry]) -> LogEntries:
    origins: dict[Origin, int] = {}
    rows = [
        (origins.setdefault((LEVELS[level], name, file, line, thread), len(origins)), text, tick, time, stack)
        for _, level, name, text, stack, file, line, tick, time, thread in entries
    ]
    return LogEntries(list(origins), rows)
