"""What Tcl knows of a widget, a variable or an image, and what a turtle keeps under private names."""

from typing import Any

from ..kit import Pixels, View, fit
from .interpreters import interpreters

_ELSEWHERE = "only the thread that has made a window can ask Tk about it"


def _tk_of(tk: Any) -> Any:
    """The call goes through the gate, so that a replay answers only what it can vouch for."""
    if not interpreters.of(tk).is_here:
        raise RuntimeError(_ELSEWHERE)
    return tk


def _options(kind: Any, widget: Any) -> dict[str, object]:
    """Those that differ from their defaults."""
    tk = _tk_of(widget.tk)
    rows = (tk.splitlist(row) for row in tk.splitlist(tk.call(widget._w, "configure")))
    return {str(row[0]): str(row[4]) for row in rows if len(row) > 4 and str(row[3]) != str(row[4])}


def _variable(kind: Any, variable: Any) -> dict[str, object]:
    return {"value": _tk_of(variable._tk).globalgetvar(variable._name)}


def _size(kind: Any, image: Any) -> dict[str, object]:
    return {
        "size": tuple(int(_tk_of(image.tk).call("image", side, image.name)) for side in ("width", "height"))
    }


def _pixels(kind: Any, image: Any, width: int, height: int) -> Pixels | None:
    tk = _tk_of(image.tk)
    rows = [tk.splitlist(row) for row in tk.splitlist(tk.call(image.name, "data"))]  # of "#rrggbb"
    if not (rows and rows[0]):
        return None
    width, height = fit((len(rows[0]), len(rows)), width, height)
    chosen = (rows[y * len(rows) // height] for y in range(height))
    colors = (str(row[x * len(row) // width]) for row in chosen for x in range(width))
    return width, height, bytes.fromhex("".join(f"{color[1:]}ff" for color in colors))


def _turtle(kind: Any, turtle: Any) -> dict[str, object]:
    return {
        "position": turtle._position,
        "heading": kind.heading(turtle),
        "shape": turtle.turtle.shapeIndex,
        "color": (turtle._pencolor, turtle._fillcolor),
        "isdown": turtle._drawing,
        "isvisible": turtle._shown,
    }


def _turtle_summary(kind: Any, turtle: Any) -> str:
    x, y = turtle._position
    name = f"{type(turtle).__name__} {turtle.turtle.shapeIndex}"
    return f"<{name} at ({x:g}, {y:g}), heading {kind.heading(turtle):g}>"


VIEWS = {
    "tkinter.Misc": View(_options),
    "tkinter.Variable": View(
        _variable, summary=lambda kind, it: f"<{type(it).__name__} {_variable(kind, it)['value']!r}>"
    ),
    "tkinter.PhotoImage": View(_size, _pixels),
    "turtle.RawTurtle": View(_turtle, summary=_turtle_summary),
}
