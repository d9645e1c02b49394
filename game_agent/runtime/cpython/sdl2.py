"""SDL 2's window, queue and sound, for an engine that links to it and gives Python none of them."""

import ctypes
from ctypes import byref, c_int, c_ulong, c_void_p
from struct import Struct

_EVENT_BYTES, _ADD, _PEEK, _GET, _LAST_EVENT = 56, 0, 1, 2, 0xFFFF
_KEY_DOWN, _KEY_UP, _MOST_KEYS = 0x300, 0x301, 128
_KEY = Struct("I9x?6xi32x")  # the type, whether it repeats, and the key
_INFO_BYTES, _SYSTEM_AT, _X11 = 128, 4, 2
_PROFILE, _EMBEDDED = 21, 4
_HIDDEN_OR_MINIMIZED = 0x48
_DEVICES, _PLAYING = range(1, 17), 1


class Sdl2:
    def __init__(self, library: str) -> None:
        """`library` may be one that links to SDL. Raises AttributeError if it has SDL built in and hidden."""
        self.library = library
        self._sdl = sdl = ctypes.CDLL(library)
        sdl.SDL_GL_GetCurrentWindow.restype = sdl.SDL_GetKeyboardFocus.restype = c_void_p
        sdl.SDL_GetMouseFocus.restype = c_void_p
        sdl.SDL_GetKeyboardState.restype = ctypes.POINTER(ctypes.c_uint8)

    # The window is the one that this thread draws in with OpenGL.

    def window_size(self) -> tuple[int, int] | None:
        if not (window := self._sdl.SDL_GL_GetCurrentWindow()):
            return None
        width, height = c_int(), c_int()
        self._sdl.SDL_GetWindowSize(c_void_p(window), byref(width), byref(height))
        return width.value, height.value

    def x11_window(self) -> int:
        """0 on another desktop."""
        info = ctypes.create_string_buffer(_INFO_BYTES)
        self._sdl.SDL_GetVersion(info)
        window = self._sdl.SDL_GL_GetCurrentWindow()
        if not (window and self._sdl.SDL_GetWindowWMInfo(c_void_p(window), info)):
            return 0
        is_x11 = c_int.from_buffer(info, _SYSTEM_AT).value == _X11
        return c_ulong.from_buffer(info, 2 * _SYSTEM_AT + ctypes.sizeof(c_void_p)).value if is_x11 else 0

    def is_hidden(self) -> bool:
        window = self._sdl.SDL_GL_GetCurrentWindow()
        return bool(window and self._sdl.SDL_GetWindowFlags(c_void_p(window)) & _HIDDEN_OR_MINIMIZED)

    def has_opengl_es(self) -> bool:
        profile = c_int()
        self._sdl.SDL_GL_GetAttribute(_PROFILE, byref(profile))
        return bool(profile.value & _EMBEDDED)

    def has_focus(self) -> bool:
        return bool(self._sdl.SDL_GetKeyboardFocus())

    def show_pointer(self) -> None:
        self._sdl.SDL_ShowCursor(1)

    def pointer(self) -> tuple[int, int] | None:
        x, y = c_int(), c_int()
        self._sdl.SDL_GetMouseState(byref(x), byref(y))
        return (x.value, y.value) if self._sdl.SDL_GetMouseFocus() else None

    def is_down(self, scancode: int) -> bool:
        count = c_int()
        keys = self._sdl.SDL_GetKeyboardState(byref(count))
        return 0 <= scancode < count.value and bool(keys[scancode])

    # An event is the bytes of an `SDL_Event`.

    def take_events(self) -> list[bytes]:
        self._sdl.SDL_PumpEvents()
        return self._empty_queue()

    def take_keys(self, keys: set[int]) -> list[tuple[int, bool]]:
        """The events of these leave the queue. Each comes with whether it is a new press."""
        waiting = ctypes.create_string_buffer(_EVENT_BYTES * _MOST_KEYS)
        count = max(self._sdl.SDL_PeepEvents(waiting, _MOST_KEYS, _PEEK, _KEY_DOWN, _KEY_UP), 0)
        if keys.isdisjoint(key for *_, key in _KEY.iter_unpack(waiting.raw[: count * _EVENT_BYTES])):
            return []
        taken, others = [], []
        for event in self._empty_queue():
            kind, is_repeat, key = _KEY.unpack(event)
            if kind in (_KEY_DOWN, _KEY_UP) and key in keys:
                taken.append((key, kind == _KEY_DOWN and not is_repeat))
            else:
                others.append(event)
        self.put_back(others)
        return taken

    def _empty_queue(self) -> list[bytes]:
        events, event = [], ctypes.create_string_buffer(_EVENT_BYTES)
        while self._sdl.SDL_PeepEvents(event, 1, _GET, 0, _LAST_EVENT) > 0:
            events.append(event.raw)
        return events

    def queue_events_of(self, kind: int, are_wanted: bool) -> None:
        """What the desktop has sent until now is dealt with as before. Unwanted ones leave the queue."""
        self._sdl.SDL_PumpEvents()
        self._sdl.SDL_EventState(kind, are_wanted)

    def put_back(self, events: list[bytes]) -> None:
        whole = b"".join(each.ljust(_EVENT_BYTES, b"\0") for each in events)
        self._sdl.SDL_PeepEvents(whole, len(events), _ADD, 0, 0)

    # Sound, on any thread.

    def playing_devices(self) -> list[int]:
        return [each for each in _DEVICES if self._sdl.SDL_GetAudioDeviceStatus(each) == _PLAYING]

    def pause_devices(self, devices: list[int], is_paused: bool) -> None:
        for device in devices:
            self._sdl.SDL_PauseAudioDevice(device, is_paused)

    def close_devices(self, devices: list[int]) -> None:
        for device in devices:
            self._sdl.SDL_CloseAudioDevice(device)
