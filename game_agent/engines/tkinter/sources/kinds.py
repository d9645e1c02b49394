"""What a replay does with each of Tcl's commands. One that is not named here is never run.

A replay has a Tk of its own, which serves no event and so never shows a window. The game gets the recorded
results. That Tk is only a mirror: for the user's questions in the past, and for today's code in a test.
"""

from enum import Enum, auto
from typing import Any

from ..interpreters import head_of, words_of


class Kind(Enum):
    DRAWING = auto()  # its result follows from the game's own calls
    TIMER = auto()
    BUILDING = auto()  # mirrored, and its errors are the game's own
    MIRRORED = auto()
    OF_WINDOW = auto()  # only a retry has a window to do it to
    EFFECT = auto()  # or a wait: it leaves no trace in Tk
    UNKNOWN = auto()


def _table(kind: Kind, names: str) -> dict[str, Kind]:
    return dict.fromkeys(names.split(), kind)


_WIDGETS = (
    "button canvas checkbutton entry frame label labelframe listbox menu menubutton message panedwindow "
    "radiobutton scale scrollbar spinbox text toplevel tk_optionMenu"
)
_THEMED = (
    "button checkbutton combobox entry frame label labelframe menubutton notebook panedwindow progressbar "
    "radiobutton scale scrollbar separator sizegrip spinbox treeview"
)
_COMMANDS = {
    **_table(Kind.BUILDING, f"{_WIDGETS} pack grid place"),
    **_table(Kind.BUILDING, " ".join(f"ttk::{name}" for name in _THEMED.split())),
    **_table(
        Kind.MIRRORED, "destroy bind bindtags font option winfo info set unset ttk::style ttk::setTheme"
    ),
    **_table(Kind.MIRRORED, "tk_setPalette tk_focusNext tk_focusPrev PyImagingPhoto trace lower"),
    **_table(Kind.OF_WINDOW, "wm raise focus grab tk tk::PlaceWindow"),
    **_table(Kind.EFFECT, "update tkwait vwait bell clipboard selection send exec puts tk_popup tk_dialog"),
    **_table(Kind.EFFECT, "tk_messageBox tk_getOpenFile tk_getSaveFile tk_chooseDirectory tk_chooseColor"),
}
_OF_CANVASES = _table(
    Kind.DRAWING,
    "addtag coords create dchars delete dtag find gettags icursor insert itemcget itemconfigure lower move "
    "moveto raise scale type bbox",
)
_OF_IMAGES = _table(Kind.DRAWING, "blank cget configure copy data get put read transparency")
_OF_WIDGETS = _table(Kind.EFFECT, "post postcascade postscript flash") | {"configure": Kind.BUILDING}


def serves_events(args: tuple[Any, ...]) -> bool:
    first, second = head_of(args)
    return first in ("update", "tkwait", "vwait") and second != "idletasks"


class Kinds:
    def __init__(self) -> None:
        self.canvases: set[str] = set()
        self._images: set[str] = set()

    def draws_on_canvas(self, first: object, second: object) -> bool:
        return type(first) is str is type(second) and first in self.canvases and second in _OF_CANVASES

    def of(self, args: tuple[Any, ...]) -> Kind:
        first, second = head_of(args)
        if first.startswith("."):
            return (first in self.canvases and _OF_CANVASES.get(second)) or _OF_WIDGETS.get(
                second, Kind.MIRRORED
            )
        if first == "after":
            return Kind.TIMER if len(words_of(args)) > 2 or second == "info" else Kind.EFFECT
        if first == "event":
            return Kind.EFFECT if second == "generate" else Kind.MIRRORED
        if first == "image":
            return Kind.MIRRORED if second in ("delete", "names") else Kind.DRAWING
        if first in self._images or (not first and args):  # an image may be given as its object
            return _OF_IMAGES.get(second, Kind.EFFECT)
        return _COMMANDS.get(first, Kind.UNKNOWN)

    def follow(self, args: tuple[Any, ...]) -> None:
        """A name may have been another kind of widget's."""
        first, second = head_of(args)
        if first == "canvas":
            self.canvases.add(second)
        elif first == "destroy":
            self.canvases.discard(second)
        elif (first, second) == ("image", "create") and len(words := words_of(args)) > 3:
            self._images.add(str(words[3]))
