"""Looks before and after each write that a watch on a whole class hears of."""

import sys
from collections.abc import Callable
from threading import get_ident
from types import FrameType
from typing import Any

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import MISSING, address_of, type_name
from ...runtime.faults import as_game, guarded
from ...runtime.threads import InAgent, hide_our_frames, in_agent, is_agent_frame
from .every import Before, EveryWatched
from .snapshots import changes_unseen, snapshot
from .watched import text_of
from .write_hooks import Around

Look = tuple[EveryWatched, Before]


class EveryWrites:
    def __init__(
        self,
        report: Callable[[Watch, FrameType, str, dict[str, str]], None],
        notify: Callable[[str], object],
        end: Callable[[int, str], None],
    ) -> None:
        self.watches: dict[int, EveryWatched] = {}
        self._report, self._notify, self._end = report, notify, end

    def hooks(self) -> dict[type, Around]:
        return {kind: self._write for it in list(self.watches.values()) for kind in it.classes_to_hook()}

    def _write(self, target: object, method: Any, *arguments: object) -> None:
        looks: list[Look] = []
        try:
            if arguments and get_ident() not in in_agent:
                self._look_before(target, arguments[0], looks)
            as_game(method, *arguments)
        except BaseException as error:
            hide_our_frames(error)
            raise
        finally:  # a setter may raise after it has written
            for watch, _ in looks:
                watch.under_way.discard((get_ident(), address_of(target)))
            if looks:
                self._look_after(target, looks)

    @guarded
    def _look_before(self, target: object, written: object, looks: list[Look]) -> None:
        for watch in list(self.watches.values()):
            if watch.may_change(target, written) and (writer := _writer()):
                with InAgent():
                    try:
                        looks.append((watch, watch.before(target, writer)))
                        watch.under_way.add((get_ident(), address_of(target)))
                    except LocalError as error:
                        self._end(watch.request.number, str(error))

    @guarded
    def _look_after(self, target: object, looks: list[Look]) -> None:
        with InAgent():
            try:  # all of them before the first stop, at which the user may assign
                changes = [(watch, self._change(watch, target, before)) for watch, before in looks]
            except LocalError:  # the next write ends that watch
                return
            for watch, change in changes:
                if change and self.watches.get(watch.request.number) is watch:
                    self._report(watch.request, *change)

    def _change(
        self, watch: EveryWatched, target: object, before: Before
    ) -> tuple[FrameType, str, dict[str, str]] | None:
        new = watch.read(target)
        if not watch.is_known_partial and new is not MISSING and changes_unseen(new):
            watch.is_known_partial = True
            self._notify(
                f"all {watch.request.expression} misses what changes a {type_name(type(new))} in place, "
                f"with `+=` or a method; a watch on one object's {watch.name} looks for such changes too"
            )
        if not before.old or snapshot(new) == before.snapshot or not (writer := _writer()):
            return None
        names = {watch.name: new, "obj": target, "old": before.old(new), "new": new}
        if (remark := watch.condition.judge(writer, names, has_both=new is not MISSING)) is None:
            return None
        values = {"old": before.text or text_of(names["old"]), "new": text_of(new), "object": text_of(target)}
        message = "{}.{}: {old} → {new} on {object}".format(type_name(type(target)), watch.name, **values)
        return writer, message + remark, values


def _writer() -> FrameType | None:
    """A check, or a watch on this one object, may lie between."""
    frame = sys._getframe().f_back
    while frame and is_agent_frame(frame):
        frame = frame.f_back
    return frame
