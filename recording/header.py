"""How the recorded run was started."""

from typing import Any, NamedTuple


class Header(NamedTuple):
    name: str  # of the game
    arguments: list[str]  # SCRIPT or -m MODULE, and the game's own
    cwd: str
    root: str  # the folder of the game's code
    python: str  # such as 3.13.2
    python_options: list[str]
    platform: str  # as `sys.platform`
    hash_seed: int
    started: float  # in seconds since 1970


def header_from(fields: Any) -> Header:
    """Raises ValueError. A field that this version does not know is left out."""
    if type(fields) is not dict:
        raise ValueError("the header is not a map")
    for name, kind in Header.__annotations__.items():
        value = fields.get(name)
        if kind == list[str]:
            is_right = type(value) is list and all(type(each) is str for each in value)
        else:
            is_right = type(value) is kind
        if not is_right:
            raise ValueError(f"the header has no proper `{name}`")
    header = Header(*(fields[name] for name in Header._fields))
    if not header.arguments or not 0 <= header.hash_seed < 1 << 32:
        raise ValueError("the header names no game, or no hash seed")
    return header
