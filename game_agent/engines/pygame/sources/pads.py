"""Joysticks and controllers. In a replay each is a virtual device that gives the recorded answers."""

from typing import Any

from ...kit import NOTHING, Source, as_last, gate, make_new_patchable
from .keys import sdl_function
from .tables import Call, arguments, declare_commands, declare_factory, declare_getters, declare_property

_VIRTUAL_PAD = (1, 6, 21, 1)  # a game controller, and its axes, buttons and hats
_COMMANDS = {"init": None, "quit": None, "rumble": False, "stop_rumble": None, "set_led": False}


class Pads:
    def __init__(self, joystick: Any) -> None:
        self._joystick, self._open = joystick, joystick.Joystick
        self._by_address: dict[int, Any] = {}  # in a replay, by their addresses in the recorded run
        self._addresses: dict[int, int] = {}  # by the id of the replay's own

    def declare(self) -> None:
        joystick = self._joystick
        declare_getters(joystick, "joystick", "get_count", spare=_none_unless_recorded)
        declare_getters(
            joystick, "joystick", "Joystick", about=arguments, save=self._address, load=self._load_stick
        )
        kind = joystick.JoystickType
        fixed = ("get_id", "get_instance_id", "get_guid", "get_name")
        counts = ("get_numaxes", "get_numbuttons", "get_numballs", "get_numhats")
        declare_getters(kind, "Joystick", *fixed, *counts, about=self._question, look=as_last)
        changing = ("get_init", "get_power_level", "get_axis", "get_button", "get_ball", "get_hat")
        declare_getters(kind, "Joystick", *changing, about=self._question)
        declare_commands(kind, "Joystick", _COMMANDS)
        gate.patcher.after_import("pygame._sdl2.controller", self._declare_controllers)

    def _declare_controllers(self, controller: Any) -> None:
        kind = controller.Controller
        declare_getters(controller, "controller", "get_count", spare=_none_unless_recorded)
        declare_getters(controller, "controller", "is_controller", "name_forindex", about=arguments)

        def load_made(address: int, /, *args: Any, **kwargs: Any) -> Any:
            known = self._by_address.get(address)
            return known if type(known) is kind else self._adopt(address, kind(self._attach()))

        def load_init(address: int, call: Call, pad: Any, /, *args: Any, **kwargs: Any) -> None:
            call(pad, self._attach())
            self._adopt(address, pad)

        if hasattr(kind, "_controllers"):  # plain pygame's
            source = Source("pygame.Controller", save=lambda _, pad, *__, **___: id(pad), load=load_init)
            gate.declare(kind, "__init__", source)
        else:
            make_new_patchable(kind)
            declare_factory(kind, "__new__", Source("pygame.Controller", save=self._address, load=load_made))
        declare_factory(
            kind, "from_joystick", Source("pygame.Controller", save=self._address, load=load_made)
        )
        getters = ("get_init", "attached", "get_axis", "get_button", "get_mapping")
        declare_getters(kind, "Controller", *getters, about=self._question)
        declare_getters(
            kind, "Controller", "as_joystick", about=self._question, save=self._address, load=self._load_stick
        )
        declare_commands(kind, "Controller", _COMMANDS | {"set_mapping": 0})
        for name in ("id", "name"):
            declare_property(kind, name, Source(f"pygame.Controller.{name}", about=self._question))

    def open_in_retry(self, recorded: list[Any], call: Call, index: int) -> Any:
        """The real one, if it is still plugged in."""
        is_there = index < self._joystick.get_count()
        return self._adopt(recorded[0], call(index)) if is_there else self._load_stick(recorded[0])

    def _address(self, pad: Any, /, *args: Any, **kwargs: Any) -> int:
        return self._addresses.get(id(pad), id(pad))

    def _question(self, pad: Any, /, *args: Any, **kwargs: Any) -> object:
        return self._address(pad), arguments(*args, **kwargs)

    def _load_stick(self, address: int, /, *args: Any) -> Any:
        known = self._by_address.get(address)
        if type(known) is self._joystick.JoystickType:
            return known
        return self._adopt(address, self._open(self._attach()))

    def _attach(self) -> int:
        index: int = sdl_function(self._joystick, "SDL_JoystickAttachVirtual")(*_VIRTUAL_PAD)
        return index

    def _adopt(self, address: int, pad: Any) -> Any:
        self._by_address[address], self._addresses[id(pad)] = pad, address
        return pad


def _none_unless_recorded(last: Any, call: Call) -> Any:
    return 0 if last is NOTHING else last
