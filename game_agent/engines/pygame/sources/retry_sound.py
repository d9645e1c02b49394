"""The mixer in a retry. Nothing plays on the way. The music and the endless sounds start at the arrival."""

from contextlib import suppress
from functools import partial
from typing import Any

from ...kit import Retry, first_field
from .tables import Call, as_it_is


class _Music:
    def __init__(self, loops: int, position: float, since: float) -> None:
        self.loops, self.position = loops, position
        self.since: float | None = since  # the retry's seconds at that position; None while it is paused


class RetrySound:
    def __init__(self, retry: Retry, mixer: Any) -> None:
        if not retry.is_catching_up:
            return
        self._retry, self._mixer = retry, as_it_is(mixer)
        self._player: Any = as_it_is(mixer.music) if getattr(mixer, "music", None) else None
        self._endless: dict[int, Any] = {}  # the sound on each channel
        self._paused: set[int] = set()
        self._music: _Music | None = None
        retry.use(self._play, "pygame.Sound.play")
        retry.use(self._play_on, "pygame.Channel.play")
        retry.use(self._play_music, "pygame.mixer.music.play")
        retry.use(self._seek, "pygame.mixer.music.set_pos", "pygame.mixer.music.rewind")
        retry.use(self._is_music_busy, "pygame.mixer.music.get_busy")
        for owner, channels in (
            (mixer, lambda *_, **__: list(self._endless)),
            (mixer.ChannelType, lambda channel, /, *_, **__: [first_field(channel)]),
            (mixer.Sound, lambda it, /, *_, **__: [at for at, each in self._endless.items() if each is it]),
        ):
            self._after(owner, "stop fadeout quit", partial(self._change, channels, self._forget))
            self._after(owner, "pause", partial(self._change, channels, self._paused.add))
            self._after(owner, "unpause", partial(self._change, channels, self._paused.discard))
        self._after(mixer, "quit", self._stop_music)
        if music := getattr(mixer, "music", None):
            self._after(music, "stop fadeout load unload", self._stop_music)
            self._after(music, "pause", self._pause_music)
            self._after(music, "unpause", self._unpause_music)
        retry.arriving.add(self._start)

    def _after(self, owner: Any, names: str, listener: Call) -> None:
        def call(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
            result = plain(*args, **kwargs)
            listener(*args, **kwargs)
            return result

        for name in names.split():
            if hasattr(owner, name):
                self._retry.patcher.wrap(owner, name, call)

    def _change(self, channels: Call, change: Call, /, *args: Any, **kwargs: Any) -> None:
        for number in channels(*args, **kwargs):
            change(number)

    def _forget(self, number: int) -> None:
        self._endless.pop(number, None)
        self._paused.discard(number)

    def _play(self, fed: Call, call: Call, sound: Any, /, *args: Any, **kwargs: Any) -> Any:
        if channel := fed(sound, *args, **kwargs):
            self._note(channel, sound, *args, **kwargs)
        return channel

    def _play_on(self, fed: Call, call: Call, channel: Any, /, Sound: Any, *args: Any, **kwargs: Any) -> None:
        fed(channel, Sound, *args, **kwargs)
        self._note(channel, Sound, *args, **kwargs)

    def _note(self, channel: Any, sound: Any, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
        self._forget(number := first_field(channel))
        if loops < 0 and maxtime <= 0:
            self._endless[number] = sound

    def _play_music(
        self, fed: Call, call: Call, /, loops: int = 0, start: float = 0, fade_ms: int = 0
    ) -> None:
        fed(loops, start, fade_ms)
        self._music = _Music(loops, start, self._retry.seconds)

    def _seek(self, fed: Call, call: Call, /, *position: float) -> None:
        fed(*position)
        if music := self._music:
            music.position = sum(position)
            music.since = None if music.since is None else self._retry.seconds

    def _is_music_busy(self, fed: Call, call: Call) -> Any:
        if (
            not (is_busy := fed())
            and self._music
            and self._music.since is not None
            and self._music.loops >= 0
        ):
            self._music = None
        return is_busy

    def _stop_music(self, *args: object, **kwargs: object) -> None:
        self._music = None

    def _pause_music(self) -> None:
        if (music := self._music) and music.since is not None:
            music.position, music.since = music.position + self._retry.seconds - music.since, None

    def _unpause_music(self) -> None:
        if self._music and self._music.since is None:
            self._music.since = self._retry.seconds

    def _start(self) -> None:
        mixer, endless, self._endless = self._mixer, self._endless, {}
        if not mixer.get_init():
            return
        for number in [each for each in endless if each < mixer.get_num_channels()]:
            channel = mixer.Channel(number)
            volume = channel.get_volume()
            channel.play(endless[number], -1)
            channel.set_volume(volume)
            if number in self._paused:
                channel.pause()
        if music := self._music:
            is_paused = music.since is None
            self._pause_music()
            self._start_music(music)
            if is_paused:
                self._player.pause()

    def _start_music(self, music: _Music) -> None:
        """If it cannot start at that place, one that loops or is waited for starts anew."""
        player = self._player
        try:
            player.play(music.loops, music.position)
        except RuntimeError:  # pygame's error
            if music.loops or player.get_endevent():
                with suppress(RuntimeError):
                    player.play(music.loops)
