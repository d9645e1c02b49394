"""Joysticks, controllers and other devices, which the replay's machine need not have.

A device is recorded as a list of its controls. A replay builds pyglet's own `Joystick` or `Controller` on a
copy, and moves the copy's controls.
"""

import sys
from functools import cache, partial
from typing import Any

from ...kit import NOTHING, Source, as_game, gate, give_up, intercept, nothing
from ..versions import is_3
from .doors import Call, Doors, definers, leave_out
from .events import Events
from .things import NO_STATE, State

_LABEL = "pyglet.input"
_CONTROLS = ("Button", "AbsoluteAxis", "RelativeAxis", "Control")
_VALUE = State("_value")
_RUMBLES = ("rumble_play_weak", "rumble_play_strong", "rumble_stop_weak", "rumble_stop_strong")
_PLAIN = (type(None), bool, int, float, str, bytes)


class _ControllerState(State):
    """For one that binds its controls in a way of its own, as XInput's do. Its own events are recorded."""

    def __init__(self, vector: type) -> None:
        both = "a b x y back start guide leftshoulder rightshoulder leftstick rightstick"
        both += " lefttrigger righttrigger"
        if is_3():
            rest = "_leftx _lefty _rightx _righty _dpadx _dpady dpad leftthumb rightthumb"
        else:
            rest = "leftx lefty rightx righty dpadx dpady dpad leftanalog rightanalog"
        super().__init__(*both.split(), *rest.split())
        self._vector = vector

    def read(self, thing: Any) -> tuple[Any, ...]:
        return tuple([it.x, it.y] if hasattr(it, "x") else it for it in super().read(thing))

    def write(self, thing: Any, values: tuple[Any, ...]) -> None:
        super().write(thing, tuple(self._vector(*it) if type(it) is list else it for it in values))


class Devices:
    def __init__(self, module: Any, doors: Doors, events: Events) -> None:
        self._base, self._things = module.base, doors.things
        self._controller_state = _ControllerState(self._base.Vec2)
        self._kept: list[object] = []  # in a replay, as the platform keeps what it serves
        events.save_argument, events.load_argument = self._save_argument, self._load_argument
        finder = partial(Source, save=self._save_all, load=self._load_all, spare=self._spare_all)
        for name in ("get_devices", "get_joysticks", "get_controllers"):
            gate.declare(module, name, finder(f"{_LABEL}.{name}"))
        for name, none in (("get_tablets", _no_tablets), ("get_apple_remote", nothing)):
            gate.declare(module, name, Source(f"{_LABEL}.{name}", save=_refuse_any, load=none, spare=none))
        self._declare_devices(doors)
        self._name_control = self._things.namer("control", _VALUE)
        intercept(self._base.Control, "__init__", self._on_new_control)

        manager = module.ControllerManager
        self._name_manager = self._things.namer("controller manager", NO_STATE)
        gate.declare(manager, "get_controllers", finder(f"{_LABEL}.ControllerManager.get_controllers"))
        doors.declare(manager, "__init__", f"{_LABEL}.ControllerManager")
        intercept(manager, "__init__", self._on_new_manager)
        if hasattr(manager, "__del__"):
            leave_out(manager, "__del__")

    def _declare_devices(self, doors: Doors) -> None:
        base = self._base
        replayed: dict[str, Call] = {"open": _opened, "close": _closed}
        for owner in (base.Device, base.Joystick, base.Controller):
            for name in ("open", "close", *_RUMBLES):
                for kind in list(definers(owner, name)):
                    doors.declare(kind, name, _LABEL, replayed=replayed.get(name))
        for name in ("is_open", "connected"):  # a device closes itself when it is unplugged
            for kind in list(definers(base.Device, name)):
                if isinstance(plain := vars(kind)[name], property) and plain.fget:
                    gate.patcher.replace(kind, name, self._fact(name, plain.fget))
        self._copy = type(
            "Device",
            (base.Device,),
            {
                "get_controls": lambda device: device.controls,
                "get_guid": lambda device: device._guid,
                "connected": self._fact("connected", lambda device: True),
            },
        )

    def _fact(self, name: str, get: Call) -> property:
        return property(gate.through(Source(f"{_LABEL}.{name}", key=self._things.number_of), get))

    def _on_new_control(self, plain: Call, control: Any, /, *args: Any, **kwargs: Any) -> None:
        """For a kind of device that the game makes by itself."""
        as_game(plain, control, *args, **kwargs)
        self._name_control(control)

    def _on_new_manager(self, plain: Call, manager: Any, /, *args: Any, **kwargs: Any) -> None:
        if self._things.number_of(manager) is None and self._name_manager(manager) and gate.is_replay:
            self._kept.append(manager)
        as_game(plain, manager, *args, **kwargs)

    # Live. What has been described before is only its number.

    def _save_all(self, found: list[Any], /, *args: object, **kwargs: object) -> list[object]:
        return [self._save(each) for each in found]

    def _save_argument(self, argument: Any) -> object:
        if isinstance(argument, self._base.Vec2):
            return ["Vec2", *argument]
        return self._save(argument) if isinstance(argument, self._base.Controller) else None

    def _save(self, thing: Any) -> object:
        if (number := self._things.number_of(thing)) is not None:
            return number
        base = self._base
        if isinstance(thing, base.Device):
            return self._save_device(thing, with_controls=True)
        if isinstance(thing, base.Joystick):
            return ["Joystick", *self._add(thing), self._save(thing.device)]
        if type(thing)._initialize_controls is base.Controller._initialize_controls:
            mapping = {name: _save_relation(it) for name, it in thing._mapping.items()}
            return ["Controller", *self._add(thing), self._save(thing.device), mapping, None]
        device = self._save_device(thing.device, with_controls=False)
        mapping, state = {"name": thing.name, "guid": thing.guid}, self._controller_state
        return ["Controller", *self._add(thing, state), device, mapping, state.read(thing)]

    def _save_device(self, device: Any, *, with_controls: bool) -> list[object]:
        controls = []
        for control in device.get_controls() if with_controls else ():
            kind = next(name for name in _CONTROLS if isinstance(control, getattr(self._base, name)))
            controls.append([kind, *self._add(control, _VALUE), _attributes(control, "_value")])
        try:
            guid = device.get_guid()
        except NotImplementedError:
            guid = None
        return ["Device", *self._add(device), _attributes(device, "_is_open") | {"_guid": guid}, controls]

    def _add(self, thing: object, state: State = NO_STATE) -> tuple[int, str]:
        self._things.add(number := self._things.new_number(), thing, state)
        return number, type(thing).__name__

    # In a replay.

    def _load_all(self, data: list[Any], /, *args: object, **kwargs: object) -> list[object]:
        return [thing for each in data if (thing := self._load(each)) is not None]

    def _spare_all(self, last: Any, /, *args: object, **kwargs: object) -> list[object]:
        return [] if last is NOTHING else self._load_all(last)

    def _load_argument(self, data: Any) -> object:
        if type(data) is list and data[0] == "Vec2":
            return self._base.Vec2(*data[1:])
        return self._load(data)

    def _load(self, data: Any) -> Any:
        if type(data) is int:
            return self._things.get(data)
        kind, number, name, *details = data
        if (thing := self._things.get(number)) is not None:
            return thing
        state: State = NO_STATE
        if kind == "Device":
            thing = _named(name, self._copy)(None, "")
            vars(thing).update(details[0], controls=[self._load(each) for each in details[1]])
        elif kind == "Joystick":
            thing = _named(name, self._base.Joystick)(self._load(details[0]))
        elif kind == "Controller":
            mapping = {part: _load_relation(it) for part, it in details[1].items()}
            thing = _named(name, self._base.Controller)(self._load(details[0]), mapping)
            if details[2]:
                state = self._controller_state
                state.write(thing, details[2])
        else:
            thing, state = object.__new__(_named(name, getattr(self._base, kind))), _VALUE
            vars(thing).update(details[0])
        self._things.add(number, thing, state)
        self._kept.append(thing)
        return thing


@cache
def _named(name: str, base: Any) -> Any:
    """A device's `repr` shows the name of its platform's class."""
    return base if name == base.__name__ else type(name, (base,), {"__module__": base.__module__})


def _attributes(thing: object, private: str) -> dict[str, object]:
    named = vars(thing).items()
    return {name: it for name, it in named if type(it) in _PLAIN and (name == private or name[0] != "_")}


def _save_relation(relation: Any) -> object:
    is_plain = relation is None or isinstance(relation, str)
    return relation if is_plain else [relation.control_type, relation.index, relation.sign.name]


def _load_relation(data: Any) -> object:
    if type(data) is not list:
        return data
    module = sys.modules["pyglet.input.controller"]
    return module.Relation(data[0], data[1], module.Sign[data[2]])


def _opened(thing: Any, /, *args: object, **kwargs: object) -> None:
    getattr(thing, "device", thing)._is_open = True


def _closed(thing: Any) -> None:
    getattr(thing, "device", thing)._is_open = False


def _no_tablets(*args: object, **kwargs: object) -> list[object]:
    return []


def _refuse_any(found: object, /, *args: object, **kwargs: object) -> None:
    if found:
        give_up("the input of a tablet or a remote cannot be recorded")
