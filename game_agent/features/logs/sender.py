"""Entries on their way to the host."""

from functools import partial

from ....protocol.log_rules import LEVELS
from ....protocol.messages.logs import LogEntries, LogsDropped, LogsShown, Origin
from ...control.dispatch import Dispatcher
from ...runtime import forks
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox, Policy
from .entries import BATCH_BYTES, MOST_WAITING_BYTES, Entry, enqueue, take_dropped

_MOST_UNSHOWN = 800
_KEPT_FOR_A_LATE_HOST_BYTES = 512 * 1024
_DROP_REPORT_SECONDS = 1.0


class LogSender:
    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox) -> None:
        self._outbox = outbox
        self._waiting = outbox.queue(
            Policy(
                self._pack,
                _KEPT_FOR_A_LATE_HOST_BYTES,
                BATCH_BYTES,
                len(LEVELS),
                host_is_ready=lambda: self._sent - self._shown < _MOST_UNSHOWN,
            )
        )
        self._sent = self._shown = 0
        self._missed = 0  # dropped for want of a host, and by no flood
        self._until_drop_report = 0.0
        self._reporting = forks.new_lock()
        self.add = partial(enqueue, self._waiting)
        dispatcher.handle(LogsShown, self._on_shown)
        hooks.host_joined.add(self._on_host)
        hooks.host_left.add(self._on_host_left)
        hooks.poll.add(self._poll)
        hooks.stop_begins.add(self._report_dropped)
        hooks.exiting.add(self._report_dropped)

    def _on_host(self, is_new: bool) -> None:
        self._waiting.room, self._shown = MOST_WAITING_BYTES, self._sent
        missed, self._missed = self._missed + sum(self._waiting.take_dropped().counts), 0
        if missed:
            self._outbox.notify(f"{missed:,} log entries from while there was no host are not shown")

    def _on_host_left(self) -> None:
        self._waiting.room = _KEPT_FOR_A_LATE_HOST_BYTES

    def _on_shown(self, shown: LogsShown) -> None:
        self._shown = min(self._shown + shown.count, self._sent)

    def _poll(self, elapsed: float) -> None:
        self._until_drop_report -= elapsed
        if self._until_drop_report <= 0:
            self._report_dropped()

    def _report_dropped(self) -> None:
        with self._reporting:
            counts = take_dropped(self._waiting)
            if not self._outbox.has_host:
                self._missed += sum(counts.values())
            elif counts:
                self._until_drop_report = _DROP_REPORT_SECONDS
                self._outbox.send(LogsDropped(counts))

    def _pack(self, entries: list[Entry]) -> LogEntries:
        self._sent += len(entries)
        origins: dict[Origin, int] = {}
        rows = [
            (
                origins.setdefault((LEVELS[level], name, file, line, thread), len(origins)),
                text,
                tick,
                time,
                stack,
            )
            for level, name, text, stack, file, line, tick, time, thread in entries
        ]
        return LogEntries(list(origins), rows)
