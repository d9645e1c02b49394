"""The list of breakpoints, then the watches, then the lines of the file that cannot be read."""

import asyncio
from functools import partial

from ....breakpoints.model import Entry
from ....protocol.messages.breakpoints import RequestBreakpointStates
from ...commands.breakpoints import all_entries, is_in_force, live_game, remove, state_of
from ...errors import CommandError
from ...features.watch import Watchpoint, watchpoints
from ...model.events import Changed, Event
from ...model.game import Game
from ...model.topics import Topic
from ...text import counted
from ..editor import edit
from ..gutter import ask_condition, sign_of, switch
from ..keys import key
from ..lines import Line, note, spread, width_of
from ..listing import ListPane
from ..pane_base import Place
from ..ui import Ui

_COUNT_SECONDS = 1.0
_SETTLE_SECONDS = 0.3  # so that counting never delays one of a run of steps


class BreakpointsPane(ListPane):
    title = "Breakpoints"
    place = Place.CORNER
    order = 40

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._entries: list[Entry] = []
        self._known: object = None

    def on_event(self, event: Event) -> None:
        if isinstance(event, Changed) and event.topic in (Topic.BREAKPOINTS, Topic.GAMES):
            self._entries = all_entries(self.debugger)
            # Most polls of the hit counts change nothing. When one does, redraw even while hidden,
            # since the source pane's gutter shows breakpoints too.
            known = [(entry, state_of(self.debugger, entry)) for entry in self._entries], self._others
            if known != self._known:
                self._known = known
                self.ui.redraw()

    async def watch(self, game: Game) -> None:
        """Counts the hits once a stop has lasted a moment, and now and then while the game runs."""
        while True:
            stop = game.stop_number
            await asyncio.sleep(_SETTLE_SECONDS if stop else _COUNT_SECONDS)
            if game.stop_number == stop:
                if self._entries:
                    await game.tell(RequestBreakpointStates())
                if stop:
                    await self.debugger.until(partial(_has_moved, game, stop))

    @property
    def _others(self) -> list[Watchpoint | str]:
        game = live_game(self.debugger)
        return [*(watchpoints(game) if game else ()), *self.debugger.breakpoints.problems]

    def count(self) -> int:
        return len(self._entries) + len(self._others)

    def draw(self) -> list[Line]:
        if not self.count():
            return note("None yet. F9 sets one at the source's cursor.", self.width)
        return super().draw()

    def draw_row(self, index: int) -> Line:
        if index >= len(self._entries):
            if isinstance(other := self._others[index - len(self._entries)], Watchpoint):
                return [("class:breakpoint", " ◎"), ("class:dim", " watch "), ("", str(other))]
            return [("class:error", f" ! {other}")]
        entry, game = self._entries[index], self.debugger.current
        point, state = entry.breakpoint, state_of(self.debugger, entry)
        is_hit = bool(game and game.callstack and str(point) in game.callstack.breakpoints)
        line = [
            ("", " "),
            sign_of(self.debugger, entry),
            ("class:pointer" if is_hit else "" if entry.enabled else "class:dim", f" {point.location}"),
            ("class:builtin" if entry.enabled else "class:dim", str(point)[len(point.location) :]),
        ]
        if not entry.enabled:
            remark = "class:dim", "disabled"
        elif not (state and is_in_force(entry, state)):
            remark = "class:dim", f"pending: {state.pending}" if state and state.pending else "pending"
        else:
            remark = (
                ("class:error", state.problem) if state.problem else ("class:dim", counted(state.hits, "hit"))
            )
        right = [("", "  "), remark, ("", " ")]
        has_room = width_of(line + right) <= self.width or width_of(right) < self.width // 3
        return spread(line, right, self.width) if has_room else line + right

    def _has_entry(self) -> bool:
        return self.cursor < len(self._entries)

    @property
    def _entry(self) -> Entry:
        if not self._has_entry():
            raise CommandError("there is no breakpoint here")
        return self._entries[self.cursor]

    def on_click(self, x: int, y: int) -> None:
        super().on_click(x, y)
        if self.top + y < len(self._entries):
            if x < 3:
                self.disable()
            else:
                self.show_source()

    @key("enter", hint="source", when=_has_entry)
    def show_source(self) -> None:
        """Show its line"""
        point, state = self._entry.breakpoint, state_of(self.debugger, self._entry)
        if state and state.placements:
            self.ui.open_source(state.placements[0].file, state.placements[0].line)
        elif point.is_when:
            raise CommandError("it has no line, and is tried at each tick's end")
        elif point.is_function:
            raise CommandError(f"no loaded file has {point.source}")
        else:
            self.ui.open_source(point.source, point.line)

    @key("space", hint="on/off", when=_has_entry)
    def disable(self) -> None:
        """Disable or enable it"""
        switch(self.ui, self._entry)

    @key("x", "delete", hint="delete", when=_has_entry)
    def delete(self) -> None:
        """Delete it"""
        other = (
            None if self._has_entry() else next(iter(self._others[self.cursor - len(self._entries) :]), None)
        )
        if isinstance(other, Watchpoint):
            self.ui.run(f"unwatch {other.number}")
        else:
            remove(self.debugger, [self._entry])

    @key("e", "B", hint="condition", when=_has_entry)
    def condition(self) -> None:
        """Give it a condition, a hit count or a log message"""
        ask_condition(self.ui, self._entry.breakpoint.location, self._entry)

    @key("E", everywhere=True)
    async def edit_file(self) -> None:
        """Open the breakpoints file in $EDITOR"""
        await edit(self.debugger.breakpoints.path)
        self.debugger.breakpoints.refresh()


def _has_moved(game: Game, stop: int) -> bool:
    return game.stop_number != stop
