"""Functions that save a value from native code, past the check of files. A replay compares the value.

The gate looks through this module's frames, as through its own.
"""

from typing import Any
from zlib import crc32

from ....runtime.faults import attempt
from ....runtime.threads import hide_our_frames
from ...gate import gate
from ...source import Call, Nature, Source
from ..kinds import nothing


def declare_saver(owner: Any, name: str, bytes_of: Call) -> None:
    """`bytes_of` gets the call's arguments. It gives None for what may differ in an exact replay."""
    label = f"{owner.__name__}.{name}"

    def digest(result: None, /, *args: Any, **kwargs: Any) -> int | None:
        data = attempt(lambda: bytes_of(*args, **kwargs))
        return None if data is None else crc32(data)

    def compare(recorded: int | None, call: Call, /, *args: Any, **kwargs: Any) -> None:
        if recorded is not None and gate.tape and not gate.is_fed:
            if digest(None, *args, **kwargs) not in (None, recorded):
                gate.tape.give_up(f"what it saves with {label} differs from the recorded run")

    def save(*args: Any, **kwargs: Any) -> Any:
        try:
            result = plain(*args, **kwargs)
            check(*args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise
        return result

    source = Source(
        f"a check of {label}", Nature.STREAM, save=digest, load=compare, spare=nothing, look=nothing
    )
    plain, check = getattr(owner, name), gate.through(source, nothing)
    gate.patcher.stand_in(owner, name, save)
