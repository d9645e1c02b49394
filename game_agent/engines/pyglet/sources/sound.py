"""Sound. A player's time is a clock, and its end is an event, so all below `Player` can be left out."""

import sys
from collections.abc import Callable
from typing import Any
from weakref import ref

from ...kit import as_game, declare_after_import, gate, give_up, intercept
from ..versions import player_name
from .doors import Call, Doors, definers, is_test, leave_out
from .events import Events
from .things import NO_STATE

_AUDIBLE = ("openal", "pulse", "xaudio2", "directsound")
_OF_PLAYER = ("prefill_audio", "play", "stop", "clear", "delete", "set_source", "_play_group", "_stop_group")


def declare(doors: Doors, events: Events) -> None:
    if (
        gate.is_replay
    ):  # games and arcade choose drivers for themselves, and the last resort is the silent one
        sys.modules.update(dict.fromkeys(f"pyglet.media.drivers.{name}" for name in _AUDIBLE))  # type: ignore[arg-type]
    name = doors.things.namer("player", NO_STATE)
    unrecorded: list[Callable[[], Any]] = []

    def on_new_player(plain: Call, player: Any) -> None:
        as_game(plain, player)
        if name(player) is None and is_test():
            unrecorded.append(ref(player))

    def end_unrecorded() -> None:
        """Only today's code plays these, so each ends when its time is up."""
        unrecorded[:] = [each for each in unrecorded if each()]
        for player in [each() for each in unrecorded]:
            duration = player and player.playing and player.source and player.source.duration
            if duration and as_game(type(player).time.fget, player) >= duration:
                as_game(player.dispatch_event, "on_eos")

    events.post_overdue = end_unrecorded

    declare_after_import(
        "pyglet.media.player_worker_thread", lambda it: leave_out(it.PlayerWorkerThread, "start")
    )
    declare_after_import(
        "pyglet.media.synthesis", lambda it: intercept(it.WhiteNoise, "get_audio_data", _on_noise)
    )
    declare_after_import("pyglet.media.drivers", _leave_out_driver)
    declare_after_import(
        "pyglet.media.player", lambda it: intercept(getattr(it, player_name()), "__init__", on_new_player)
    )


def _on_noise(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
    if not gate.lane_behind(sys._getframe(1).f_back):
        give_up("WhiteNoise draws from `random` at the sound card's pace; wrap it in a StaticSource")
    return as_game(plain, *args, **kwargs)


def _leave_out_driver(drivers: Any) -> None:
    for name in _OF_PLAYER:
        for kind in list(definers(drivers.base.AbstractAudioPlayer, name)):
            leave_out(kind, name)
    driver = type(drivers.get_audio_driver())
    leave_out(driver, "delete")
    intercept(driver, "create_audio_player", gate.unrecorded)
