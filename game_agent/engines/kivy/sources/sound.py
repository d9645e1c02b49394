"""Whether a sound starts, and when it has ended. A replay's mixer is real, on a driver that plays nothing."""

import sys
from functools import partial
from typing import Any

from ...kit import Source, as_game, gate, give_up, intercept, nothing
from ..mixer import ALL, is_open, mix
from ..sdl import MIXER, Call
from .doors import loaded_from, override

_CLOSED, _FULL, _READY = range(3)
_STATE = Source("kivy.Sound.mixer")
_IS_PLAYING = Source("kivy.Sound.is_playing", about=lambda _, sound, __: str(sound.source)[-24:])


class _Like:
    """A sound with some attributes changed, for a method that is to have no effect or load another file."""

    def __init__(self, sound: Any, **changes: object) -> None:
        vars(self).update(changes, _sound=sound)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sound, name)


def declare_base(module: Any) -> None:
    def make(plain: Call, sound: object, /, *args: Any, **kwargs: Any) -> None:
        providers = (it for it in type(sound).__mro__ if it.__module__.startswith("kivy.core.audio."))
        if (provider := next(providers, None)) and provider.__module__ != MIXER:
            give_up(f"Kivy's {provider.__name__} cannot be recorded; KIVY_AUDIO=sdl2 chooses one that can")
        as_game(plain, sound, *args, **kwargs)

    intercept(module.Sound, "on_source", make)


def declare_mixer(module: Any) -> None:
    if gate.is_replay:
        override("SDL_AUDIODRIVER", "dummy")
    load = partial(_load, loaded_from("kivy.Sound"))
    for kind in (module.SoundSDL2, module.MusicSDL2):
        intercept(kind, "load", load)
        intercept(kind, "play", partial(_play, kind is module.SoundSDL2))
        intercept(kind, "_check_play", _check)
        gate.declare(kind, "_get_length", Source("kivy.Sound.length", key=lambda sound: str(sound.source)))


def _load(find: Call, load: Call, sound: Any) -> None:
    place = as_game(find, sound.source)
    as_game(load, sound if place == sound.source else _Like(sound, source=place))


def _play(needs_channel: bool, play: Call, sound: Any) -> None:
    as_game(sound.stop)  # as `play` does first, which may free a channel
    state = gate.read(_STATE, partial(_state_of_mixer, needs_channel))
    if state == _FULL:  # one may have come free since, but a replay could not know
        warning = f"AudioSDL2: Unable to play {sound.source}: No free channels available"
        as_game(sys.modules["kivy.logger"].Logger.warning, warning)
    elif state == _READY:
        if _is_fed() and _state_of_mixer(needs_channel) == _FULL:  # it plays at its own pace
            mix("HaltChannel")(ALL)
        if gate.is_catching_up:
            mix("Volume")(ALL, 0)
        as_game(play, sound)
        if gate.is_catching_up:
            mix("PauseMusic")()


def _state_of_mixer(needs_channel: bool) -> int:
    if not is_open():
        return _CLOSED
    return _FULL if needs_channel and mix("GroupAvailable")(ALL) < 0 else _READY


def _is_fed() -> bool:
    return gate.is_replay or gate.is_catching_up


def _is_playing(check: Call, sound: Any, seconds: float) -> bool:
    return check(_Like(sound, loop=False, stop=nothing), seconds) is None


def _check(check: Call, sound: Any, seconds: float) -> Any:
    """Kivy's clock calls it ten times a second, until it gives False."""
    if gate.read(_IS_PLAYING, _is_playing, check, sound, seconds):
        return None
    if not _is_fed():
        return as_game(check, sound, seconds)
    if sound.loop:
        as_game(sys.modules["kivy.clock"].Clock.schedule_once, lambda _: as_game(sound.play))
    else:
        as_game(sound.stop)
    return False
