"""Tells that a stop does not hold whoever the game talks to over the network."""

import os
import socket
import sys
from _socket import SocketType
from contextlib import suppress
from itertools import islice
from threading import get_ident
from traceback import walk_stack
from weakref import ref

from ...runtime import descriptors
from ...runtime.game_modules import GameModules
from ...runtime.heap import all_objects
from ...runtime.hooks import Hooks
from ...runtime.limits import explain, limits
from ...runtime.patcher import Patcher
from ...runtime.standstill import fair_lap
from ...runtime.threads import in_agent
from ...world.clocks import GameClock
from ...world.gate import gate

_RUNS_ON = (
    "the game has a network socket, and a peer's clocks and timeouts run on through a stop; "
    "`together on` pauses one that has joined, and `realtime on` keeps the game's time with any other"
)
_LONG_STOP_SECONDS = 0.2
_FAMILIES = (socket.AF_INET, socket.AF_INET6)
_FRAMES_TO_PAIR = 12  # from our listener to `socketpair`, past any stand-ins
_family_of, _number_of = vars(SocketType)["family"].__get__, SocketType.fileno


class PeerNotice:
    """Python tells of its own sockets. Only Linux lists native code's, and that is too slow for a step."""

    def __init__(self, hooks: Hooks, clock: GameClock, game_modules: GameModules) -> None:
        self._clock = clock
        self._sockets: dict[object, ref[SocketType]] = {}
        self._stop_seconds: float | None = None  # None while the game runs
        if gate.is_replay:
            return
        Patcher(until=hooks.detached).audit("socket.__new__", self._on_new_socket)
        if game_modules.frames_from(sys._getframe()):  # the game has begun without us
            for each in all_objects(type.__subclasscheck__.__get__(socket.socket)):
                self._keep(each)
        hooks.stop_begins.add(self._on_stop)
        hooks.stop_ends.add(lambda: setattr(self, "_stop_seconds", None))
        hooks.poll.add(self._poll)

    def _on_new_socket(self, new: SocketType, *details: object) -> None:
        """On Windows a pair of sockets, such as asyncio's own, is made of TCP."""
        callers = (frame.f_code.co_name for frame, _ in islice(walk_stack(sys._getframe()), _FRAMES_TO_PAIR))
        if get_ident() not in in_agent and not any(name.endswith("socketpair") for name in callers):
            self._keep(new)

    def _keep(self, new: SocketType) -> None:
        key, sockets = object(), self._sockets
        with suppress(TypeError):  # a bare `_socket.socket`
            sockets[key] = ref(new, lambda _: sockets.pop(key, None))

    def _on_stop(self) -> None:
        self._stop_seconds = 0.0
        if self._is_news() and any(_is_open_to_network(weak()) for weak in list(self._sockets.values())):
            explain(_RUNS_ON)

    def _poll(self, elapsed: float) -> None:
        if (before := self._stop_seconds) is not None and before <= _LONG_STOP_SECONDS:
            self._stop_seconds = seconds = before + fair_lap(elapsed)
            if seconds > _LONG_STOP_SECONDS and self._is_news():
                if any(map(_is_on_network, descriptors.of_game())):
                    explain(_RUNS_ON)

    def _is_news(self) -> bool:
        return self._clock.is_frozen and _RUNS_ON not in limits.met


def _is_open_to_network(each: SocketType | None) -> bool:
    return each is not None and _family_of(each) in _FAMILIES and _number_of(each) >= 0


def _is_on_network(number: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            if os.readlink(path := f"/proc/self/fd/{number}").startswith("socket:"):
                return os.getxattr(path, "system.sockprotoname").startswith((b"TCP", b"UDP"))
    return False
