"""The prompt_toolkit application that holds it all."""

from contextlib import suppress
from typing import Any

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import (
    BufferControl,
    CompletionsMenu,
    ConditionalContainer,
    Container,
    Dimension,
    Float,
    FloatContainer,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.layout.processors import AfterInput, ConditionalProcessor
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.widgets import SearchToolbar

from ..model.debugger import Debugger
from ..text import safe_line
from .bindings import make_bindings
from .canvas import Canvas
from .global_keys import GlobalKeys
from .keys import keys_of
from .painter import Painter
from .panes import find_panes
from .past_keys import PastKeys
from .theme import colour_depth, make_style
from .ui import Ui

_WHEEL = {MouseEventType.SCROLL_UP: -3, MouseEventType.SCROLL_DOWN: 3}
_ESCAPE_SECONDS = 0.03  # how long Esc may still turn out to begin another key
_MOST_PROMPT_ROWS = 8
# Synchronized output: a terminal that knows it shows a redraw only once it has all of it.
_BEGIN_REDRAW, _END_REDRAW = "\x1b[?2026h", "\x1b[?2026l"


class TerminalUi:
    def __init__(self, debugger: Debugger) -> None:
        self._ui = ui = Ui(debugger, lambda: self._app.invalidate())
        ui.global_keys, ui.past_keys = keys_of(GlobalKeys(ui)), keys_of(PastKeys(ui))
        ui.layout.fill([kind(ui) for kind in find_panes()])
        self._painter = Painter(ui)
        self._app: Application[None] = Application(
            Layout(self._make_screen(), ui.prompt.command),
            make_style(),
            key_bindings=make_bindings(ui),
            full_screen=True,
            color_depth=colour_depth(),
            mouse_support=True,
            max_render_postpone_time=None,
        )
        self._app.ttimeoutlen = self._app.timeoutlen = _ESCAPE_SECONDS
        if isinstance(self._app.output, Vt100_Output):
            self._app.before_render += lambda app: app.output.write_raw(_BEGIN_REDRAW)
            self._app.after_render += _end_redraw
        ui.prompt.on_switch = self._app.layout.focus
        debugger.subscribe(ui.on_event)

    async def run(self) -> None:
        with suppress(EOFError):  # the terminal has gone
            await self._app.run_async(set_exception_handler=False)

    def _on_mouse(self, event: MouseEvent) -> Any:
        x, y = event.position
        if rows := _WHEEL.get(event.event_type):
            self._ui.call(lambda: self._painter.scroll(x, y, rows))
        elif event.event_type is MouseEventType.MOUSE_DOWN and event.button is MouseButton.LEFT:
            self._ui.message = None
            self._ui.call(lambda: self._painter.click(x, y))
        elif event.event_type is MouseEventType.MOUSE_MOVE and event.button is MouseButton.LEFT:
            self._ui.call(lambda: self._painter.drag(x, y))
        return NotImplemented

    def _make_screen(self) -> Container:
        ui, search = self._ui, SearchToolbar(backward_search_prompt="history: ")
        is_asking = Condition(lambda: bool(ui.prompt.question))
        in_pane = Condition(lambda: bool(ui.layout.focus))
        placeholder = ConditionalProcessor(
            AfterInput(self._placeholder, "class:dim"),
            Condition(lambda: not ui.prompt.command.text) & ~is_searching,
        )
        command = _CommandControl(
            ui, ui.prompt.command, input_processors=[placeholder], search_buffer_control=search.control
        )
        windows = [
            Window(
                control,
                height=Dimension(1, _MOST_PROMPT_ROWS),
                dont_extend_height=True,
                wrap_lines=True,
                get_line_prefix=self._prefix,
                always_hide_cursor=in_pane & ~is_asking,
            )
            for control in (command, BufferControl(ui.prompt.reply))
        ]
        rows = [
            Canvas(self._painter.paint, self._on_mouse),
            ConditionalContainer(windows[0], ~is_asking),
            ConditionalContainer(windows[1], is_asking),
            ConditionalContainer(search, is_searching),
        ]
        menu = Float(CompletionsMenu(max_height=12), xcursor=True, ycursor=True)
        return FloatContainer(HSplit(rows), [menu])

    def _prefix(self, line: int, wraps: int) -> StyleAndTextTuples:
        if line or wraps:
            return [("class:dim", "   " if wraps else " … ")]
        if question := self._ui.prompt.question:
            return [("class:accent", f" {safe_line(question.label)} › ")]
        return [("class:dim" if self._ui.layout.focus else "class:accent", " › ")]

    def _placeholder(self) -> str:
        """Cut to the width, so that the prompt never takes a second row for it."""
        return self._advice()[: max(self._app.output.get_size().columns - 4, 0)]

    def _advice(self) -> str:
        if self._ui.layout.focus:
            return "press : to type a command"
        again = self._ui.repeatable
        first = f"Enter repeats {safe_line(again)}" if again else "type a command, or help"
        return f"{first} · Tab goes to the panes"


def _end_redraw(app: Application[None]) -> None:
    app.output.write_raw(_END_REDRAW)
    app.output.flush()


class _CommandControl(BufferControl):
    def __init__(self, ui: Ui, buffer: Buffer, **options: Any) -> None:
        super().__init__(buffer, preview_search=True, **options)
        self._ui = ui

    def mouse_handler(self, mouse_event: MouseEvent) -> Any:
        """A click takes the focus and places the cursor. A selection would swallow what is typed next."""
        if mouse_event.event_type is not MouseEventType.MOUSE_DOWN:
            return NotImplemented
        self._ui.layout.focus = None
        return super().mouse_handler(mouse_event)
