"""Gamepads and other devices of the `InputDeviceManager`.

A replay has a virtual device for each. Its buttons are pressed as recorded, and its getters are readings.
"""

from types import SimpleNamespace
from typing import Any

from ...kit import NOTHING, Source
from .events import OURS, Events, Subject
from .keyboard_map import button_named
from .natives import Call, declare, declare_property, declare_texts

_TAP = f"{OURS}device-"
_FACTS = ("name", "manufacturer", "serial_number", "vendor_id", "product_id")
Press = tuple[int, bool, str]  # the device, whether the button goes down, and its name


class Gamepads:
    def __init__(self, core: Any, events: Events) -> None:
        self._core, self._events = core, events
        self._devices: dict[int, Any] = {}  # by number
        self._numbers: dict[int, int] = {}  # by address
        events.subjects["device"] = Subject(
            (core.InputDevice,),
            lambda device, _: self._number(device),
            lambda number, _: self._device(number),
        )
        listed = Source(
            "InputDeviceManager.get_devices",
            save=lambda devices, *args, **kwargs: [self._number(each) for each in devices],
            load=self._load_list,
            spare=lambda last, *args, **kwargs: self._load_list([] if last is NOTHING else last),
        )
        declare(core.InputDeviceManager, "get_devices", listed)
        self._declare_getters(core.InputDevice)

    def watch(self, traverse: Call, root: Any) -> list[Press]:
        """Events cannot be put back into a real device, so a thrower of ours listens in."""
        if not self._devices:
            traverse()
            return []
        core, taps = self._core, []
        for path in core.NodePath(root).findAllMatches("**/+InputDeviceNode"):
            if (device := path.node().device) and (number := self._numbers.get(device.this)) is not None:
                tap = core.ButtonThrower(OURS)
                tap.setSpecificFlag(False)
                tap.setButtonDownEvent(f"{_TAP}{number} down")
                tap.setButtonUpEvent(f"{_TAP}{number} up")
                taps.append(path.attachNewNode(tap))
        traverse()
        for each in taps:
            each.removeNode()
        presses = []
        for event in self._events.take(_TAP):
            digits, way = event.name.removeprefix(_TAP).split()
            presses.append((int(digits), way == "down", event.getParameter(0).getStringValue()))
        return presses

    def press(self, presses: list[Press]) -> None:
        for number, is_down, name in presses:
            device = self._device(number)
            (device.buttonDown if is_down else device.buttonUp)(button_named(self._core, name))

    def _number(self, device: Any) -> int:
        if device.this not in self._numbers:
            self._numbers[device.this] = number = len(self._devices)
            self._devices[number] = device
        return self._numbers[device.this]

    def _device(self, number: int) -> Any:
        if number not in self._devices:
            from .hidden_window import virtual_device

            self._devices[number] = device = virtual_device(self._core)
            self._numbers[device.this] = number
        return self._devices[number]

    def _load_list(self, numbers: list[int], *args: Any, **kwargs: Any) -> Any:
        """Python cannot fill an `InputDeviceSet`."""
        return _DeviceSet(map(self._device, numbers)) if numbers else self._core.InputDeviceSet()

    def _declare_getters(self, kind: Any) -> None:
        def source(name: str, save: Call | None = None, load: Call | None = None, **details: Any) -> Source:
            return Source(
                f"InputDevice.{name}",
                when=lambda device, *args, **kwargs: device.this in self._numbers,
                save=save and (lambda result, *args, **kwargs: save(result)),
                load=load and (lambda data, call, device, *args, **kwargs: load(data, device)),
                **details,
            )

        def number(device: Any) -> int:
            return self._numbers[device.this]

        def each(convert: Call) -> Call:
            return lambda items, *device: tuple(convert(item, *device) for item in items)

        classes = kind.DeviceClass
        for getter in (
            *(source(name, key=number) for name in _FACTS),
            source("device_class", lambda it: it.name, lambda name, _: classes[name], key=number),
            source("connected"),
            source("axes", each(_save_axis), each(self._load_axis)),
            source("buttons", each(_save_button), each(self._load_button)),
            source("battery", _save_battery, lambda data, _: data and SimpleNamespace(**data)),
            source("tracker", _refuse_tracker),
        ):
            declare_property(kind, getter.name.rpartition(".")[2], getter=getter)
        declare(kind, "find_axis", source("find_axis", _save_axis, self._load_axis))
        declare(kind, "find_button", source("find_button", _save_button, self._load_button))
        feature = source("has_feature", key=lambda device, feature: (number(device), str(feature)))
        declare(kind, "has_feature", feature)
        declare_texts(kind, when=lambda device: device.this in self._numbers)

    def _load_axis(self, data: tuple[str, float, bool], device: Any) -> Any:
        axes = self._core.InputDevice.Axis
        state = device.findAxis(axes.none)  # a blank one, which Python has no other way to make
        state.axis, state.value, state.known = axes[data[0]], data[1], data[2]
        return state

    def _load_button(self, data: tuple[str, bool, bool], device: Any) -> Any:
        return _ButtonState(handle=button_named(self._core, data[0]), known=data[1], pressed=data[2])


class _DeviceSet(list[Any]):
    size = list.__len__


class _ButtonState(SimpleNamespace):
    def __bool__(self) -> bool:
        return bool(self.known)


def _save_axis(state: Any) -> tuple[str, float, bool]:
    return state.axis.name, state.value, state.known


def _save_button(state: Any) -> tuple[str, bool, bool]:
    return state.handle.name, state.known, state.pressed


def _save_battery(battery: Any) -> dict[str, int] | None:
    return None if battery is None else {"level": battery.level, "max_level": battery.max_level}


def _refuse_tracker(tracker: object) -> None:
    if tracker is not None:
        raise ValueError("it is a tracker's position")
