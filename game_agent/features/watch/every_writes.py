"""Looks before and after each write that a watch on a whole class hears of."""

import gc
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from threading import get_ident
from types import FrameType
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import MISSING, address_of, type_name
from ...runtime import forks
from ...runtime.faults import as_game, guarded
from ...runtime.threads import InAgent, hide_our_frames, in_agent, is_agent_frame
from .every import Before, EveryWatched
from .snapshots import changes_unseen, snapshot
from .turn import Turn
from .watched import text_of
from .write_hooks import Around

_EXPOSED = 0  # in place of a thread: whoever has the object's `__dict__`


class EveryWrites:
    def __init__(
        self,
        report: Callable[[Watch, FrameType, str, dict[str, str], int], None],
        notify: Callable[[str], object],
        end: Callable[[int, str], None],
        turn: Turn,
    ) -> None:
        self.watches: dict[int, EveryWatched] = {}
        self._report, self._notify, self._end, self._turn = report, notify, end, turn
        self._lock = forks.new_lock()  # for each watch's `befores`

    def hooks(self) -> dict[type, Around]:
        return {kind: self._write for it in list(self.watches.values()) for kind in it.classes_to_hook()}

    def _write(self, target: object, method: Any, *arguments: object) -> None:
        watches: list[EveryWatched] = []
        try:
            if arguments and get_ident() not in in_agent:
                self._look_before(target, arguments[0], watches)
            as_game(method, *arguments)
        except BaseException as error:
            hide_our_frames(error)
            raise
        finally:  # a setter may raise after it has written
            if watches:
                self._look_after(target, watches)

    @guarded
    def _look_before(self, target: object, written: object, watches: list[EveryWatched]) -> None:
        for watch in list(self.watches.values()):
            if watch.may_change(target, written) and (writer := _writer()):
                watches.append(watch)
                self._turn.take(writer)
                with InAgent():
                    self._note(watch, target, get_ident(), writer)

    def _note(self, watch: EveryWatched, target: object, who: int, writer: FrameType | None) -> None:
        try:
            with self._lock:
                before = watch.before(target, writer)
                watch.befores.setdefault(address_of(target), {}).setdefault(who, before)
        except LocalError as error:
            self._end(watch.request.number, str(error))

    @guarded
    def _look_after(self, target: object, watches: list[EveryWatched]) -> None:
        with InAgent():
            self._look(target, watches, get_ident(), _writer())

    def _look(
        self, target: object, watches: list[EveryWatched], who: int, writer: FrameType | None, line: int = 0
    ) -> None:
        """At all of them before the first stop, at which the user may assign."""
        try:
            with self._lock:
                changes = [(it, change) for it in watches if (change := self._compare(it, target, who))]
        finally:
            self._turn.leave()
        for watch, (names, values) in changes:
            is_set = self.watches.get(watch.request.number) is watch
            if is_set and writer:
                remark = watch.condition.judge(writer, names, has_both=names["new"] is not MISSING)
                if remark is not None:
                    values |= {"new": text_of(names["new"]), "object": text_of(target)}
                    values["old"] = values["old"] or text_of(names["old"])
                    subject = f"{type_name(type(target))}.{watch.name}"
                    message = "{}: {old} → {new} on {object}".format(subject, **values)
                    names.clear()  # a stop keeps nothing alive
                    self._report(watch.request, writer, message + remark, values, line)

    def _compare(
        self, watch: EveryWatched, target: object, who: int
    ) -> tuple[dict[str, object], dict[str, str]] | None:
        befores = watch.befores.get(address_of(target), {})
        before = befores.get(who) if who == _EXPOSED else _forget(watch, address_of(target), who)
        try:
            new = watch.read(target)
            if not before or (before.old and snapshot(new) == before.snapshot):
                return None
            if befores:  # the others who are writing to it start from this value
                befores.update(dict.fromkeys(befores, watch.before(target, None)))
        except LocalError:  # the next write ends that watch
            return None
        if not watch.is_known_partial and new is not MISSING and changes_unseen(new):
            watch.is_known_partial = True
            self._notify(
                f"all {watch.request.expression} misses what changes a {type_name(type(new))} in place, "
                f"with `+=` or a method; a watch on one object's {watch.name} looks for such changes too"
            )
        if not before.old:
            return None
        return {watch.name: new, "obj": target, "old": before.old(new), "new": new}, {"old": before.text}

    # Writes that go past the class.

    def objects(self, *, with_dicts: bool = False) -> list[object]:
        """To ask an object for its `__dict__` would make one, which slows it."""
        return [
            it
            for watch in list(self.watches.values())
            for it in watch.objects()
            if not with_dicts or any(type(part) is dict for part in gc.get_referents(it))
        ]

    def may_change(self, target: object, name: str) -> bool:
        """`name` is empty if it may be any."""
        return any(it.may_change(target, name or it.name) for it in list(self.watches.values()))

    def expose(self, target: object, writer: FrameType | None) -> None:
        for watch in list(self.watches.values()):
            if watch.covers(target):
                self._note(watch, target, _EXPOSED, writer)

    def keep_exposed(self, addresses: Container[int]) -> None:
        with self._lock:
            for watch in list(self.watches.values()):
                for address in [each for each in watch.befores if each not in addresses]:
                    _forget(watch, address, _EXPOSED)

    def look_at_exposed(self, objects: list[object], writer: FrameType, line: int) -> None:
        for target in objects:
            if watches := [it for it in list(self.watches.values()) if it.may_change(target, it.name)]:
                self._look(target, watches, _EXPOSED, writer, line)

    def accept_changes(self, exposed: list[object]) -> None:
        with self._lock, suppress(LocalError):
            for watch in list(self.watches.values()):
                for target in exposed:
                    if _EXPOSED in (befores := watch.befores.get(address_of(target), {})):
                        befores[_EXPOSED] = watch.before(target, None)


def _forget(watch: EveryWatched, address: int, who: int) -> Before | None:
    befores = watch.befores.get(address, {})
    before = befores.pop(who, None)
    if not befores:
        watch.befores.pop(address, None)
    return before


def _writer() -> FrameType | None:
    """A check, or a watch on this one object, may lie between."""
    frame = sys._getframe().f_back
    while frame and is_agent_frame(frame):
        frame = frame.f_back
    return frame
