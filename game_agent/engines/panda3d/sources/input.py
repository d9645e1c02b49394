"""Keys and pointer, at the head of the data graph. Watchers, GUI and trackball then work by themselves."""

from typing import Any

from ...kit import Nature, Source, gate
from .buttons import put_buttons, take_buttons
from .gamepads import Gamepads
from .natives import Call, declare, give_up, is_recorded, just_call, wrap
from .windows import Windows

NAME = "Panda3D's input"
_NO_CHANGE: Any = None, {}, {}, []
Place = tuple[float, float, bool]  # and whether that is in the window
Device = tuple[int, int]  # the window's number, and the device's in that window


class Input:
    def __init__(self, core: Any, windows: Windows, gamepads: Gamepads) -> None:
        self._core, self._windows, self._gamepads = core, windows, gamepads
        self._places: dict[Device, Place] = {}  # as last recorded
        self._unread: set[Device] = set()  # in no data graph, so its events only pile up
        self._quiet, self._typed = (
            Source(NAME, Nature.STREAM, load=self._load, spare=self._spare, holds=holds)
            for holds in ("", "typed text")
        )
        wrap(core.DataGraphTraverser, "traverse", self._traverse)
        pointer = Source(
            "GraphicsWindow.get_pointer",
            save=lambda pointer, *args, **kwargs: _place(pointer),
            load=_load_pointer,
            spare=just_call,
        )
        declare(core.GraphicsWindow, "get_pointer", pointer)
        declare(core.GraphicsWindow, "move_pointer", Source("GraphicsWindow.move_pointer"))

    def _traverse(self, traverse: Call, traverser: Any, node: Any) -> None:
        if not is_recorded():
            traverse(traverser, node)
            return
        devices = {
            (number, index): window.getInputDevice(index)
            for number, window in self._windows.open.items()
            for index in range(window.getNumInputDevices())
        }
        source = self._typed if any(each.hasButtonEvent() for each in devices.values()) else self._quiet
        gate.read(source, self._watch, lambda: traverse(traverser, node), node, devices)

    def _watch(self, traverse: Call, root: Any, devices: dict[Device, Any]) -> list[Any] | None:
        places, buttons = {}, {}
        try:
            for key, device in devices.items():
                if self._places.get(key) != (place := _place(device.getPointer())):
                    places[key] = self._places[key] = place
                if device.hasButtonEvent() and key not in self._unread:
                    buttons[key] = take_buttons(self._core, device)
                    put_buttons(self._core, device, buttons[key])
        except Exception as error:
            give_up(f"{NAME} cannot be recorded ({error!r})")
        pads = self._gamepads.watch(traverse, root)
        self._unread = {key for key, device in devices.items() if device.hasButtonEvent()}
        data = [self._windows.changes(NAME), places, buttons, pads]
        return data if any(data) else None

    def _load(self, data: Any, call: Call, traverse: Call, root: Any, devices: dict[Device, Any]) -> None:
        changes, places, buttons, pads = data or _NO_CHANGE
        self._windows.apply(changes)
        self._places |= places
        for key, device in devices.items():
            if key in self._places:
                put_pointer(device, self._places[key])
            device.getButtonEvents()  # any that the game has put there are among the recorded ones
            put_buttons(self._core, device, buttons.get(key, []))
        self._gamepads.press(pads)
        traverse()

    def _spare(self, last: object, call: Call, /, *args: Any) -> None:
        self._load(None, call, *args)


def _place(pointer: Any) -> Place:
    x, y = pointer.getX(), pointer.getY()
    return int(x) if x.is_integer() else x, int(y) if y.is_integer() else y, pointer.getInWindow()


def put_pointer(device: Any, place: Place) -> None:
    if _place(device.getPointer()) != place:
        device.setPointerInWindow(*place[:2])
        if not place[2]:
            device.setPointerOutOfWindow()


def _load_pointer(place: Place, call: Call, window: Any, device: int) -> Any:
    put_pointer(window.getInputDevice(device), place)
    return call(window, device)
