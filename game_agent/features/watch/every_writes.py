"""Looks before and after each write that a watch on a whole class hears of."""

import gc
import sys
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from threading import get_ident
from types import FrameType
from typing import Any, NamedTuple

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import MISSING, address_of, type_name
from ...runtime import forks
from ...runtime.faults import as_game, guarded
from ...runtime.hooks import Hook
from ...runtime.limits import explain
from ...runtime.threads import InAgent, hide_our_frames, in_agent, is_agent_frame
from .belongings import Belongings, Owner
from .every import LAST, Before, EveryWatched
from .turn import Turn
from .watched import EARLIER, text_of
from .write_hooks import Around

_LOOKS_A_TICK = 100  # for changes that nothing has told of
_MOST_ELUSIVE = 8  # objects of one watch that are compared after every line for that reason
_Change = tuple[dict[str, object], dict[str, str]]  # the names for a condition, and texts for the report


class Touch(NamedTuple):
    statement: int
    owners: set[Owner]  # whose values it may change
    is_traced: bool  # so only its end tells that it has made its last write


class EveryWrites:
    def __init__(
        self,
        report: Callable[[Watch, FrameType, str, dict[str, str], int], None],
        notify: Callable[[str], object],
        end: Callable[[int, str], None],
        turn: Turn,
    ) -> None:
        self.watches: dict[int, EveryWatched] = {}
        self.belongings = Belongings()
        self.has_grown: Hook[[]] = Hook()  # it takes more checks
        self.eludes: Hook[[object]] = Hook()  # that object has changed unheard
        self.touched: dict[int, Touch] = {}  # by frame
        self._report, self._notify, self._end, self._turn = report, notify, end, turn
        self._lock = forks.new_lock()  # for each watch's `befores`
        self._exposed: Container[int] = ()
        self._unreported: set[Owner] = set()  # that had changed before the user could change them

    def add(self, watch: EveryWatched) -> None:
        self.watches[watch.request.number] = watch
        for target in watch.objects():
            self._meet(watch, target)
            if address_of(target) not in watch.known:
                with self._lock, suppress(LocalError):
                    self._follow(watch, target, watch.read(target))  # which says what it may miss

    def meet_unhooked(self, kinds: Container[type]) -> None:
        """Those classes are new, and their own `__setattr__` may have kept their writes from us."""
        for watch in list(self.watches.values()):
            for target in watch.objects():
                if type(target) in kinds and not watch.is_root(type(target)):
                    self._meet(watch, target)
                    explain(
                        f"all {watch.request.expression} covers {type_name(type(target))} only from the end "
                        "of the tick that defined it, since it has its own __setattr__"
                    )

    def remove(self, number: int) -> None:
        with self._lock:
            if watch := self.watches.pop(number, None):
                for address in list(watch.known):
                    self.belongings.remove((number, address))
                if not self.watches:
                    self.belongings.clear()

    def hooks(self) -> dict[type, Around]:
        return {kind: self._write for it in list(self.watches.values()) for kind in it.classes_to_hook()}

    def _meet(self, watch: EveryWatched, target: object) -> None:
        if watch.is_new(target):
            with self._lock:
                watch.meet(target)
                self.belongings.add_object((watch.request.number, address_of(target)), target)
                self._accept(watch, target)

    def _accept(self, watch: EveryWatched, target: object, writer: FrameType | None = None) -> None:
        """Under the lock. A getter with an effect ends the watch at the next write."""
        try:
            watch.befores.setdefault(address_of(target), {})[LAST] = watch.before(target, writer)
            self._follow(watch, target, watch.read(target))
        except LocalError:
            _forget(watch, address_of(target), LAST)

    def _follow(self, watch: EveryWatched, target: object, value: object) -> None:
        owner = watch.request.number, address_of(target)
        is_heard = owner[1] in watch.known and self.belongings.set_value(owner, value)
        if not watch.is_known_partial and (limit := watch.limit_for(target, value, is_heard=is_heard)):
            watch.is_known_partial = True
            self._notify(limit)

    # Assignments.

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
            if watch.is_new(target):
                with InAgent():
                    self._meet(watch, target)
            if watch.may_change(target, written) and (writer := _writer()):
                with InAgent():
                    if touched := self.touched.get(address_of(writer)):  # `+=` has changed it in place
                        self.look_at_touched(writer, touched.statement, 0)
                    self._look_for_unseen(watch, target, writer)
                    watches.append(watch)
                    self._turn.take(writer)
                    self._note(watch, target, writer)

    def _note(self, watch: EveryWatched, target: object, writer: FrameType) -> None:
        try:
            with self._lock:
                before = watch.before(target, writer)
                watch.befores.setdefault(address_of(target), {}).setdefault(get_ident(), before)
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
        if self.belongings.has_grown:
            self.has_grown()
        for watch, change in changes:
            if writer:
                self._tell(watch, target, change, writer, line)

    def _tell(
        self,
        watch: EveryWatched,
        target: object,
        change: _Change,
        writer: FrameType,
        line: int,
        when: str = "",
    ) -> None:
        names, values = change
        if self.watches.get(watch.request.number) is watch:
            remark = watch.condition.judge(writer, names, has_both=names["new"] is not MISSING)
            if remark is not None:
                self._report(
                    watch.request, writer, _describe(watch, target, change) + when + remark, values, line
                )

    def _compare(self, watch: EveryWatched, target: object, who: int) -> _Change | None:
        befores = watch.befores.get(address_of(target), {})
        before = befores.get(who) if who == LAST else _forget(watch, address_of(target), who)
        try:
            self._follow(watch, target, new := watch.read(target))
            if not before or not before.differs_from(new):
                return None
            if befores:  # the others who are writing to it start from this value
                befores.update(dict.fromkeys(befores, watch.before(target, None)))
        except LocalError:  # the next write ends that watch
            return None
        if not before.old:
            return None
        return {watch.name: new, "obj": target, "old": before.old(new), "new": new}, {"old": before.text}

    # Changes in place, and calls of libraries.

    def touch(self, writer: FrameType, statement: int, owners: Iterable[Owner], *, is_traced: bool) -> None:
        """That statement is about to do what may change their values."""
        touch = self.touched.pop(address_of(writer), None)
        if not touch or touch.statement != statement:
            touch = Touch(statement, set(), is_traced)
        for owner in set(owners) - touch.owners:
            if found := self._find(owner):
                self._look_for_unseen(*found, writer)
                touch.owners.add(owner)
        self.touched[address_of(writer)] = touch

    def look_at_touched(self, writer: FrameType, statement: int, line: int) -> None:
        """With a `line`, that statement is over."""
        touch = self.touched.get(address_of(writer))
        if touch and touch.statement == statement:
            for found in filter(None, map(self._find, sorted(touch.owners))):
                self._look(found[1], [found[0]], LAST, writer, line)
            if touch.is_traced and not line:
                return
        self.touched.pop(address_of(writer), None)

    def owners(self) -> list[Owner]:
        return [(number, it) for number, watch in list(self.watches.items()) for it in list(watch.known)]

    def objects_of(self, owners: Iterable[Owner]) -> list[object]:
        return [found[1] for owner in owners if (found := self._find(owner))]

    def _find(self, owner: Owner) -> tuple[EveryWatched, object] | None:
        watch = self.watches.get(owner[0])
        target = weak() if watch and (weak := watch.known.get(owner[1])) else None
        return None if watch is None or target is None else (watch, target)

    # Changes that nothing has told of.

    def at_tick_end(self, frame: FrameType | None) -> None:
        with self._lock:
            for number, watch in list(self.watches.items()):
                for address in watch.drop_the_dead():
                    self.belongings.remove((number, address))
        if self.belongings.has_grown:
            self.has_grown()
        for watch in list(self.watches.values()) if frame else ():
            for address in watch.next_in_turn(_LOOKS_A_TICK):
                if frame and (found := self._find((watch.request.number, address))):
                    self._look_for_unseen(*found, frame)

    def _look_for_unseen(self, watch: EveryWatched, target: object, frame: FrameType) -> None:
        owner = watch.request.number, address_of(target)
        with self._lock:
            is_amid_write = len(watch.befores.get(owner[1], ())) != 1 or owner[1] in self._exposed
            if is_amid_write or any(owner in it.owners for it in list(self.touched.values())):
                return
            if not (watch.has_changed(target) and (change := self._compare(watch, target, LAST))):
                return
        explain(
            f"all {watch.request.expression} changed with no write that Hitstop could hear. Up to "
            f"{_MOST_ELUSIVE} objects that do so are looked at after every line, and the game runs slower; "
            "in the others such a change is not seen if it is soon undone"
        )
        if len(watch.elusive) < _MOST_ELUSIVE:
            watch.elusive.add(owner[1])
            self.eludes(target)
        self._tell(watch, target, change, frame, 0, EARLIER)

    def is_elusive(self, address: int) -> bool:
        return any(address in watch.elusive for watch in list(self.watches.values()))

    def tell_last_changes(self) -> None:
        with self._lock, InAgent():
            for watch, target in filter(None, map(self._find, self.owners())):
                if watch.has_changed(target) and (change := self._compare(watch, target, LAST)):
                    self._notify(f"{_describe(watch, target, change)}, some time before the game's end")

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

    def look_before_exposing(self, target: object, frame: FrameType) -> None:
        for watch in list(self.watches.values()):
            if watch.covers(target) and not watch.is_new(target):
                self._look_for_unseen(watch, target, frame)

    def expose(self, target: object, writer: FrameType | None) -> None:
        for watch in list(self.watches.values()):
            if watch.covers(target) and address_of(target) not in self._exposed:
                self._meet(watch, target)
                with self._lock:
                    self._accept(watch, target, writer)

    def keep_exposed(self, addresses: Container[int]) -> None:
        with self._lock:
            self._exposed = addresses
            for watch in list(self.watches.values()):
                for address in watch.befores.keys() - watch.known.keys():
                    if address not in addresses:
                        _forget(watch, address, LAST)

    def look_at_exposed(self, objects: list[object], writer: FrameType, line: int) -> None:
        for target in objects:
            watches = [it for it in list(self.watches.values()) if it.may_change(target, it.name)]
            if watches := [it for it in watches if it.has_changed(target)]:
                self._look(target, watches, LAST, writer, line)

    # What the user changes is no news.

    def note_unreported(self) -> None:
        with self._lock:
            self._unreported = {
                it for it in self.owners() if (own := self._find(it)) and own[0].has_changed(own[1])
            }

    def accept_changes(self, exposed: list[object]) -> None:
        with self._lock:
            unreported, self._unreported = self._unreported, set()
            for number, watch in list(self.watches.items()):
                for target in (*exposed, *self.objects_of((number, it) for it in list(watch.known))):
                    if (number, address_of(target)) not in unreported and watch.has_changed(target):
                        self._accept(watch, target)


def _describe(watch: EveryWatched, target: object, change: _Change) -> str:
    names, values = change
    values |= {"new": text_of(names["new"]), "object": text_of(target)}
    values["old"] = values["old"] or text_of(names["old"])
    names.clear()  # a stop keeps nothing alive
    return "{}.{}: {old} → {new} on {object}".format(type_name(type(target)), watch.name, **values)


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
