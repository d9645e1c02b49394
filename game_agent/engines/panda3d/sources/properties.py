"""A window's properties as plain data, and back."""

from typing import Any

Saved = dict[str, Any]
_PLAIN = (
    *("title", "undecorated", "fixed_size", "fullscreen", "foreground", "minimized", "open"),
    *("cursor_hidden", "z_order", "mouse_mode"),
)
_PAIRS = ("origin", "size")
_FILES = ("icon_filename", "cursor_filename")


def save_properties(properties: Any) -> Saved:
    return {
        name: convert(value)
        for names, convert in ((_PLAIN, lambda value: value), (_PAIRS, tuple), (_FILES, str))
        for name in names
        if (value := getattr(properties, name)) is not None
    }


def load_properties(core: Any, saved: Saved) -> Any:
    properties = core.WindowProperties()
    for name in (*_PLAIN, *_PAIRS, *_FILES):
        if name in saved:
            setattr(properties, name, saved[name])
    return properties
