"""The registry of Windows, where some games keep their settings and scores."""

from typing import Any

from ..source import Call, Nature
from .kinds import after_library, declare_all, nothing

_READS = "QueryValue QueryValueEx QueryInfoKey EnumKey EnumValue"
_WRITES = "SetValue SetValueEx DeleteValue DeleteKey DeleteKeyEx FlushKey"
_ALL_THAT_IS_ALLOWED = 0x2000000


def declare() -> None:
    after_library("winreg", _declare_registry)


def _declare_registry(winreg: Any) -> None:
    plain_open = winreg.OpenKey

    def open_existing(data: object, call: Call, /, key: Any, sub_key: Any, *_: object, **__: object) -> Any:
        """To open one has no effect, and a retry goes on with it. Until then no reading reaches it."""
        try:
            return plain_open(key, sub_key, 0, _ALL_THAT_IS_ALLOWED)
        except OSError:  # it has gone since, so this takes its place, with no right to read or write
            return plain_open(winreg.HKEY_LOCAL_MACHINE, "HARDWARE", 0, winreg.KEY_NOTIFY)

    keys: dict[str, Any] = {"save": nothing, "load": open_existing, "about": _name_in}
    declare_all(winreg, "winreg", "OpenKey OpenKeyEx", Nature.STREAM, **keys)
    declare_all(winreg, "winreg", "CreateKey CreateKeyEx", Nature.EFFECT, spare=open_existing, **keys)
    local: dict[str, Any] = {"save": nothing, "load": _connect_here, "spare": _connect_here}
    declare_all(winreg, "winreg", "ConnectRegistry", Nature.STREAM, **local)
    declare_all(winreg, "winreg", _READS, Nature.STREAM, about=_name_in, holds="values from the registry")
    declare_all(winreg, "winreg", _WRITES, Nature.EFFECT, about=_name_in, spare=nothing)


def _connect_here(data: object, call: Call, computer: object, key: object) -> Any:
    return call(None, key)


def _name_in(key: object = None, sub_key: object = None, *args: object, **kwargs: object) -> str:
    """Of a key or a value, or its number."""
    return str(sub_key) if type(sub_key) in (str, int) else ""
