"""A game's log entries, those of its last ticks, and the rules that switch them."""

from collections import deque
from dataclasses import dataclass, field

from ...protocol.log_rules import LEVELS, Rule, with_rule
from ...protocol.messages.logs import LogEntries, LogsDropped, LogsShown, SetLogRules
from ...protocol.messages.ticks import TICKS_KEPT
from ..model.debugger import Debugger
from ..model.events import Dropped, Event, Joined, Logged
from ..model.game import Game

_MOST_LOG_BYTES = 16 * 1024 * 1024
_BYTES_AN_ENTRY = 400  # an estimate, not counting its text


class RecentLogs:
    def __init__(self) -> None:
        self.entries: deque[Logged] = deque()
        self.whole_from = 0  # a flood has pushed out entries of the ticks before this
        self._bytes = 0

    def add(self, entry: Logged) -> None:
        entries = self.entries
        entries.append(entry)
        self._bytes += _BYTES_AN_ENTRY + len(entry.message) + len(entry.stack)
        while self._bytes > _MOST_LOG_BYTES or entries[0].tick < entry.tick - 2 * TICKS_KEPT:
            gone = entries.popleft()
            self._bytes -= _BYTES_AN_ENTRY + len(gone.message) + len(gone.stack)
            self.whole_from = gone.tick + 1


@dataclass
class LogRules:
    rules: list[Rule] = field(default_factory=list)

    def send_to(self, game: Game) -> None:
        game.send(SetLogRules(list(map(str, self.rules))))


def install(debugger: Debugger) -> None:
    def on_entries(game: Game, batch: LogEntries) -> None:
        for origin, message, tick, time, stack in batch.entries:
            level, category, file, line, thread = batch.origins[origin]
            debugger.emit(Logged(game, level, category, message, file, line, tick, time, thread, stack))
        if game.is_live:
            game.send(LogsShown(len(batch.entries)))

    def on_dropped(game: Game, dropped: LogsDropped) -> None:
        counts = {level: dropped.counts[level] for level in LEVELS if level in dropped.counts}
        levels = ", ".join(f"{count:,} {level}" for level, count in counts.items())
        debugger.emit(
            Dropped(f"dropped log entries that came faster than the host takes them: {levels}", counts=counts)
        )

    def on_event(event: Event) -> None:
        if type(event) is Logged:
            event.game.state(RecentLogs).add(event)
        elif isinstance(event, Joined):
            debugger.state(LogRules).send_to(event.game)

    debugger.handle(LogEntries, on_entries)
    debugger.handle(LogsDropped, on_dropped)
    debugger.subscribe(on_event)


def add_log_rule(debugger: Debugger, rule: Rule) -> None:
    """For present and future games. Raises ValueError."""
    state = debugger.state(LogRules)
    state.rules = with_rule(state.rules, rule)
    for game in debugger.served_games:
        state.send_to(game)
