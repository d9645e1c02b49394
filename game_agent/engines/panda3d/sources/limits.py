"""What native code reads where nothing can record it. The recording ends there, and says why."""

import sys
from typing import Any

from ...kit import Nature, Source, as_game, gate
from .natives import Call, give_up, nothing, spellings

_NETWORK = "Panda3D's own networking"
_CONNECTIONS = (
    *("open_UDP_connection", "openUDPConnection", "open_TCP_server_rendezvous", "openTCPServerRendezvous"),
    *("open_TCP_client_connection", "openTCPClientConnection"),
)


def declare_limits(core: Any) -> None:
    chain = core.AsyncTaskChain
    _refuse(chain, "set_num_threads", "a task chain with threads", lambda count: count > 0)
    _refuse(chain, "set_tick_clock", "a task chain that ticks the clock", bool)
    _refuse(chain, "set_frame_budget", "a task chain with a time budget", lambda seconds: seconds >= 0)
    _refuse(chain, "set_timeslice_priority", "a task chain that shares out time", bool)
    _refuse(core.MouseWatcher, "set_trail_log_duration", "the mouse's trail", lambda seconds: seconds > 0)
    _refuse(core.Thread, "start", "a thread of Panda3D's own kind")
    for name in ("make_channel", "get_document", "get_header", "post_form"):
        _refuse(core.HTTPClient, name, _NETWORK)
    for name in _CONNECTIONS:
        _refuse(core.ConnectionManager, name, _NETWORK)
    _refuse(core.GraphicsEngine, "make_output", "a Panda3D window without ShowBase", _has_no_show_base)
    _refuse(core.AudioManager, "get_sound", "Panda3D's sound without ShowBase", _has_no_show_base)


def _has_no_show_base(*args: object) -> bool:
    return "direct.showbase.ShowBase" not in sys.modules


def _refuse(kind: type, method: str, what: str, applies: Call = lambda *args: True) -> None:
    def refuse(plain: Call, owner: object, /, *args: Any, **kwargs: Any) -> Any:
        if applies(*args, *kwargs.values()):
            if gate.is_replay:  # a reading takes it to the recording's end, and edited code gets an error
                return as_game(gate.read, Source(what, Nature.EFFECT), nothing)
            give_up(f"{what} is not recorded")
        return plain(owner, *args, **kwargs)

    for name in spellings(method):
        if hasattr(kind, name):
            gate.patcher.wrap(kind, name, refuse)
