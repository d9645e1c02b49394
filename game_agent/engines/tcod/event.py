"""One of SDL's events, with its own copy of each text, since SDL frees those at its next pump."""

from functools import cache
from typing import Any

from ..kit import CffiLibrary

_MEMBERS = {  # of the union, by the start of a type's name
    "KEY_": "key",
    "TEXT_INPUT": "text",
    "TEXT_EDITING_": "common",
    "TEXT_EDITING": "edit",
    "MOUSE_MOTION": "motion",
    "MOUSE_BUTTON": "button",
    "MOUSE_WHEEL": "wheel",
    "WINDOW_": "window",
    "DISPLAY_": "display",
    "DROP_": "drop",
    "CLIPBOARD": "clipboard",
    "FINGER": "tfinger",
    "PEN_AXIS": "paxis",
    "PEN_BUTTON": "pbutton",
    "PEN_MOTION": "pmotion",
    "PEN_PROXIMITY": "pproximity",
    "PEN_": "ptouch",
    "PINCH": "pinch",
    "USER": "user",
}
_OF_DEVICES = "_ADDED", "_REMOVED", "_REMAPPED"


@cache
def _names(library: CffiLibrary) -> dict[int, str]:
    names = (it for it in vars(library.plain) if it.startswith("SDL_EVENT_"))
    return {getattr(library.plain, it): it[10:] for it in names if not it.endswith(("FIRST", "LAST"))}


@cache
def _layout(library: CffiLibrary, kind: int) -> tuple[str, str, list[tuple[str, str]]]:
    """The type's name, its member, and that one's fields with their C types."""
    name = "USER" if kind >= library.plain.SDL_EVENT_USER else _names(library).get(kind, "")
    other = "kdevice" if name.endswith(_OF_DEVICES) else "common"
    member = next((it for start, it in _MEMBERS.items() if name.startswith(start)), other)
    fields = dict(library.ffi.typeof("SDL_Event").fields)[member].type.fields
    return name, member, [(field, it.type.cname) for field, it in fields if it.type.cname != "void *"]


class Event:
    def __init__(self, library: CffiLibrary, kind: int) -> None:
        self._library, self._ffi = library, library.ffi
        self.name, self._member, self._fields = _layout(library, kind)
        self.whole = self._ffi.new("SDL_Event *", {"type": kind})
        self.part = getattr(self.whole, self._member)
        self._texts: list[Any] = []

    @classmethod
    def copy_of(cls, library: CffiLibrary, native: Any) -> "Event":
        event = cls(library, native.type)
        event.whole[0] = native[0]
        if any("*" in ctype for _, ctype in event._fields):
            event._fill(event.save())
        return event

    @classmethod
    def load(cls, library: CffiLibrary, data: list[Any]) -> "Event":
        event = cls(library, data[0])
        event._fill(data)
        return event

    def save(self) -> list[Any]:
        """Field by field, since the rest of the union is leftover memory."""
        return [self._plain(getattr(self.part, name), ctype) for name, ctype in self._fields]

    def _plain(self, value: Any, ctype: str) -> object:
        if ctype == "char * *":
            return [self._ffi.string(value[at]) for at in range(self.part.num_mime_types if value else 0)]
        return self._library.bytes_of(value)

    def _fill(self, data: list[Any]) -> None:
        for (name, ctype), value in zip(self._fields, data, strict=True):
            setattr(self.part, name, self._native(value) if "*" in ctype else value)

    def _native(self, value: Any) -> Any:
        if value is None:
            return self._ffi.NULL
        is_text = type(value) is bytes
        made = (
            self._ffi.new("char[]", value)
            if is_text
            else self._ffi.new("char *[]", [*map(self._native, value)])
        )
        self._texts.append(made)
        return made
