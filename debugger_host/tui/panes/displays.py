"""Values that are read at each tick's end, with their history."""

from ...charts import sparkline
from ...features.rewind import lacks_viewed_tick, viewed_values
from ...features.ticks import settings_of
from ...model.events import Changed, Event
from ...model.topics import Topic
from ..keys import key
from ..lines import Line, cut, fit, note, width_of
from ..listing import ListPane
from ..pane_base import Place


class DisplaysPane(ListPane):
    title = "Displays"
    place = Place.CORNER
    order = 60
    _known = 0

    @property
    def _expressions(self) -> list[str]:
        return settings_of(self.debugger).displays

    def on_event(self, event: Event) -> None:
        if isinstance(event, Changed) and event.topic in (Topic.TICKS, Topic.TICK_SETTINGS):
            known, self._known = self._known, self.count()
            if self._known > known:
                self.ui.layout.show(self)
            if self.is_visible:
                self.ui.redraw()

    def count(self) -> int:
        return len(self._expressions)

    def draw(self) -> list[Line]:
        if self.count() and (lack := lacks_viewed_tick(self.debugger)):
            return note(lack, self.width)
        return super().draw() or note("`display EXPR` shows a value here, live and with no stop", self.width)

    def draw_row(self, index: int) -> Line:
        expression, game = self._expressions[index], self.debugger.current
        readings = viewed_values(self.debugger, game, expression) if game else []
        value = [("class:dim", " = "), ("", readings[-1].text) if readings else ("class:dim", "…")]
        room = max(self.width // 3, 1)
        history = sparkline([each.number for each in readings[-room:]])
        width = self.width - (room + 1 if history else 0)
        name = cut([("class:name", f" {expression}")], max(width - width_of(value), width // 3))
        return [*fit(name + value, width), ("class:good", f" {history:>{room}}" if history else "")]

    @key("a", hint="add")
    def add(self) -> None:
        """Display another expression."""
        self.ui.ask("display", lambda text: self.ui.run(f"display {text}"), is_python=True)

    @key("delete", "x", hint="remove", when=lambda pane: pane.count())
    def remove(self) -> None:
        """Take this one down."""
        if self.count():
            self.ui.run(f"undisplay {self.cursor + 1}")
