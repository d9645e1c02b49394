"""The debugger's keys in a running Panda3D game."""

import builtins
import re
import sys
from collections.abc import Callable
from typing import Any

from ..kit import EngineServices, Source, gate

_KEY_EVENT = re.compile(r"(raw-)?(?:(?:shift|control|alt|meta)-)*(f\d+)(-up|-repeat)?")
_GENERAL = ("ButtonDown", "ButtonUp", "ButtonRepeat", "RawButtonDown", "RawButtonUp")
# A replay hides the same keys as the recorded run, whatever its own debugger would take.
_TAKEN = Source("a key of the debugger's", key=lambda name: name, spare=lambda *_: False)


def hide_own_keys(services: EngineServices) -> None:
    def own_key(name: object) -> re.Match[str] | None:
        match = _KEY_EVENT.fullmatch(name) if type(name) is str else None
        return match if match and gate.read(_TAKEN, services.takes_key, match[2]) else None

    def send(plain: Callable[..., Any], messenger: Any, /, *args: Any, **kwargs: Any) -> Any:
        match args:
            case [event, *_] if key := own_key(event):
                if not key[1] and not key[3] and not gate.is_replay:
                    services.key_pressed(key[2])
                return None
            case [event, [button, *_], *_] if own_key(button) and event in _general_events():
                return None
        return plain(messenger, *args, **kwargs)

    services.wrap(sys.modules["direct.showbase.Messenger"].Messenger, "send", send)


def _general_events() -> list[str]:
    """Those that come for every key, with its name as their argument. Ursina listens to these."""
    throwers = getattr(getattr(builtins, "base", None), "buttonThrowers", None) or ()
    return [getattr(each.node(), f"get{name}Event")() for each in throwers for name in _GENERAL]
