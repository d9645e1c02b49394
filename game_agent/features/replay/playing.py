"""What the two ways of playing a recording share: giving the game a stored value or a spare one, and the user
a true one or none."""

import errno
from collections.abc import Callable
from copy import deepcopy
from threading import get_ident
from typing import Any

from ....recording.reader import Recording
from ...world.gate import gate
from ...world.looks import lookers, refuse
from ...world.source import NOTHING, Call, Nature, Source
from ...world.tape import Tape
from .errors import load_error
from .onlookers import is_for_the_user, keep_refusals


class Playing(Tape):
    is_replay = True

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._last: dict[object, Any] = {}  # of each source, as saved
        keep_refusals()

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

    def look(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        if self.is_test or source.nature is Nature.ORDER or not is_for_the_user():
            return self._give_known(source, call, args, kwargs, self.give_spare)
        lookers.add(ident := get_ident())
        try:  # aside, since a condition may be compiled into the game's code
            return gate.aside(self._give_known, source, call, args, kwargs, self._give_look)
        finally:
            lookers.discard(ident)

    def known_fact(self, name: str, key: object) -> tuple[bool, Any] | None:
        """The last that the game has read: whether it is an error, and the value."""
        raise NotImplementedError

    def _give_known(self, source: Source, call: Call, args: Any, kwargs: Any, otherwise: Call) -> Any:
        if source.key and source.nature is not Nature.STREAM:
            if fact := self.known_fact(source.name, source.key(*args, **kwargs)):
                return self.give(source, *fact, call, args, kwargs)
        return otherwise(source, call, args, kwargs)

    def _give_look(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        last = self.last(source, args, kwargs)
        if source.look and (value := source.look(last, call, *args, **kwargs)) is not NOTHING:
            return value
        if source.nature is Nature.EFFECT:
            raise _no_effect(source)
        is_plain = not source.save and type(last) in (bool, int, float, str)
        is_about_this = source.nature is Nature.STATE and (source.about or not (args or kwargs))
        hint = f"; the game last got {last!r}" if is_plain and is_about_this else ""
        refuse(f"what {source.name} would give here", hint)

    def give_spare(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        last = self.last(source, args, kwargs)
        if source.spare:
            return source.spare(last, call, *args, **kwargs)
        if source.nature is Nature.EFFECT:
            raise _no_effect(source)
        if source.nature is Nature.STATE and last is not NOTHING:
            return self.give(source, False, last, call, args, kwargs)
        return call(*args, **kwargs)

    def remember(self, source: Source, data: Any, args: Any, kwargs: Any) -> None:
        self._last[_subject(source, args, kwargs) if source.about else source.name] = data

    def last(self, source: Source, args: Any, kwargs: Any) -> Any:
        return self._last.get(_subject(source, args, kwargs), NOTHING)

    def _error_from(self, data: Any) -> BaseException:
        try:
            return load_error(data)
        except Exception as error:
            self.give_up(f"the recorded run got an error that cannot be made again ({error})")
            raise


def _no_effect(source: Source) -> OSError:
    return OSError(errno.EPERM, f"a replay has no effect, so it does not call {source.name}")


def _subject(source: Source, args: Any, kwargs: Any) -> object:
    """One axis of a joystick, say, has its own last value."""
    if source.about and source.nature is Nature.STATE:
        return source.name, repr(source.about(*args, **kwargs))
    return source.name
