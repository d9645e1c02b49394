"""Pyxel's window during a stop: SDL's events are taken away, and their net changes put back afterwards.

Pyxel's loop pauses while the window is minimized. It then runs no Python and keeps the GIL, which would shut
the debugger out. So that loop hears nothing of the window, and we make the same pause for it.
"""

from struct import Struct

from ..kit import FUNCTION_KEYS, EngineServices, Sdl2, StoppedWindow, keep_picture
from .speaker import Speaker

_QUIT, _WINDOW, _KEY_DOWN, _KEY_UP, _MOUSE_DOWN, _MOUSE_UP = 0x100, 0x200, 0x300, 0x301, 0x401, 0x402
_PAD_AXIS, _PAD_DOWN, _PAD_UP, _PAD_ADDED, _PAD_REMOVED = range(0x650, 0x655)
_DROP_FILE = 0x1000
_SHOWING_OR_HIDING = 1, 2, 7, 8, 9  # kinds of a window's event
_SHOWN, _FOCUS_GAINED, _FOCUS_LOST = 1, 12, 13
_F1, _LEFT_BUTTON = 0x4000003A, 1
_MODIFIERS = 0x0CC3  # Shift, Ctrl and the command key
_HEAD = Struct("I4xiB")  # the type, the window or pad, and the kind of event, the button or the axis
_KEY = Struct("13xB2xiiH")  # whether it repeats, the scancode, the key and the modifiers
_CLICK = Struct("16xB3xii")  # the button and its place
_MINIMIZED = "Pyxel runs no frame while its window is minimized, so a step ends only once that is restored"


class Window(StoppedWindow[bytes]):
    def __init__(self, sdl: Sdl2, services: EngineServices) -> None:
        super().__init__(services)
        self._sdl = sdl
        self._modifiers = 0
        self._makes_pauses = False
        self._speaker = Speaker(sdl)

    def take_over_pauses(self) -> None:
        if not self._makes_pauses and self._sdl.window_size():
            self._makes_pauses = True
            self._sdl.queue_events_of(_WINDOW, False)
            self._sdl.put_back([_HEAD.pack(_WINDOW, 0, _SHOWN)])  # it may have paused already

    def follow_pause(self) -> bool:
        """Once for each of Pyxel's polls. True if the game is not to be called."""
        if not (self._makes_pauses and self._sdl.is_hidden()):
            self._speaker.resume()
            return False
        self._speaker.pause()
        if self.services.is_stepping():
            self.services.explain(_MINIMIZED)
        return True

    def let_retry_pass(self, is_on_its_way: bool) -> None:
        """Pyxel acts on some keys by itself, as when Esc quits."""
        for kind in (_KEY_DOWN, _PAD_DOWN):
            self._sdl.queue_events_of(kind, not is_on_its_way)

    def is_open(self) -> bool:
        return bool(self._sdl.window_size())

    def keep_unread(self) -> None:
        if self._makes_pauses:
            self._sdl.queue_events_of(_WINDOW, True)
            self.restore.callback(self._sdl.queue_events_of, _WINDOW, False)
        self.restore.callback(lambda: self._sdl.put_back(self.held.take()))  # before that, which sifts them
        for event in self._sdl.take_events():
            self.held.keep(event)

    def free(self) -> None:
        self._modifiers = 0
        self._sdl.show_pointer()  # Pyxel hides it again in each frame
        if handle := self._sdl.x11_window():
            self.restore.callback(keep_picture(handle))

    def pump(self) -> None:
        for event in self._sdl.take_events():
            self._hold_back(event)

    def pointer(self) -> tuple[float, float] | None:
        return self._sdl.pointer()

    def settle(self) -> None:
        self.is_away &= not self._sdl.has_focus()
        if events := self.take_held():
            self._sdl.put_back([each for each in events if self._is_still_true(each)])

    def _is_still_true(self, event: bytes) -> bool:
        """Pyxel may have heard of that key again since."""
        kind = _HEAD.unpack_from(event)[0]
        if kind not in (_KEY_DOWN, _KEY_UP):
            return True
        return self._sdl.is_down(_KEY.unpack_from(event)[1]) is (kind == _KEY_DOWN)

    def _hold_back(self, event: bytes) -> None:
        kind, owner, which = _HEAD.unpack_from(event)
        if kind in (_KEY_DOWN, _KEY_UP):
            self._on_key(event, kind == _KEY_DOWN)
        elif kind in (_MOUSE_DOWN, _MOUSE_UP):
            button, x, y = _CLICK.unpack_from(event)
            self.held_while_away.toggle((_MOUSE_DOWN, button), kind == _MOUSE_DOWN, event)
            if (kind, button) == (_MOUSE_UP, _LEFT_BUTTON):
                self.services.clicked(x, y, bool(self._modifiers & _MODIFIERS))
        elif kind in (_PAD_DOWN, _PAD_UP):
            self.held.toggle((_PAD_DOWN, owner, which), kind == _PAD_DOWN, event)
        elif kind == _WINDOW and which in _SHOWING_OR_HIDING:
            self.held.keep_last(_WINDOW, event)
        elif kind == _WINDOW and which in (_FOCUS_GAINED, _FOCUS_LOST):
            self.is_away = which == _FOCUS_LOST
        elif kind == _PAD_AXIS:
            self.held.keep_last((kind, owner, which), event)
        elif kind in (_QUIT, _PAD_ADDED, _PAD_REMOVED, _DROP_FILE):
            self.held.keep(event)

    def _on_key(self, event: bytes, is_down: bool) -> None:
        is_repeat, scancode, key, self._modifiers = _KEY.unpack_from(event)
        name = FUNCTION_KEYS[key - _F1] if 0 <= key - _F1 < len(FUNCTION_KEYS) else ""
        if name and self.services.takes_key(name):
            if is_down:
                self.services.key_pressed(name)
        elif not is_repeat:
            self.held_while_away.toggle((_KEY_DOWN, scancode), is_down, event)
