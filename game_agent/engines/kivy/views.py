"""Kivy keeps the values of properties in native storage, and hands out proxies in place of widgets."""

from typing import Any

from ..kit import Pixels, View, fields_named


def _properties(kind: Any, dispatcher: Any) -> dict[str, object]:
    """The game's own come first. Its aliases have getters, which run only when the user asks."""
    found: dict[str, object] = {}
    linked = kind.properties(dispatcher)
    for owner in type(dispatcher).__mro__:
        is_kivys = str(owner.__module__).startswith("kivy.")
        for name, item in list(vars(owner).items()):
            if linked.get(name, linked) is item and (is_kivys or type(item).__name__ != "AliasProperty"):
                if not (is_kivys and name.startswith("_")):
                    found[name] = item.get(dispatcher)
    return found


def _dispatcher_behind(proxy: Any) -> tuple[Any, Any]:
    """Raises ReferenceError."""
    target = type(proxy).__ref__(proxy)
    return next((it for it in type(target).__mro__ if it.__name__ == "EventDispatcher"), None), target


def _through_proxy(kind: Any, proxy: Any) -> dict[str, object]:
    base, target = _dispatcher_behind(proxy)
    return (_properties(base, target) if base else {}) | dict(vars(target))


def _summary(kind: Any, widget: Any) -> str:
    x, y, width, height = (getattr(kind, name).get(widget) for name in ("x", "y", "width", "height"))
    return f"<{type(widget).__name__} at ({x:g}, {y:g}), {width:g} x {height:g}>"


def _summary_through_proxy(kind: Any, proxy: Any) -> str:
    target = _dispatcher_behind(proxy)[1]
    return _summary(type(target), target)


def _texture_pixels(kind: Any, texture: Any, width: int, height: int) -> Pixels | None:
    from .textures import pixels_of

    return pixels_of(texture, width, height)


VIEWS = {
    "kivy.EventDispatcher": View(_properties, are_attributes=True),
    "kivy.Widget": View(_properties, summary=_summary, are_attributes=True),
    "kivy.WeakProxy": View(_through_proxy, summary=_summary_through_proxy, are_attributes=True),
    "kivy.Color": View(fields_named("rgba")),
    "kivy.Rectangle": View(fields_named("pos", "size", "source", "texture")),
    "kivy.Line": View(fields_named("points", "width", "close")),
    "kivy.Texture": View(fields_named("size", "colorfmt", "uvpos", "uvsize"), _texture_pixels),
}
