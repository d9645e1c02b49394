"""Tells that a stop does not hold whoever the game talks to over the network."""

import os
import sys
from contextlib import suppress

from ...runtime import descriptors
from ...runtime.hooks import Hooks
from ...runtime.limits import explain, limits
from ...world.clocks import GameClock
from ...world.gate import gate

_RUNS_ON = (
    "the game has a network socket, and a peer's clocks and timeouts run on through a stop; "
    "`together on` pauses one that has joined, and `realtime on` keeps the game's time with any other"
)


def tell_of_peers(hooks: Hooks, clock: GameClock) -> None:
    def on_stop() -> None:
        is_news = clock.is_frozen and not gate.is_replay and _RUNS_ON not in limits.met
        if is_news and any(map(_is_on_network, descriptors.of_game())):
            explain(_RUNS_ON)

    hooks.stop_begins.add(on_stop)


def _is_on_network(number: int) -> bool:
    """It asks the system, so that the sockets of native code count too."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.readlink(path := f"/proc/self/fd/{number}").startswith("socket:"):
                return os.getxattr(path, "system.sockprotoname").startswith((b"TCP", b"UDP"))
    return False
