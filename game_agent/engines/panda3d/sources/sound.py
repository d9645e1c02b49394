"""Sound. A replay has the null manager, which forgets all that it is told, so each getter is a reading."""

from typing import Any

from ...kit import Source, gate
from .events import Events
from .natives import Call, declare, declare_texts, spellings

_OF_SOUND = (
    *("status", "length", "get_name", "get_time", "get_loop", "get_loop_count", "get_volume", "get_balance"),
    *("get_play_rate", "get_active", "get_finished_event", "get_priority", "get_speaker_mix"),
    *("get_speaker_level", "get_3d_min_distance", "get_3d_max_distance"),
)
_OF_MANAGER = (
    *("is_valid", "get_active", "get_volume", "get_cache_limit", "get_concurrent_sound_limit"),
    *("get_speaker_setup", "configure_filters", "audio_3d_get_distance_factor"),
    *("audio_3d_get_doppler_factor", "audio_3d_get_drop_off_factor"),
)


def declare_sound(core: Any, events: Events) -> None:
    managers, create = core.AudioManager, core.AudioManager.createAudioManager
    for kind, names in ((core.AudioSound, _OF_SOUND), (managers, _OF_MANAGER)):
        for name in names:
            declare(kind, name, Source(f"{kind.__name__}.{name}"))
        declare_texts(kind)
    events.named_by(core.AudioSound, "set_finished_event")

    def silent_manager() -> Any:
        library = core.ConfigVariableString("audio-library-name")
        library.setValue("null")
        manager = create()
        library.clearLocalValue()
        return manager

    def new_sound(is_null: object, call: Call, manager: Any, /, *args: Any, **kwargs: Any) -> Any:
        """A null manager has only one sound, and a game tells its sounds apart."""
        return (manager if is_null is True else silent_manager()).getNullSound()

    sound = Source(
        "AudioManager.get_sound",
        save=lambda sound, manager, *args, **kwargs: sound == manager.getNullSound(),
        load=new_sound,
        spare=new_sound,
    )
    declare(managers, "get_sound", sound)
    if gate.is_replay:
        for name in (*spellings("create_audio_manager"), "create_AudioManager"):
            if hasattr(managers, name):
                gate.patcher.replace(managers, name, staticmethod(silent_manager))
