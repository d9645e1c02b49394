"""The whole run on one track, beneath the frame times near the cursor and the plots of `history`."""

from ...charts import milliseconds, summarise
from ...commands.ticks import NO_TICKS, NO_TIMES, collector_note
from ...features.plots import Plots
from ...features.rewind import studied_tick, viewed_end, viewed_history
from ...features.ticks import TickTime, settings_of
from ...features.timeline import Timeline, slow_above
from ...model.events import Changed, Event
from ...model.game import Game
from ...model.topics import Topic
from ..keys import key
from ..lines import Line, note, spread, width_of
from ..pane import Pane
from ..pane_base import Place
from ..timeline_rows import AXIS, CURSOR, ERROR, SLOW, STOP, Plot, Scale, draw_bars, mark_of
from ..ui import Ui
from .rewinding import RewindKeys

_END_LABEL = 9  # cells
_HEADROOM = 1.5  # above the median, so that a steady game does not fill the pane
_PLOT_ROWS = 3
_LEGEND: Line = [
    fragment
    for mark, word in ((STOP, "stop"), (ERROR, "error"), (SLOW, "slow"))
    for fragment in (mark, ("class:dim", f" {word}  "))
]


class TimelinePane(RewindKeys, Pane):
    title = "Timeline"
    place = Place.BOTTOM
    order = 50

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self.keys.sort(key=lambda each: each.names[0] not in ("enter", "left"))  # their hints come first
        # As last drawn, which is what a click means.
        self._near = range(0)  # the first tick of each column of the graph
        self._near_rows = 0
        self._scale: Scale | None = None
        self._slow = 0.0
        self._is_dragging_near = False
        self._plots: dict[str, Plot] = {}
        self._newest_plot: object = None

    def on_event(self, event: Event) -> None:
        if isinstance(event, Changed) and event.topic == Topic.TICKS and (game := self.debugger.current):
            newest = next(reversed(game.run.state(Plots).by_expression.values()), None)
            if newest and newest is not self._newest_plot:
                self._newest_plot = newest
                self.ui.layout.show(self)
            if self.is_visible:
                self.ui.redraw()

    def caption(self) -> Line:
        settings = settings_of(self.debugger)
        notes = [f"{settings.slowdown:g}× slower"] * (settings.slowdown > 1)
        notes += [f"break slow {settings.budget * 1000:g}ms"] * (settings.budget > 0)
        return [("class:warning", ", ".join(notes))] if notes else []

    # Drawing.

    def draw(self) -> list[Line]:
        game, self._scale = self.debugger.current, None
        if not game or not (end := viewed_end(self.debugger, game)):
            return note(NO_TICKS, self.width)
        times = {each.tick: each for each in viewed_history(self.debugger, game).times}
        median = summarise([each.seconds for each in times.values()]).median if times else 0.0
        timeline, self._slow = game.run.state(Timeline), slow_above(median)
        self._scale = scale = Scale(end + 1, max(self.width - AXIS - _END_LABEL, 1))
        cursor = self._cursor(game)
        column = -1 if cursor is None else scale.column_of(cursor)
        whole = [self._draw_track(game, timeline, scale, column)]
        if times and self.height > 4:
            slowest = [timeline.between(*scale.shown(each)).slowest for each in range(scale.columns)]
            whole[:0] = draw_bars(slowest, 1, median * _HEADROOM, self._slow, column)
            whole[0][0] = ("class:dim", f"{'run':>{AXIS - 1}}┤")
        room = self.height - 1 - len(whole)
        plots = self._draw_plots(game, scale, end if cursor is None else cursor, column, room)
        self._near_rows = rows = max(room - len(plots), 0)
        near: list[Line] = [[] for _ in range(rows)]
        if times:
            shown = self._times_near(timeline, times, cursor, end)
            at = -1 if cursor is None else (cursor - self._near.start) // self._near.step
            near = draw_bars(shown, rows, median * _HEADROOM, self._slow, at)
        else:
            self._near_rows = 0
        return [self._draw_head(game, times, cursor), *near, *plots, *whole][-self.height :]

    def _cursor(self, game: Game) -> int | None:
        return studied_tick(game) if self.viewed is None and game.is_past else self.viewed

    def _times_near(
        self, timeline: Timeline, kept: dict[int, TickTime], cursor: int | None, end: int
    ) -> list[TickTime | None]:
        """The newest, or those around the cursor. They stand still while it is among them."""
        room, oldest = max(self.width - AXIS, 1), next(iter(kept))
        step = timeline.grain if cursor is not None and cursor < oldest - 1 else 1
        start, newest = self._near.start, max(end + (cursor is not None) - room * step, 0)
        if cursor is None:
            start = max(newest, oldest)
        elif step != self._near.step or not start <= cursor < start + room * step:
            start = min(max(cursor - room // 2 * step, 0), newest + step - 1) // step * step
        self._near = range(start, start + room * step, step)
        if step == 1:
            return [kept.get(tick) or timeline.between(tick, tick + 1).slowest for tick in self._near]
        return [timeline.between(tick, tick + step).slowest for tick in self._near]

    def _draw_head(self, game: Game, times: dict[int, TickTime], cursor: int | None) -> Line:
        head: Line = []
        time = None
        if cursor is not None:
            time = times.get(cursor) or game.run.state(Timeline).between(cursor, cursor + 1).slowest
            took = f": {milliseconds(time.seconds)}{collector_note(time)}" if time else ""
            head = [(CURSOR, f" tick {cursor}{took} ")]
        if not times:
            head.append(("class:dim", f" {NO_TIMES}" if game.run.is_past else ""))
        elif self._near.step > 1:
            head.append(("class:dim", f"  each bar is the slowest of {self._near.step} ticks"))
        else:
            summary = summarise([each.seconds for each in times.values()])
            head = head or [("class:accent", f" {summary.fps:.0f} fps")]
            for name, seconds in summary._asdict().items():
                head += [("class:dim", f"  {name} "), ("class:number", f"{seconds * 1000:.1f}")]
            head.append(("class:dim", " ms"))
        return spread(head, _LEGEND, self.width) if width_of(head + _LEGEND) < self.width else head

    def _draw_track(self, game: Game, timeline: Timeline, scale: Scale, cursor: int) -> Line:
        here = scale.column_of(studied_tick(game)) if game.is_past else -1
        line = [("class:dim", f"{0:>{AXIS - 1}} ")]
        for column in range(scale.columns):
            found = mark_of(timeline.between(*scale.own(column)), self._slow)
            if column == cursor:
                line.append((CURSOR, found[0][1] if found else "┃"))
            elif column == here:
                line.append(("class:keyword bold", "┃"))
            else:
                line.append(found[0] if found else ("class:border", "━"))
        return [*line, ("class:dim", f" {scale.ticks - 1:,}")]

    def _draw_plots(self, game: Game, scale: Scale, tick: int, column: int, room: int) -> list[Line]:
        """The newest that fit, each under a row with its value at that tick."""
        wanted = list(game.run.state(Plots).by_expression.items())
        wanted = wanted[max(len(wanted) - room // 2, 0) :]
        before, self._plots, lines = self._plots, {}, list[Line]()
        for expression, values in wanted:
            plot = before.get(expression)
            # An hour's values take a moment, so they are not gone through for each new tick.
            if not plot or plot.values is not values or not _is_much_the_same(plot.scale, scale):
                plot = Plot(values, scale)
            self._plots[expression] = plot
            value = plot.at(tick) or (values[-1] if column < 0 and values else None)
            label: Line = [("class:name", f" {expression}")]
            if value:
                label += [("class:dim", " = "), ("", value.text), ("class:dim", f" at tick {value.tick}")]
            if plot.bounds:
                label.append(("class:dim", "  from {:g} to {:g}".format(*plot.bounds)))
            lines += [label, *plot.draw(min(room // len(wanted) - 1, _PLOT_ROWS), column)]
        return lines

    # The mouse.

    def on_click(self, x: int, y: int) -> None:
        self._is_dragging_near = y <= self._near_rows
        if y and x >= AXIS - 1:
            self.on_drag(x, y)

    def on_drag(self, x: int, y: int) -> None:
        if not (scale := self._scale):
            return
        if self._is_dragging_near and self._near:
            tick = self._near[min(max(x - AXIS, 0), len(self._near) - 1)]
        elif 0 <= x - AXIS < scale.columns:
            marked = self._marked_tick(scale, x - AXIS)
            tick = scale.shown(x - AXIS)[0] if marked is None else marked
        else:
            tick = 0 if x < AXIS else scale.ticks - 1
        self.ui.load(self.move(to=tick))

    def on_scroll(self, rows: int) -> None:
        self.ui.load(self.move(rows))

    def _marked_tick(self, scale: Scale, column: int) -> int | None:
        game = self.debugger.current
        found = game and mark_of(game.run.state(Timeline).between(*scale.own(column)), self._slow)
        return found[1] if found else None

    # Keys.

    @key("[", hint="marks")
    async def earlier_mark(self) -> None:
        """Look at the mark before; ] at the one after."""
        await self._go_to_mark(-1)

    @key("]")
    async def later_mark(self) -> None:
        await self._go_to_mark(1)

    async def _go_to_mark(self, way: int) -> None:
        if (scale := self._scale) and (game := self.debugger.current):
            cursor = self._cursor(game)
            here = scale.ticks - 1 if cursor is None else cursor
            marked = (self._marked_tick(scale, column) for column in range(scale.columns)[::way])
            tick = next((each for each in marked if each is not None and (each - here) * way > 0), None)
            if tick is None:
                self.ui.say("there is no mark that way")
            else:
                await self.move(to=tick)

    @key("i", hint="flame", when=lambda pane: pane.viewed is not None)
    async def flame(self) -> None:
        """Show what ran in the tick at the cursor, or else in the slowest."""
        async with self._turn:
            self.ui.give("flame" if self.viewed is None else f"flame {self.viewed}")

    @key("x", hint="drop plots", when=lambda pane: pane._plots)
    def drop_plots(self) -> None:
        """Take down the plots of `history`."""
        if game := self.debugger.current:
            game.run.state(Plots).by_expression = {}

    @property
    def can_step(self) -> bool:
        return bool((game := self.debugger.current) and game.callstack and game.callstack.tick)

    @key("t", hint="tick", everywhere=True, when=lambda pane: pane.can_step)
    def tick(self) -> None:
        """Run one game frame."""
        self.ui.run("tick")

    @key("-", hint="slower", when=lambda pane: not pane.can_step)
    def slower(self) -> None:
        """Halve the game's speed."""
        self.ui.run(f"slow {min(settings_of(self.debugger).slowdown * 2, 64):g}")

    @key("+", "=", hint="faster", when=lambda pane: settings_of(pane.debugger).slowdown > 1)
    def faster(self) -> None:
        """Double it, up to full speed."""
        self.ui.run(f"slow {max(settings_of(self.debugger).slowdown / 2, 1):g}")

    @key("P", hint="profile", when=lambda pane: not pane.can_step)
    def profile(self) -> None:
        """List the functions that take the running game's time."""
        self.ui.give("profile")


def _is_much_the_same(drawn: Scale, now: Scale) -> bool:
    """To within half a column."""
    return drawn.columns == now.columns and 2 * abs(now.ticks - drawn.ticks) * now.columns < now.ticks
