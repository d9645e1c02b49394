"""Screens and their modes. In a replay each is a copy of a real one, with the recorded measures."""

from copy import copy
from functools import partial
from typing import Any

from ...kit import Nature, Source, gate, nothing
from .doors import Call, definers

_OF_SCREEN = ("x", "y", "width", "height", "name", "_is_primary")
_OF_MODE = ("width", "height", "depth", "rate")
_OF_CONFIG = ("red_size", "green_size", "blue_size", "samples", "alpha_size", "stencil_size", "depth_size")


def declare(module: Any) -> None:
    def fact(base: type, name: str, key: Call, save: Call | None = None, load: Call | None = None) -> None:
        for kind in list(definers(base, name)):
            gate.declare(kind, name, Source(f"pyglet.display.{name}", key=key, save=save, load=load))

    base, real_screens = module.base, module.Display.get_screens

    def load_screen(data: dict[str, Any], call: Call, display: Any) -> Any:
        screen = copy(real_screens(display)[0])
        vars(screen).update(data)
        return screen

    def load_mode(data: dict[str, Any], call: Call, screen: Any) -> Any:
        mode = base.ScreenMode(screen)
        vars(mode).update(data)
        return mode

    for name in ("set_mode", "restore_mode"):
        source = Source(
            f"pyglet.display.{name}", Nature.EFFECT, save=_save_size, load=_load_size, spare=nothing
        )
        for kind in list(definers(base.Screen, name)):
            if gate.is_replay:
                gate.patcher.stand_in(kind, name, lambda *args, **kwargs: None)
            gate.declare(kind, name, source)
    for owner, key, one, several, names, load in (
        (base.Display, nothing, "get_default_screen", "get_screens", _OF_SCREEN, load_screen),
        (base.Screen, _place, "get_mode", "get_modes", _OF_MODE, load_mode),
    ):
        save = partial(_save, names)
        fact(owner, one, key, partial(_unless_none, save), partial(_unless_none, load))
        fact(owner, several, key, partial(_each, save), partial(_each, load))
    for name in ("get_dpi", "get_scale", "get_display_id", "get_monitor_name"):
        fact(base.Screen, name, _place)
    fact(base.Screen, "get_matching_configs", _wishes, _save_best_config, _load_configs)


def _place(screen: Any) -> tuple[int, int]:
    return screen.x, screen.y


def _save(names: tuple[str, ...], thing: object, owner: object) -> dict[str, Any]:
    return {name: value for name, value in vars(thing).items() if name in names}


def _unless_none(convert: Call, value: object, *rest: object) -> object:
    return None if value is None else convert(value, *rest)


def _each(convert: Call, values: Any, *rest: object) -> object:
    return None if values is None else [convert(value, *rest) for value in values]


def _wishes(screen: object, template: Any) -> str:
    return str(template and [value for _, value in template.get_gl_attributes()])


def _save_best_config(configs: list[Any], screen: object, template: object) -> list[int] | None:
    return [getattr(configs[0], name) or 0 for name in _OF_CONFIG] if configs else None


def _load_configs(best: list[int] | None, call: Call, screen: object, template: object) -> list[Any]:
    """Each platform has its own favourite, and a picture depends on the number of bits in a colour."""
    if best is None:
        return []

    def differences(config: object) -> list[bool]:
        return [(getattr(config, name) or 0) != size for name, size in zip(_OF_CONFIG, best, strict=True)]

    return sorted(call(screen, template), key=differences)


def _save_size(result: None, screen: Any, /, *args: object, **kwargs: object) -> list[int]:
    return [screen.width, screen.height]


def _load_size(size: list[int], call: Call, screen: Any, /, *args: object, **kwargs: object) -> None:
    screen.width, screen.height = size
