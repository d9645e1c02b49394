"""A Panda3D window during a stop."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ..kit import EngineServices, StoppedWindow, as_game, gate, keep_picture
from .blank_frame import blank_frame
from .keys import hide_own_keys
from .pointer import Pointer

CLOSED = "the closing of Panda3D's window in a stop"
_CLOSE_EVENT = "hitstop-close"
_MODIFIERS = ("control", "shift", "meta")
_OF_DESKTOP = "(?i)(render|flip|sync)_?frame|ready_?flip|make_?output|(open|remove).*windows?"
_FIRST = -100  # before any task of the game's meets the closed window


def tell_of_closing(base: Any, window: Any) -> None:
    as_game(base.messenger.send, window.getWindowEvent(), [window])


class _Button(NamedTuple):
    """Panda's own event does not outlive its list."""

    type: int
    name: str
    keycode: int


class Window(StoppedWindow[_Button]):
    def __init__(self, core: Any, services: EngineServices, show_base: Callable[[], Any]) -> None:
        super().__init__(services)
        self._core, self._show_base = core, show_base
        self._window: Any = None  # from a stop until the game has it back
        self._keeps_focus = False
        self._unheard: dict[str, bool] = {}  # whether each button is down, by events from before the stop
        self._modifiers: dict[str, bool] = {}  # whether each is down, by this stop's events
        self._listener = sys.modules["direct.showbase.DirectObject"].DirectObject()
        services.patcher.on_undo(self._listener.ignoreAll)
        self._true_properties = core.GraphicsWindow.getProperties
        self._pointer = Pointer(core, services)
        for name in ("getProperties", "get_properties"):
            services.wrap(core.GraphicsWindow, name, self._on_get_properties)
        services.keep_on_main_thread(core.GraphicsEngine, _OF_DESKTOP)
        services.keep_on_main_thread(core.GraphicsWindow, "move_?[pP]ointer")
        hide_own_keys(services)

    def _on_get_properties(self, get_properties: Callable[[Any], Any], window: Any) -> Any:
        properties = get_properties(window)
        if self._window and window == self._window:
            properties = self._core.WindowProperties(properties)
            properties.addProperties(self._pointer.wanted)
            if self._keeps_focus:
                properties.setForeground(True)
        return properties

    def is_open(self) -> bool:
        window = self._window if self.is_stopped else getattr(self._show_base(), "win", None)
        return isinstance(window, self._core.GraphicsWindow) and not window.isClosed()

    def keep_unread(self) -> None:
        core, base = self._core, self._show_base()
        self._keeps_focus = base.win.getProperties().getForeground()
        self._window, self._device = base.win, base.win.getInputDevice(0)
        self._watcher, self._unheard, self._modifiers = base.mouseWatcherNode, {}, {}
        for event in self._read_buttons():
            self.held.keep(event)
            self._unheard[event.name] = event.type not in (core.ButtonEvent.T_up, core.ButtonEvent.T_raw_up)

    def free(self) -> None:
        window, later = self._window, self.restore.callback
        later(self._pointer.show_place)
        if not window.getCloseRequestEvent():  # or Panda would close it under the stopped game
            window.setCloseRequestEvent(_CLOSE_EVENT)
            later(window.setCloseRequestEvent, "")
            self._listener.acceptOnce(_CLOSE_EVENT, self._close, [self._show_base()])
        if "x11" in window.getWindowHandle().getOsHandle().getType().getName().lower():
            later(keep_picture(window.getWindowHandle().getIntHandle()))
        self._pointer.free(window)

    def _close(self, base: Any) -> None:
        window = base.win
        window.requestProperties(self._core.WindowProperties(open=False))

        def announce(task: Any) -> Any:  # Panda does so only where the user has closed it
            if window.getProperties().getOpen():
                return task.cont
            gate.call_back(CLOSED, None, tell_of_closing, base, window)
            return task.done

        base.taskMgr.add(announce, _CLOSE_EVENT, sort=_FIRST)

    def pump(self) -> None:
        self._blank_frame()
        kinds, held = self._core.ButtonEvent, self.held_while_away
        for event in self._read_buttons():
            name = event.name
            if name in _MODIFIERS and event.type in (kinds.T_down, kinds.T_resume_down, kinds.T_up):
                self._modifiers[name] = event.type != kinds.T_up
            elif (name, event.type) == ("mouse1", kinds.T_up) and (place := self.pointer()):
                self.services.clicked(*place, any(self._modifiers.values()))
            if self.services.takes_key(name):
                if event.type == kinds.T_down:
                    self.services.key_pressed(name)
            elif event.type in (kinds.T_down, kinds.T_resume_down, kinds.T_up):
                held.toggle(name, event.type != kinds.T_up, event, was_down=self._was_down(name))
                if self._was_down(name):
                    self._toggle_raw(name, is_down=event.type != kinds.T_up)
            elif event.type in (kinds.T_raw_down, kinds.T_raw_up):
                held.toggle(
                    ("raw", name), event.type == kinds.T_raw_down, event, was_down=self._was_down(name)
                )

    def _toggle_raw(self, name: str, *, is_down: bool) -> None:
        """As the focus goes, Panda lets go of each key but sends no raw event, which is what Ursina reads."""
        kinds, keys = self._core.ButtonEvent, self._window.getKeyboardMap()
        for number in range(keys.getNumButtons() if keys else 0):
            if keys.getMappedButton(number).getName() == name:
                raw = keys.getRawButton(number).getName()
                event = _Button(kinds.T_raw_down if is_down else kinds.T_raw_up, raw, 0)
                self.held_while_away.toggle(("raw", raw), is_down, event, was_down=True)

    def pointer(self) -> tuple[float, float] | None:
        data = self._device.getPointer() if self.is_stopped else None
        return (data.getX(), data.getY()) if data and data.getInWindow() else None

    def _was_down(self, name: str) -> bool:
        """To the game. Panda reports the repeats of a held key as presses."""
        return self._unheard.get(name, bool(self._watcher and self._watcher.isButtonDown(name)))

    def _blank_frame(self) -> None:
        blank_frame(self._window.getEngine(), self._core.ClockObject.getGlobalClock())

    def _read_buttons(self) -> list[_Button]:
        events = self._device.getButtonEvents()
        return [_Button(each.type, each.button.getName(), each.keycode) for each in events.events]

    def settle(self) -> None:
        window = self._window
        if not window or self.is_stopped:
            return
        if window.isClosed():
            self._window = None
            return
        self.is_away = self._keeps_focus and not self._true_properties(window).getForeground()
        if not self.is_still_away():
            if self.held_while_away:  # a key that is still down has just been reported again
                self.pump()
            self._keeps_focus = False
        self._replay(self.take_held())
        if self.runs_freely():
            self._pointer.give_back(self._blank_frame)
            self._window = None

    def _replay(self, events: list[_Button]) -> None:
        kinds, device = self._core.ButtonEvent, self._device
        replay = {
            kinds.T_down: device.buttonDown,
            kinds.T_resume_down: device.buttonResumeDown,
            kinds.T_up: device.buttonUp,
            kinds.T_raw_down: device.rawButtonDown,
            kinds.T_raw_up: device.rawButtonUp,
        }
        for event in events:
            if event.type == kinds.T_keystroke:
                device.keystroke(event.keycode)
            elif event.type in replay:
                replay[event.type](self._core.ButtonRegistry.ptr().getButton(event.name))
