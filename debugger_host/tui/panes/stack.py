"""The callstack as a tree: threads, frames, scopes and variables, beneath the pinned values."""

from ....protocol.messages.inspection import PAGE_SIZE, Variable
from ...commands.table import whole_number
from ...errors import CommandError
from ...features.recordings import has_past
from ..keys import key
from ..pane_base import Place
from ..tree import Pin, Row, RowKind
from ..tree_view import TreeView


class StackPane(TreeView):
    title = "Stack"
    place = Place.SIDE
    order = 20

    @property
    def _row(self) -> Row:
        if not self._rows:
            raise CommandError("the tree is empty until the game stops")
        return self._rows[min(self.cursor, len(self._rows) - 1)]

    def _is_value(self) -> bool:
        return bool(self._rows and self._row.variable and self._row.variable.expression)

    @property
    def _variable(self) -> Variable:
        if not (self._is_value() and self._row.variable):
            raise CommandError("no expression reaches this row")
        return self._row.variable

    def _parent_index(self) -> int:
        above = range(self.cursor - 1, -1, -1)
        return next((index for index in above if self._rows[index].depth < self._row.depth), self.cursor)

    def _container(self) -> Row:
        """The open one at the cursor, or the one that the cursor is in. A frame stands for its locals."""
        row = self._row if self._row.is_open else self._rows[self._parent_index()]
        if row.kind is RowKind.FRAME and row.is_open:
            row = next(
                (each for each in self._rows if each.kind is RowKind.SCOPE and each.frame is row.frame), row
            )
        if not (row.is_open and row.variable) or row.kind is RowKind.THREAD:
            raise CommandError("open a value first")
        return row

    def on_click(self, x: int, y: int) -> None:
        if self.top + y < len(self._rows):
            super().on_click(x, y)
            self.toggle()

    @key("enter", "space", hint="open", when=lambda self: self._rows)
    def toggle(self) -> None:
        """Open or close; choose a frame; run a property; turn a page"""
        row, game = self._row, self.debugger.current
        if row.kind in (RowKind.EARLIER, RowKind.LATER):
            self._turn_page(1 if row.kind is RowKind.LATER else -1)
        elif row.kind is RowKind.FRAME and game and row.place != (game.thread_index, game.frame_index):
            if game.stop_number == self._stop:
                game.select(*row.place)
        else:
            self._set_open(not row.is_open)

    @key("right", "l")
    def expand(self) -> None:
        """Open"""
        if self._row.is_open:
            self.down()
        else:
            self._set_open(True)

    @key("left", "h")
    def collapse(self) -> None:
        """Close, or go to what holds it"""
        if self._row.is_open:
            self._set_open(False)
        else:
            self.move_to(self._parent_index())

    def _set_open(self, is_open: bool) -> None:
        if self._row.is_open is not None:
            self._tree.set_open(self._row, is_open)
            if is_open and self.cursor - self.top > self.height // 2:  # make room for what it holds
                self.top = self.cursor - self.height // 4
            self._rebuild()

    @key("e", "=", hint="edit", when=_is_value)
    def edit(self) -> None:
        """Give it a new value"""
        variable, frame, stop, game = self._variable, self._row.frame, self._stop, self.debugger.game

        async def assign(text: str) -> None:
            if game.stop_number != stop:
                raise CommandError("the game has run since then, so nothing was changed")
            try:
                await game.evaluate(
                    f"{variable.expression} = {text}", statements=True, frame=frame.handle if frame else None
                )
            except CommandError:
                self.ui.ask(f"{variable.expression} =", assign, text, is_python=True)
                raise

        is_literal = not (variable.lazy or variable.bad or "…" in variable.value or "<" in variable.value)
        self.ui.ask(f"{variable.expression} =", assign, variable.value * is_literal, is_python=True)

    @key("w", hint="pin/unpin", when=lambda self: self._is_value() or self._tree.pins)
    def pin(self) -> None:
        """Pin it to the top, or take a pin away"""
        if self._row.kind is RowKind.PIN:
            self._tree.pins = [pin for pin in self._tree.pins if pin.path != self._row.path]
            self._rebuild()
        else:
            self._pin(Pin(self._variable.expression, self._variable.expression))

    @key("W")
    def watch_value(self) -> None:
        """Stop the game where it changes"""
        self._give_about_value("watch")

    @key("y", hint="why", when=lambda self: self._is_value() and has_past(self.debugger.current))
    def why(self) -> None:
        """Go back to the write that last changed it"""
        self._give_about_value("why")

    @key("Y")
    def history(self) -> None:
        """Plot its value over the whole run"""
        self._give_about_value("history")

    @key("a")
    def pin_expression(self) -> None:
        """Pin an expression that you type"""

        def add(text: str) -> None:
            if text.strip():
                self.ui.inspect(text.strip(), is_live=False)

        self.ui.ask("pin", add, is_python=True)

    @key("/", hint="filter", when=lambda self: self._rows)
    def filter(self) -> None:
        """Show only the names that hold some text"""
        row = self._container()
        view = self._tree.view(row.path)

        def apply(text: str) -> None:
            view.filter, view.start, self._sought = text.strip(), 0, row.path
            self._rebuild()

        self.ui.ask("filter", apply, view.filter)

    @key("]")
    def next_page(self) -> None:
        """Show a big container's next hundred"""
        self._turn_page(1)

    @key("[")
    def previous_page(self) -> None:
        """Show its previous hundred"""
        self._turn_page(-1)

    @key("#")
    def go_to_item(self) -> None:
        """Show its items from a number on"""
        row = self._container()
        self.ui.ask(
            "from item",
            lambda text: self._show_from(row, whole_number(text, "the item", least=0)),
        )

    def _turn_page(self, step: int) -> None:
        row = self._container()
        self._show_from(row, max(self._tree.view(row.path).start + step * PAGE_SIZE, 0))

    def _show_from(self, row: Row, start: int) -> None:
        if row.variable and start >= row.variable.count:
            raise CommandError(f"it has only {row.variable.count:,} items")
        self._tree.view(row.path).start, self._sought = start, row.path
        self._rebuild()

    @key("v")
    def view_whole(self) -> None:
        """Print the whole value"""
        self._give_about_value("print")

    def _give_about_value(self, command: str) -> None:
        """A command reads its expression in the chosen frame, so the row's frame is chosen first."""
        row, expression, game = self._row, self._variable.expression, self.debugger.game
        if game.stop_number != self._stop:
            raise CommandError("the game has run since then")
        holder = next(
            (each for each in self._rows if each.kind is RowKind.FRAME and each.frame is row.frame), None
        )
        if holder and holder.place != (game.thread_index, game.frame_index):
            game.select(*holder.place)
        self.ui.give(f"{command} {expression}")
