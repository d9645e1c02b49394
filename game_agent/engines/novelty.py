"""For hooks that change what is recorded of a kind of game that could be recorded without them."""

from ..world.gate import gate
from ..world.source import Source

_HOOKS = Source("an engine's hooks", key=lambda name: name, spare=lambda *_: False)


def is_in_recording(name: str) -> bool:
    """False only where this run follows a recording that was made without the hooks of that name."""
    return bool(gate.read(_HOOKS, lambda _: True, name))
