"""Panda3D's sounds during a stop. It can neither pause one nor list them, so we do both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..kit import EngineServices, all_held, true_time

_Call = Callable[..., Any]
_OUT_OF_REACH = (
    "a Panda3D sound from before attach() that no variable holds plays on through stops; attach earlier"
)


@dataclass
class _Playing:
    sound: Any
    time: float  # within the sound
    loops: int  # that are left, with this one; 0 for ever
    since: float  # true time


class Sounds:
    def __init__(self, core: Any, services: EngineServices, managers: list[Any]) -> None:
        """`managers` are those that the game has already."""
        self._kind, self._services = core.AudioSound, services
        self._status = core.AudioSound.status
        self._play, self._stop = core.AudioSound.play, core.AudioSound.stop
        # Each by its address.
        self._known: dict[int, Any] = {}  # those that native code holds, and so may play
        self._counted: dict[int, _Playing] = {}  # those that play several times, as they were started
        self._paused: dict[int, _Playing] = {}
        self._has_missed = False
        if managers:
            self._find_early(managers)
        services.wrap(self._kind, "play", self._on_play)
        services.wrap(self._kind, "stop", self._on_stop)
        services.wrap(self._kind, "status", self._on_status)
        for name in ("setTime", "set_time"):
            services.wrap(self._kind, name, self._on_set_time)
        for name in ("setSound", "set_sound"):  # a button plays its own
            services.wrap(core.PGItem, name, self._on_set_sound)

    def _find_early(self, managers: list[Any]) -> None:
        sounds = all_held(self._kind) + self._services.instances(self._kind)
        self._known = {each.this: each for each in sounds if each.length()}
        # A manager is held by its wrapper, and by each of its sounds.
        self._has_missed = sum(each.getRefCount() - 1 for each in managers) > len(self._known)

    def _note(self, sound: Any) -> None:
        """We keep only what native code keeps too, or what starts by itself once its manager is active."""
        self._known = {
            address: each
            for address, each in (self._known | {sound.this: sound}).items()
            if each.getRefCount() > 1 or (each.getLoop() and not each.getActive())
        }

    def _on_play(self, play: _Call, sound: Any) -> None:
        play(sound)
        self._forget(sound)
        self._note(sound)
        if (loops := sound.getLoopCount()) > 1:
            self._counted[sound.this] = _Playing(None, sound.getTime(), loops, true_time())

    def _on_stop(self, stop: _Call, sound: Any) -> None:
        stop(sound)
        self._forget(sound)

    def _forget(self, sound: Any) -> None:
        self._paused.pop(sound.this, None)
        self._counted.pop(sound.this, None)

    def _on_status(self, status: _Call, sound: Any) -> Any:
        return sound.PLAYING if self._paused and sound.this in self._paused else status(sound)

    def _on_set_time(self, set_time: _Call, sound: Any, /, start_time: float = 0.0) -> None:
        set_time(sound, start_time)
        if paused := self._paused.get(sound.this):
            paused.time = start_time

    def _on_set_sound(self, set_sound: _Call, item: Any, /, event: str, sound: Any) -> None:
        set_sound(item, event, sound)
        self._note(sound)

    def pause(self) -> Callable[[], object]:
        if self._has_missed:
            self._services.explain(_OUT_OF_REACH)
        named = {each.this: each for each in self._services.instances(self._kind)}
        for address, sound in (self._known | named).items():
            if self._status(sound) == sound.PLAYING:
                self._known[address] = sound
                self._paused[address] = _Playing(sound, sound.getTime(), self._loops_left(sound), 0)
                self._stop(sound)
        self._counted.clear()
        return self._resume

    def _loops_left(self, sound: Any) -> int:
        """Panda tells only the time within the present one."""
        if not (start := self._counted.get(sound.this)) or not sound.length():
            return int(sound.getLoopCount())
        played = start.time + (true_time() - start.since) * sound.getPlayRate()
        done: int = round((played - sound.getTime()) / sound.length())
        return max(start.loops - done, 1)

    def _resume(self) -> None:
        paused, self._paused = self._paused, {}
        for address, each in paused.items():
            sound, loops = each.sound, each.sound.getLoopCount()
            sound.setLoopCount(each.loops)
            sound.setTime(each.time)
            self._play(sound)
            sound.setLoopCount(loops)  # which counts only at a start
            self._known[address] = sound
            if loops > 1:
                self._counted[address] = _Playing(None, each.time, each.loops, true_time())
