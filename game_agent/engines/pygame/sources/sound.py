"""The mixer. A replay opens it in the recorded format, and plays nothing on it."""

from collections.abc import MutableMapping
from typing import Any
from weakref import WeakValueDictionary

from ...kit import NOTHING, Source, first_field, gate
from .tables import Call, declare_commands, declare_getters

_FLOATS = -32  # as `get_init` says it; `init` takes 32


def declare_sound(mixer: Any) -> None:
    plain_init, channel_type = mixer.init, mixer.ChannelType
    sounds: MutableMapping[int, Any] = WeakValueDictionary()  # in a replay, by their recorded addresses
    held: dict[int | None, list[Any]] = {}  # a real channel keeps its sounds, though the game may have let go

    def init(recorded: tuple[int, int, int], /, *args: Any, **kwargs: Any) -> None:
        frequency, size, channels = recorded
        mixer.pre_init()  # forgets the name of a device
        plain_init(frequency, -size if size == _FLOATS else size, channels, allowedchanges=0)

    def number_of(channel: Any, /, *args: Any, **kwargs: Any) -> int | None:
        return None if channel is None else first_field(channel)  # plain pygame has no `id`

    def channel_at(number: Any, /, *args: Any, **kwargs: Any) -> Any:
        return None if number is None else mixer.Channel(min(number, mixer.get_num_channels() - 1))

    def play(stored: list[Any], call: Call, sound: Any, /, *args: Any, **kwargs: Any) -> Any:
        sounds[stored[1]], held[stored[0]] = sound, [sound]
        return channel_at(stored[0])

    def any_channel(*args: Any, **kwargs: Any) -> Any:
        return mixer.Channel(0)

    def address_of(_: None, channel: Any, /, Sound: Any, *args: Any, **kwargs: Any) -> int:
        return id(Sound)

    def play_on(address: int, call: Call, channel: Any, /, Sound: Any, *args: Any, **kwargs: Any) -> None:
        number = number_of(channel)
        sounds[address], held[number] = Sound, [*held.get(number, ())[-2:], Sound]  # it may only be queued

    def sound_at(address: Any, /, *args: Any) -> Any:
        return None if address is NOTHING else sounds.get(address)

    # `pygame.init` calls the second by its name.
    for name in ("init", "_internal_mod_init"):
        gate.declare(
            mixer, name, Source("pygame.mixer.init", save=lambda *_, **__: mixer.get_init(), load=init)
        )
    declare_getters(mixer, "mixer", "get_busy", "get_driver")
    declare_getters(mixer, "mixer", "find_channel", save=number_of, load=channel_at)
    declare_getters(mixer.Sound, "Sound", "get_num_channels")
    declare_getters(
        mixer.Sound,
        "Sound",
        "play",
        save=lambda channel, sound, /, *_, **__: [number_of(channel), id(sound)],
        load=play,
        spare=any_channel,
    )
    declare_commands(channel_type, "Channel", {"play": None, "queue": None}, save=address_of, load=play_on)
    declare_getters(channel_type, "Channel", "get_busy", "get_volume", about=number_of)
    declare_getters(
        channel_type,
        "Channel",
        *("get_sound", "get_queue"),
        about=number_of,
        save=lambda sound, _: 0 if sound is None else id(sound),
        load=sound_at,
    )
    if music := getattr(mixer, "music", None):
        declare_getters(music, "mixer.music", "get_busy", "get_pos")
        declare_commands(music, "mixer.music", {"play": None, "set_pos": None, "rewind": None})
