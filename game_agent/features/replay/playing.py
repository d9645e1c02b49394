"""What the two ways of playing a recording share: giving the game a stored value, or a spare one."""

import errno
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from ....recording.reader import Recording
from ...world.source import NOTHING, Call, Nature, Source
from ...world.tape import Tape
from .errors import load_error


class Playing(Tape):
    is_replay = True

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._last: dict[object, Any] = {}  # of each source, as saved

    def kept(self, digest: bytes) -> bytes:
        return self.recording.blob(digest)

    def notes(self, name: str) -> list[Any]:
        return self.recording.all_notes(name)

    def each_note(self, name: str, listener: Callable[[Any], object]) -> None:
        self.recording.each_note(name, listener)

    def give(self, source: Source, failed: bool, data: Any, call: Call, args: Any, kwargs: Any) -> Any:
        if failed:
            raise self._error_from(data)
        if not source.key:
            self.remember(source, data, args, kwargs)
        elif type(data) in (list, dict):  # a fact is given again, and the game may change what it gets
            data = deepcopy(data)
        return source.load(data, call, *args, **kwargs) if source.load else data

    def give_spare(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        last = self.last(source, args, kwargs)
        if source.spare:
            return source.spare(last, call, *args, **kwargs)
        if source.nature is Nature.EFFECT:
            raise OSError(errno.EPERM, f"a replay has no effect, so it does not call {source.name}")
        if source.nature is Nature.STATE and last is not NOTHING:
            return self.give(source, False, last, call, args, kwargs)
        return call(*args, **kwargs)

    def remember(self, source: Source, data: Any, args: Any, kwargs: Any) -> None:
        self._last[_subject(source, args, kwargs)] = data

    def last(self, source: Source, args: Any, kwargs: Any) -> Any:
        return self._last.get(_subject(source, args, kwargs), NOTHING)

    def _error_from(self, data: Any) -> BaseException:
        try:
            return load_error(data)
        except Exception as error:
            self.give_up(f"the recorded run got an error that cannot be made again ({error})")
            raise


def _subject(source: Source, args: Any, kwargs: Any) -> object:
    """One axis of a joystick, say, has its own last value."""
    if source.about and source.nature is Nature.STATE:
        return source.name, repr(source.about(*args, **kwargs))
    return source.name
