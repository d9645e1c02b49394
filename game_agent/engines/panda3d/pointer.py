"""The pointer is the user's from a stop until the game runs freely again. The game sees it as it left it."""

from collections.abc import Callable
from typing import Any

from ..kit import EngineServices

_Call = Callable[..., Any]


class Pointer:
    def __init__(self, core: Any, services: EngineServices) -> None:
        self._make, kind = core.WindowProperties, core.GraphicsWindow
        self.wanted = self._make()  # the game's cursor and mouse mode, while the pointer is free
        self._get_pointer, self._move_pointer = kind.getPointer, kind.movePointer
        self._get_properties, self._request = kind.getProperties, kind.requestProperties
        self._window: Any = None  # while it is free
        self._shown: Any = None  # to the game, until the real one leaves the place where it was given back
        self._rests_at: tuple[float, float] | None = None
        self._must_move = False
        for names, around in (
            (("getPointer", "get_pointer"), self._on_get),
            (("movePointer", "move_pointer"), self._on_move),
            (("requestProperties", "request_properties"), self._on_request),
        ):
            for name in names:
                services.wrap(kind, name, around)

    def _on_get(self, get_pointer: _Call, window: Any, device: int) -> Any:
        pointer = get_pointer(window, device)
        if self._shown and device == 0:
            if self._window or (pointer.getX(), pointer.getY()) == self._rests_at:
                return self._shown
            self._shown = None
        return pointer

    def _on_move(self, move_pointer: _Call, window: Any, device: int, x: int, y: int) -> Any:
        if not self._window or window != self._window or device != 0:
            return move_pointer(window, device, x, y)
        window.getInputDevice(0).setPointerInWindow(x, y)
        self._shown, self._must_move = window.getInputDevice(0).getPointer(), True
        return True

    def _on_request(self, request: _Call, window: Any, /, *args: Any, **kwargs: Any) -> None:
        if self._window and window == self._window and len(args) == 1:
            args = (others := self._make(args[0]),)
            if others.hasCursorHidden():
                self.wanted.setCursorHidden(others.getCursorHidden())
                others.clearCursorHidden()
            if others.hasMouseMode():
                self.wanted.setMouseMode(others.getMouseMode())
                others.clearMouseMode()
        request(window, *args, **kwargs)

    def free(self, window: Any) -> None:
        if self._window and window == self._window:
            return
        now, make = self._get_properties(window), self._make
        self._shown, self._window = self._on_get(self._get_pointer, window, 0), window
        # A game that has taken the pointer reads how far it is from where the game put it.
        self._must_move = now.getCursorHidden() or now.getMouseMode() != make.M_absolute
        if self._must_move:
            self.wanted = make(cursor_hidden=now.getCursorHidden(), mouse_mode=now.getMouseMode())
            self._request(window, make(cursor_hidden=False, mouse_mode=make.M_absolute))

    def show_place(self) -> None:
        """To the mouse watcher, which does not ask the window."""
        if self._window and self._shown.getInWindow():
            self._window.getInputDevice(0).setPointerInWindow(self._shown.getX(), self._shown.getY())

    def give_back(self, pump: Callable[[], None]) -> None:
        window, shown = self._window, self._shown
        if self.wanted.isAnySpecified():
            self._request(window, self.wanted)
            pump()
        if self._must_move and shown.getInWindow() and self._get_properties(window).getForeground():
            self._move_pointer(window, 0, int(shown.getX()), int(shown.getY()))
            pump()
        self.show_place()
        pointer = self._get_pointer(window, 0)
        self._window, self.wanted, self._rests_at = None, self._make(), (pointer.getX(), pointer.getY())
