"""Pauses raylib's sounds. It keeps no list of them, but each is a stream underneath."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, address_in, new_lock
from .frames import Call

_KINDS = {"Sound": "Sound", "MusicStream": "Music", "AudioStream": "AudioStream"}  # in names, and as structs


class Sound:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._rl, self._ffi = library.plain, library.ffi
        self._played: dict[int, tuple[str, Any]] = {}  # the kind and a copy, by the address of its buffer
        self._paused: set[int] = set()  # by a stop
        self._lock = new_lock()  # a stream must not be freed while it is being paused
        wrap = partial(library.wrap, services.patcher)
        for name, kind in _KINDS.items():
            wrap(f"Play{name}", partial(self._on_play, kind))
            wrap(f"Is{name}Playing", partial(self._on_question, kind))
            wrap(f"Stop{name} Pause{name}", partial(self._on_stop, kind))
            wrap(f"Unload{name} Unload{name}Alias", partial(self._on_unload, kind))
        wrap("CloseAudioDevice", self._on_close)

    def _stream_of(self, kind: str, value: Any) -> Any:
        whole = self._ffi.new(f"{kind} *", value)
        return self._ffi.new("AudioStream *", whole[0] if kind == "AudioStream" else whole.stream)[0]

    def _key_of(self, kind: str, value: Any) -> int:
        return address_in(self._stream_of(kind, value).buffer)

    def _on_play(self, kind: str, play: Call, value: Any) -> None:
        play(value)
        with self._lock:
            self._played[self._key_of(kind, value)] = kind, self._stream_of(kind, value)

    def _on_question(self, kind: str, is_playing: Call, value: Any) -> bool:
        return bool(is_playing(value) or (self._paused and self._key_of(kind, value) in self._paused))

    def _on_stop(self, kind: str, stop: Call, value: Any) -> None:
        if self._paused:  # raylib would leave one that does not play as it is
            self._resume(self._key_of(kind, value))
        stop(value)

    def _on_unload(self, kind: str, unload: Call, value: Any) -> None:
        with self._lock:
            self._played.pop(self._key_of(kind, value), None)
        unload(value)

    def _on_close(self, close: Call) -> None:
        with self._lock:
            self._played.clear()
        close()

    def pause(self) -> Callable[[], None]:
        with self._lock:
            for key, (_, stream) in self._played.items():
                if self._rl.IsAudioStreamPlaying(stream):
                    self._paused.add(key)
                    self._rl.PauseAudioStream(stream)
        return lambda: self._resume(*self._paused)

    def _resume(self, *keys: int) -> None:
        with self._lock:
            for key in self._paused.intersection(keys, self._played):
                self._rl.ResumeAudioStream(self._played[key][1])
            self._paused.difference_update(keys)

    def stop_short_sounds(self) -> None:
        with self._lock:
            for kind, stream in self._played.values():
                if kind == "Sound":
                    self._rl.StopAudioStream(stream)
