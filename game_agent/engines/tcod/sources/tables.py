"""tcod's other readings and effects. `tcod.lib` has all of SDL, so any that is unknown ends a recording."""

import re
import sys
from functools import partial
from typing import Any

from ...kit import CffiLibrary, Source, gate, give_up
from ..events import OWN_READERS
from ..frames import Call
from ..window import open_windows
from . import watches


def _names(prefix: str, names: str) -> list[str]:
    return [prefix + name for name in names.split()]


LAYOUT = [  # these follow from the window's size
    *_names("SDL_Get", "WindowSize WindowSizeInPixels CurrentRenderOutputSize RenderOutputSize"),
    *_names("SDL_RenderCoordinates", "FromWindow ToWindow"),
    "TCOD_context_recommended_console_size",
]
TILE_AT = Source("tcod.pixel_to_tile", about=lambda *pixel: list(pixel))
_GETTERS = [
    *_names("SDL_GetWindow", "Flags ID Title Position Opacity MinimumSize MaximumSize BordersSize"),
    *_names("SDL_GetWindow", "MouseGrab KeyboardGrab RelativeMouseMode DisplayScale PixelDensity"),
    *_names(
        "SDL_Get", "TicksNS GlobalMouseState RelativeMouseState PowerInfo KeyFromScancode ScancodeFromKey"
    ),
    *_names("SDL_", "GetKeyName CursorVisible ScreenSaverEnabled HasClipboardText TextInputActive"),
    *_names("TCOD_sys_get_", "fps last_frame_length current_resolution num_cores"),
    *_names("TCOD_console_", "is_fullscreen is_window_closed is_active has_mouse_focus is_key_pressed"),
    "TCOD_mouse_is_cursor_visible",
]
_CLIPBOARD = ["SDL_GetClipboardText", "TCOD_sys_clipboard_get"]
_FOUND_WINDOWS = _names("SDL_Get", "MouseFocus KeyboardFocus GrabbedWindow WindowFromID")
LASTING_EFFECTS = [
    *_names("SDL_SetWindow", "Size Position Title Icon Fullscreen Resizable Bordered Opacity MouseRect"),
    *_names("SDL_SetWindow", "MinimumSize MaximumSize MouseGrab KeyboardGrab RelativeMouseMode"),
    *_names("SDL_", "ShowWindow HideWindow MaximizeWindow RestoreWindow ShowCursor HideCursor SetCursor"),
    *_names("SDL_", "StartTextInput StartTextInputWithProperties StopTextInput SetTextInputArea"),
    *_names("SDL_", "EnableScreenSaver DisableScreenSaver SetRenderVSync"),
    *_names("TCOD_", "console_set_fullscreen console_set_window_title mouse_show_cursor"),
]
_EFFECTS = [
    *_names("SDL_", "MinimizeWindow RaiseWindow FlashWindow WarpMouseInWindow WarpMouseGlobal CaptureMouse"),
    *_names("SDL_", "SetClipboardText OpenURL Delay PushEvent ShowSimpleMessageBox"),
    *_names("TCOD_", "sys_clipboard_set sys_sleep_milli mouse_move"),
]
_SCREENSHOTS = ["TCOD_context_save_screenshot", "TCOD_sys_save_screenshot"]
_CURSORS = _names("SDL_", "CreateCursor CreateColorCursor CreateSystemCursor GetDefaultCursor")
_LOADS = {
    0: "TCOD_tileset_load TCOD_load_bdf TCOD_load_truetype_font_ TCOD_tileset_load_truetype_ TCOD_load_xp "
    "TCOD_image_load TCOD_console_from_file TCOD_console_from_xp TCOD_console_list_from_xp "
    "TCOD_console_set_custom_font TCOD_namegen_parse",
    1: "TCOD_console_load_xp TCOD_console_load_asc TCOD_console_load_apf TCOD_parser_run",
}
_SAVES = {
    1: "TCOD_image_save TCOD_console_save_xp TCOD_console_save_asc TCOD_console_save_apf "
    "TCOD_console_list_save_xp",
    2: "TCOD_save_xp",
}
_OF_LIBTCODPY = [
    *(name for name in OWN_READERS.split() if name.startswith("TCOD")),
    *_names("TCOD_", "mouse_get_status console_credits_render sys_register_SDL_renderer"),
]
_UNRECORDED_OF_TCOD = re.compile(
    r"TCOD_(sys_\w*(file|directory|event|keypress|bitmap|magic|load_)|zip_\w*file|lex_set_data_file|load_library"
    r"|random_new$|console_\w*keypress|mouse_get|context_screen_capture|renderer_init_xterm|text_|thread_)"
)
_HARMLESS_OF_SDL = re.compile(
    r"SDL_(?!\w*(GPU|Read|Load|Save|Process|Thread|Dialog|Audio|Camera|Joystick|Gamepad|Tray|Mouse))"
    r"(\w*(Render|Texture|Surface|Propert|Rect|Pixel|Blend|Palette|Hint|Log|Error|RGB)\w*"
    r"|Init|InitSubSystem|Quit|QuitSubSystem|WasInit|GetVersion|CreateWindow|DestroyWindow|DestroyCursor|[a-z]\w*"
    r"|GetKeyboardState|GetModState|GetTicks|RegisterEvents|(Poll|Wait|Pump)Event\w*)$"
)
_LOGGERS = {"tcod.sdl._internal": "_sdl_log_output_function", "tcod.cffi": "_libtcod_log_watcher"}
_UNSEEN = {b"SDL_VIDEO_DRIVER": b"dummy", b"SDL_AUDIO_DRIVER": b"dummy", b"SDL_RENDER_DRIVER": b"software"}


def declare(library: CffiLibrary) -> None:
    library.declare_getters([*_GETTERS, *LAYOUT])
    library.wrap(gate.patcher, "TCOD_context_screen_pixel_to_tile_d TCOD_sys_pixel_to_tile", _find_tile)
    library.declare_getters(_CLIPBOARD, holds="the clipboard")
    library.declare_effects([*_EFFECTS, *LASTING_EFFECTS], True)
    library.declare_effects(_SCREENSHOTS, 0)
    for name in _FOUND_WINDOWS:
        source = Source(f"tcod.{name}", save=lambda window, *_: bool(window), load=partial(_window, library))
        gate.declare(library.functions, name, source)
    for position, names in _LOADS.items():
        library.declare_loaders(names, position)
    for position, names in _SAVES.items():
        library.declare_savers(names, position)
    library.refuse(
        _OF_LIBTCODPY, "libtcodpy reads input or time in native code ({}); `tcod.event` is recorded"
    )
    known = {*_GETTERS, *LAYOUT, *_CLIPBOARD, *_EFFECTS, *LASTING_EFFECTS, *_FOUND_WINDOWS, *_CURSORS}
    known |= {*_OF_LIBTCODPY, *watches.FUNCTIONS, "SDL_GetMouseState"}
    functions = [name for name, it in vars(library.plain).items() if callable(it) and name not in known]
    library.refuse(
        filter(_is_unrecorded, functions), "the game uses {} through tcod, which cannot be recorded"
    )
    _leave_out_logs(library.ffi)
    if gate.is_replay:
        _go_unseen(library)


def _find_tile(convert: Call, /, *args: Any) -> Any:
    """It converts in place, and the pixel has to be known first."""
    x, y = args[-2:]
    result, x[0], y[0] = gate.read(TILE_AT, lambda *pixel: [convert(*args), x[0], y[0]], x[0], y[0])
    return result


def _leave_out_logs(ffi: Any) -> None:
    """Native code hands these to `logging`, which reads the clock. Another driver logs other things."""
    for module, name in _LOGGERS.items():
        if log := getattr(sys.modules.get(module), name, None):
            ffi.def_extern(name=name)(
                (lambda *args: None) if gate.is_replay else partial(gate.unrecorded, log)
            )


def _is_unrecorded(name: str) -> bool:
    return (
        not _HARMLESS_OF_SDL.match(name) if name.startswith("SDL_") else bool(_UNRECORDED_OF_TCOD.match(name))
    )


def _window(library: CffiLibrary, was_found: bool, call: Call, /, *args: object) -> Any:
    windows = open_windows(library) if was_found else []
    if len(windows) > 1:
        give_up("a replay cannot tell which of tcod's windows the game was given")
    return windows[0] if windows else library.ffi.cast("SDL_Window *", 0)


def _go_unseen(library: CffiLibrary) -> None:
    def choose_drivers(quit_sdl: Call = bool) -> None:
        quit_sdl()  # which forgets them
        for hint, driver in _UNSEEN.items():
            library.plain.SDL_SetHintWithPriority(hint, driver, library.plain.SDL_HINT_OVERRIDE)

    choose_drivers()
    library.wrap(gate.patcher, "SDL_Quit", choose_drivers)
    for name in _CURSORS:  # that driver has none
        gate.patcher.stand_in(library.functions, name, lambda *args: library.ffi.cast("SDL_Cursor *", 1))
    gate.patcher.stand_in(library.functions, "SDL_DestroyCursor", lambda cursor: None)
