"""The graph of frame time."""

from ...charts import BLOCKS, milliseconds, summarise
from ...commands.ticks import NO_TICKS
from ...features.rewind import viewed_history
from ...features.ticks import TickTime, settings_of
from ...model.events import Changed, Event
from ...model.topics import Topic
from ...model.viewpoint import Viewpoint
from ..keys import key
from ..lines import Line, note
from ..pane import Pane
from ..pane_base import Place
from .rewinding import RewindKeys

_AXIS = 7  # cells
_HEADROOM = 1.5  # above the median, so that a steady game does not fill the pane
_SLOW = 1.5  # times the median


class FrameGraphPane(RewindKeys, Pane):
    title = "Graph"
    place = Place.BOTTOM
    order = 50

    def on_event(self, event: Event) -> None:
        if self.is_visible and isinstance(event, Changed) and event.topic == Topic.TICKS:
            self.ui.redraw()

    def _times(self) -> list[TickTime]:
        return list(viewed_history(self.debugger, game).times) if (game := self.debugger.current) else []

    @property
    def can_step(self) -> bool:
        return bool((game := self.debugger.current) and game.callstack and game.callstack.tick)

    def shown(self) -> list[TickTime]:
        """One for each column after the axis: the newest, or those around the tick that is looked at."""
        times, viewed, room = self._times(), self.debugger.state(Viewpoint).tick, max(self.width - _AXIS, 1)
        if viewed is not None:
            before = sum(each.tick <= viewed for each in times)
            times = times[: max(before + room // 2, room)]
        return times[-room:]

    def caption(self) -> Line:
        settings = settings_of(self.debugger)
        notes = [f"{settings.slowdown:g}× slower"] * (settings.slowdown > 1)
        notes += [f"break slow {settings.budget * 1000:g}ms"] * (settings.budget > 0)
        return [("class:warning", ", ".join(notes))] if notes else []

    def draw(self) -> list[Line]:
        if not (times := self._times()):
            return note(NO_TICKS, self.width)
        summary, shown, rows = summarise([each.seconds for each in times]), self.shown(), self.height - 1
        viewed = self.debugger.state(Viewpoint).tick
        head: Line = [("class:accent", f" {summary.fps:.0f} fps")]
        for each in shown:
            if each.tick == viewed:
                head = [("class:badge-rewind", f" tick {viewed}: {milliseconds(each.seconds)} ")]
        for name, seconds in summary._asdict().items():
            head += [("class:dim", f"  {name} "), ("class:number", f"{seconds * 1000:.1f}")]
        top = max(summary.median * _HEADROOM, *(each.seconds for each in shown), 1e-6)
        lines = [[*head, ("class:dim", " ms")]]
        for row in reversed(range(rows)):
            label = f"{top * 1000 * (row + 1) / rows:.1f}" if (rows - row) % 2 else ""
            line = [("class:dim", f"{label:>{_AXIS - 1}}┤")]
            for each in shown:
                eighths = min(max(round((each.seconds / top * rows - row) * 8), int(row == 0)), 8)
                is_work = (each.work / top * rows - row) * 8 > eighths / 2
                tone = "error" if each.seconds > summary.median * _SLOW else "good" if is_work else "dim"
                line.append(
                    (f"class:{'current class:pointer' if each.tick == viewed else tone}", BLOCKS[eighths])
                )
            lines.append(line)
        return lines

    def on_click(self, x: int, y: int) -> None:
        if y and 0 <= x - _AXIS < len(shown := self.shown()):
            self.ui.load(self.move(to=shown[x - _AXIS].tick))

    @key("t", hint="tick", everywhere=True, when=lambda pane: pane.can_step)
    def tick(self) -> None:
        """Run one game frame."""
        self.ui.run("tick")

    @key("-", hint="slower")
    def slower(self) -> None:
        """Halve the game's speed."""
        self.ui.run(f"slow {min(settings_of(self.debugger).slowdown * 2, 64):g}")

    @key("+", "=", hint="faster", when=lambda pane: settings_of(pane.debugger).slowdown > 1)
    def faster(self) -> None:
        """Double it, up to full speed."""
        self.ui.run(f"slow {max(settings_of(self.debugger).slowdown / 2, 1):g}")

    @key("P", hint="profile")
    def profile(self) -> None:
        """List the functions that take the running game's time."""
        self.ui.give("profile")
