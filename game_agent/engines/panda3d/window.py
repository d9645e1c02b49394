"""A Panda3D window during a stop."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from ..kit import FUNCTION_KEYS, EngineServices, HeldInput, keep_picture

_CLOSE_EVENT = "hitstop-close"
_FIRST = -100  # before any task of the game's meets the closed window


class _Button(NamedTuple):
    """Panda's own event does not outlive its list."""

    type: int
    name: str
    keycode: int


class Window:
    def __init__(self, core: Any, services: EngineServices) -> None:
        self._core, self._services = core, services
        self._held: HeldInput[_Button] = HeldInput()
        self._restore = ExitStack()
        self._window: Any = None  # while it is held
        self._listener = sys.modules["direct.showbase.DirectObject"].DirectObject()
        for name in FUNCTION_KEYS:
            self._listener.accept(name, services.key_pressed, [name])
        services.patcher.on_undo(self._listener.ignoreAll)
        self._true_pointer = core.GraphicsWindow.getPointer
        self._shown_pointer: Any = None  # to the game, for as long as the real one rests where a stop left it
        self._rests_at: tuple[float, float] | None = None
        for name in ("getPointer", "get_pointer"):
            services.wrap(core.GraphicsWindow, name, self._on_get_pointer)

    def _on_get_pointer(self, get_pointer: Callable[..., Any], window: Any, device: int) -> Any:
        pointer = get_pointer(window, device)
        if self._shown_pointer and device == 0:
            if self._window or (pointer.getX(), pointer.getY()) == self._rests_at:
                return self._shown_pointer
            self._shown_pointer = None
        return pointer

    def hold(self, base: Any) -> None:
        core, window, later = self._core, base.win, self._restore.callback
        if not isinstance(window, core.GraphicsWindow) or window.isClosed():
            return
        self._shown_pointer = window.getPointer(0)
        self._window, self._device = window, window.getInputDevice(0)
        for event in self._read_buttons():
            self._held.keep(event)
        if not window.getCloseRequestEvent():  # or Panda would close it under the stopped game
            window.setCloseRequestEvent(_CLOSE_EVENT)
            later(window.setCloseRequestEvent, "")
            self._listener.acceptOnce(_CLOSE_EVENT, self._close, [base])
        if "x11" in window.getWindowHandle().getOsHandle().getType().getName().lower():
            later(keep_picture(window.getWindowHandle().getIntHandle()))
        self._free_pointer(window)
        self.idle()

    def _close(self, base: Any) -> None:
        window = base.win
        window.requestProperties(self._core.WindowProperties(open=False))

        def announce(task: Any) -> Any:  # Panda does so only where the user has closed it
            if window.getProperties().getOpen():
                return task.cont
            base.messenger.send(window.getWindowEvent(), [window])
            return task.done

        base.taskMgr.add(announce, _CLOSE_EVENT, sort=_FIRST)

    def _free_pointer(self, window: Any) -> None:
        make, later = self._core.WindowProperties, self._restore.callback
        now, pointer = window.getProperties(), self._shown_pointer
        if pointer.getInWindow():
            later(self._device.setPointerInWindow, pointer.getX(), pointer.getY())
        if now.getCursorHidden() or now.getMouseMode() != make.M_absolute:
            later(self.idle)
            if pointer.getInWindow():  # such a game reads how far the pointer is from where it put it
                later(window.movePointer, 0, int(pointer.getX()), int(pointer.getY()))
            later(self.idle)
            later(
                window.requestProperties,
                make(cursor_hidden=now.getCursorHidden(), mouse_mode=now.getMouseMode()),
            )
            window.requestProperties(make(cursor_hidden=False, mouse_mode=make.M_absolute))

    def idle(self) -> None:
        if not self._window:
            return
        self._pump()
        kinds = self._core.ButtonEvent
        for event in self._read_buttons():
            name = event.name
            if name in self._services.keys:
                if event.type == kinds.T_down:
                    self._services.key_pressed(name)
            elif event.type in (kinds.T_down, kinds.T_resume_down, kinds.T_up):
                self._held.toggle(name, event.type != kinds.T_up, event)
            elif event.type in (kinds.T_raw_down, kinds.T_raw_up):
                self._held.toggle(("raw", name), event.type == kinds.T_raw_down, event)

    def _pump(self) -> None:
        """A frame in which nothing is drawn and no time passes."""
        engine, clock = self._window.getEngine(), self._core.ClockObject.getGlobalClock()
        with ExitStack() as restore:
            restore.callback(clock.setMode, clock.getMode())
            clock.setMode(clock.MSlave)
            for output in engine.getWindows():
                if output.isActive():
                    restore.callback(output.setActive, True)
                    output.setActive(False)
            engine.renderFrame()

    def _read_buttons(self) -> list[_Button]:
        events = self._device.getButtonEvents()
        return [_Button(each.type, each.button.getName(), each.keycode) for each in events.events]

    def release(self) -> None:
        if not self._window:
            return
        self.idle()
        self._restore.close()
        pointer = self._true_pointer(self._window, 0)
        self._rests_at = pointer.getX(), pointer.getY()
        kinds, device, self._window = self._core.ButtonEvent, self._device, None
        replay = {
            kinds.T_down: device.buttonDown,
            kinds.T_resume_down: device.buttonResumeDown,
            kinds.T_up: device.buttonUp,
            kinds.T_raw_down: device.rawButtonDown,
            kinds.T_raw_up: device.rawButtonUp,
        }
        for event in self._held.take():
            if event.type == kinds.T_keystroke:
                device.keystroke(event.keycode)
            elif event.type in replay:
                replay[event.type](self._core.ButtonRegistry.ptr().getButton(event.name))
