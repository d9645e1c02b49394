"""A pane of rows, with a cursor."""

from .keys import key
from .lines import Line, as_bar
from .pane import Pane
from .ui import Ui


class ListPane(Pane):
    """Give it `count` and `draw_row`. Only the rows on the screen are ever drawn."""

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self.cursor = self.top = 0

    def count(self) -> int:
        raise NotImplementedError

    def draw_row(self, index: int) -> Line:
        raise NotImplementedError

    def caption(self) -> Line:
        """How many rows are out of sight."""
        hidden = {"↑": self.top, "↓": self.count() - self.top - self.height}
        text = " ".join(f"{arrow} {rows:,}" for arrow, rows in hidden.items() if rows > 0)
        return [("class:dim", text)] if text else []

    def draw(self) -> list[Line]:
        return self.draw_rows(self.height)

    def draw_rows(self, height: int) -> list[Line]:
        return [
            as_bar(self.draw_row(index), "class:selected", self.width)
            if index == self.cursor and self.has_focus
            else self.draw_row(index)
            for index in self.scroll_to_cursor(height)
        ]

    def scroll_to_cursor(self, height: int) -> range:
        count = self.count()
        self.cursor = max(min(self.cursor, count - 1), 0)
        self.top = max(min(self.top, self.cursor, count - height), self.cursor - height + 1, 0)
        return range(self.top, min(self.top + height, count))

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, self.count() - 1), 0)

    def on_click(self, x: int, y: int) -> None:
        self.move_to(self.top + y)

    def on_scroll(self, rows: int) -> None:
        self.top = max(self.top + rows, 0)
        self.move_to(self.cursor + rows)

    @key("up", "k")
    def up(self) -> None:
        self.move_to(self.cursor - 1)

    @key("down", "j")
    def down(self) -> None:
        self.move_to(self.cursor + 1)

    @key("pageup")
    def page_up(self) -> None:
        self.on_scroll(-max(self.height - 1, 1))

    @key("pagedown")
    def page_down(self) -> None:
        self.on_scroll(max(self.height - 1, 1))

    @key("home")
    def first(self) -> None:
        self.move_to(0)

    @key("end", "G")
    def last(self) -> None:
        self.move_to(self.count() - 1)
