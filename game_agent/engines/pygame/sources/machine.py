"""What pygame tells of the machine: its screens, fonts, clipboard and power."""

from functools import cache
from typing import Any

from ...kit import Nature, Source, as_game, as_last, gate
from .tables import Call, arguments, declare_commands, declare_getters

_INFO = (
    *("hw", "wm", "video_mem", "bitsize", "bytesize", "masks", "shifts", "losses", "pixel_format"),
    *("blit_hw", "blit_hw_CC", "blit_hw_A", "blit_sw", "blit_sw_CC", "blit_sw_A", "current_w", "current_h"),
)
_UNRECORDED = (
    ("pygame.camera", "init", "a camera"),
    ("pygame.midi", "init", "MIDI"),
    ("pygame._sdl2.audio", "AudioDevice.pause", "an audio device of its own"),  # it starts paused
    ("pygame._sdl2.mixer", "set_post_mix", "a callback of the mixer's"),
)


def declare_display(display: Any) -> None:
    gate.declare(display, "init", Source("pygame.display.init", load=lambda _, call: call()))
    declare_getters(
        display,
        "display",
        *("get_active", "get_window_size", "get_window_position", "get_num_displays"),
        *("get_desktop_sizes", "get_desktop_refresh_rates", "get_current_refresh_rate"),
        *("is_fullscreen", "is_vsync", "_get_renderer_info"),
    )
    declare_getters(display, "display", "get_driver", look=as_last)
    declare_getters(display, "display", "list_modes", "mode_ok", "gl_get_attribute", about=arguments)
    declare_getters(display, "display", "Info", save=_save_info, load=lambda info, _: _info_class(*info)())
    declare_getters(display, "display", "get_wm_info", save=_save_handles, load=lambda found, _: dict(found))
    results = {"iconify": True, "set_gamma": True, "set_gamma_ramp": True, "message_box": 0}
    declare_commands(display, "display", results | {"set_window_position": None})


def order_quits(*modules: Any) -> None:
    """Or a replay would close what a thread has yet to use. It is no door: it may run the game's code."""
    take_turn = gate.through(Source("pygame.quit", Nature.ORDER, when=lambda: gate.has_threads), lambda: None)

    def quit(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        as_game(take_turn)
        return plain(*args, **kwargs)

    for module in modules:
        gate.patcher.wrap(module, "quit", quit)


def declare_machine() -> None:
    after_import = gate.patcher.after_import
    after_import("pygame.sysfont", _declare_fonts)
    after_import("pygame.scrap", _declare_clipboard)
    after_import("pygame.system", _declare_system)
    touch = ("get_num_devices", "get_device", "get_num_fingers", "get_finger")
    after_import("pygame._sdl2.touch", lambda it: declare_getters(it, "touch", *touch, about=arguments))
    after_import(
        "pygame._sdl2.audio",
        lambda it: declare_getters(it, "audio", "get_audio_device_names", about=arguments),
    )
    for module, name, what in _UNRECORDED:
        _give_up_at(module, name, what)


def _save_info(info: Any) -> object:
    return repr(info), tuple((name, getattr(info, name)) for name in _INFO if hasattr(info, name))


@cache
def _info_class(text: str, fields: tuple[tuple[str, object], ...]) -> type:
    """pygame's own cannot be made from Python."""
    namespace = {"__slots__": (), "__module__": "pygame.display", "__repr__": lambda _: text}
    return type("VidInfo", (), dict(fields) | namespace)


def _save_handles(handles: dict[str, object]) -> object:
    return {name: value if type(value) is int else None for name, value in handles.items()}


def _declare_fonts(sysfont: Any) -> None:
    """These search folders, or run a program, once."""
    for system in ("unix", "darwin", "win32"):
        source = Source("pygame.sysfont", key=lambda *_, **__: (), spare=lambda *_, **__: {})
        gate.declare(sysfont, f"initsysfonts_{system}", source)


def _declare_clipboard(scrap: Any) -> None:
    declare_commands(scrap, "scrap", dict.fromkeys(("init", "set_mode", "put", "put_text")))
    declare_commands(scrap, "scrap", {"get_init": True, "lost": False, "has_text": False, "get_types": ()})
    declare_commands(scrap, "scrap", {"contains": False}, about=arguments)
    declare_commands(scrap, "scrap", {"get": None, "get_text": ""}, about=arguments, holds="the clipboard")


def _declare_system(system: Any) -> None:
    declare_getters(system, "system", "get_cpu_instruction_sets", "get_total_ram", "get_pref_locales")
    declare_getters(
        system, "system", "get_pref_path", key=arguments, spare=lambda *_, **__: ""
    )  # it makes one
    declare_getters(
        system,
        "system",
        "get_power_state",
        save=lambda state: state and vars(state),
        load=lambda fields, _: fields and system.PowerState(**fields),
    )


def _give_up_at(module: str, name: str, what: str) -> None:
    def start(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        if gate.tape:
            gate.tape.give_up(f"the game uses {what}, which is not recorded")
        return plain(*args, **kwargs)

    kind, _, name = name.rpartition(".")
    gate.patcher.after_import(module, lambda it: gate.patcher.wrap(getattr(it, kind, it), name, start))
