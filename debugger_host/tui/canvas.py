"""Lines onto prompt_toolkit's screen. Its own windows take several times as long over a full screen."""

from collections.abc import Callable
from functools import lru_cache

from prompt_toolkit.layout import Container, Dimension
from prompt_toolkit.layout.mouse_handlers import MouseHandler, MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition

from .lines import Line, cells, cut

Put = Callable[[int, int, Line, int], None]  # x, y, the line, and the most cells that it may take


@lru_cache(maxsize=8192)
def _chars(style: str, text: str) -> list[Char]:
    made = {cell: Char(cell, style) for cell in set(cells(text))}
    return [made[cell] for cell in cells(text)]


class Canvas(Container):
    """It takes all the room that the prompt leaves."""

    def __init__(self, paint: Callable[[Put, int, int], None], on_mouse: MouseHandler) -> None:
        self._paint, self._on_mouse = paint, on_mouse

    def reset(self) -> None:
        pass

    def get_children(self) -> list[Container]:
        return []

    def preferred_width(self, max_available_width: int) -> Dimension:
        return Dimension()

    def preferred_height(self, width: int, max_available_height: int) -> Dimension:
        return Dimension()

    def write_to_screen(
        self,
        screen: Screen,
        mouse_handlers: MouseHandlers,
        write_position: WritePosition,
        parent_style: str,
        erase_bg: bool,
        z_index: int | None,
    ) -> None:
        def put(x: int, y: int, line: Line, width: int) -> None:
            row = screen.data_buffer[y]
            if x - 1 in row and row[x - 1].width > 1:  # half of it is being covered
                row[x - 1] = Char()
            for style, text in cut(line, width):
                chars = _chars(style, text)
                row.update(enumerate(chars, x))
                x += len(chars)
            if x in row and not row[x].char:
                row[x] = Char()

        width, height = write_position.width, write_position.height
        self._paint(put, width, height)
        mouse_handlers.set_mouse_handler_for_range(0, width, 0, height, self._on_mouse)
