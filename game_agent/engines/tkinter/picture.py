"""What a stopped window shows.

Tk redraws when it is idle, but then it also lays out its widgets, which the game could tell. So what the
desktop has wiped is put back from a copy.
"""

from collections.abc import Callable
from contextlib import ExitStack

from ..kit import Canvas, DesktopCanvas, Screenshot, explain, keep_picture
from .interpreters import ALL_WIDGETS, Interpreter, interpreters

_TOPS = f"""{ALL_WIDGETS}
    lmap it $all {{if {{[winfo toplevel $it] ne $it || ![winfo ismapped $it]}} continue; set it}}
"""
_NOT_REDRAWN = "Tk draws only while the game runs, so a part of its stopped window may be blank until then"


def canvas_of(interpreter: Interpreter, widget: str) -> Canvas | None:
    """Of the window that it is in."""
    system = interpreter.ask("tk", "windowingsystem")
    handle = interpreter.run("winfo id [winfo toplevel $it]", it=widget)
    return DesktopCanvas(int(str(handle), 0), is_x11=system == "x11") if handle and system != "aqua" else None


class Pictures:
    def __init__(self) -> None:
        self._copies: dict[tuple[Interpreter, str], tuple[Canvas, Screenshot]] = {}
        self._wiped: set[tuple[Interpreter, str]] = set()

    def keep(self) -> Callable[[], object]:
        """Returns what ends that."""
        undo = ExitStack()
        undo.callback(self._copies.clear)
        self._wiped.clear()
        for interpreter in interpreters.with_windows():
            for top in interpreter.words(interpreter.run(_TOPS)):
                if interpreter.ask("tk", "windowingsystem") == "x11":
                    undo.callback(keep_picture(int(str(interpreter.ask("winfo", "id", top)), 0)))
                if (canvas := canvas_of(interpreter, top)) and (copy := canvas.read()):
                    self._copies[interpreter, top] = canvas, copy
        return undo.close

    def on_wiped(self, interpreter: Interpreter, widget: str) -> None:
        self._wiped.add((interpreter, str(interpreter.ask("winfo", "toplevel", widget))))

    def put_back(self) -> None:
        while self._wiped:
            canvas, copy = self._copies.get(self._wiped.pop(), (None, None))
            if canvas and copy:
                canvas.write(copy)
            if not (canvas and copy and canvas.size() == (copy.width, copy.height)):
                explain(_NOT_REDRAWN)
