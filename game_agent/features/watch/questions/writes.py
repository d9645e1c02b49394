"""The errand that finds the last change of a value.

It compares the value at every event. Only a traced tick tells which statement made a change. Any other is
skimmed, which tells whether it had one.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import FrameType, NoneType

from .....protocol.messages.base import Reply
from .....protocol.messages.control import StopReason
from .....protocol.messages.live import Watch
from .....protocol.messages.past import GoToSpot, Spot
from .....protocol.messages.questions import Anchor, FindWrite, Mark, Subject, WriteFound
from ....breakpoints.hits import CONDITION_ERRORS, TookTooLong, describe_failure, within_time
from ....control.control import Control
from ....control.deeds import Deed, deeds
from ....control.errands import Errands
from ....inspection.attributes import MISSING, native_of
from ....runtime.cpython.untraced import untraced
from ....runtime.hooks import Hook
from ....runtime.threads import game_frames
from ....tracing.code_index import CodeIndex
from ....world.gate import gate
from ..paths import Path
from ..sameness import Sameness, kinds_in
from ..snapshots import is_partial
from ..watched import Watched
from ..write_hooks import WriteHooks
from .course import AFTER_EVENTS, Course, place_of
from .meanings import PathAgain, as_variable_of
from .routes import is_call
from .skimming import Skimming
from .tracking import Tracker, is_sure_origin
from .writers import Writer, Writers

_CHANGES_KEPT = 64  # more than are shown at one place
_MOST_QUOTED = 60


@dataclass
class _Change:
    tick: int
    ordinal: int
    near: Mark | None
    message: str = ""  # empty if its tick was not traced
    old: str = ""
    new: str = ""
    note: str = ""
    by_thread: str = ""  # the note in case the writer has no more event in its tick
    is_users: bool = False
    stood_at: Writer | None = None  # the user, if within a statement
    is_origin: bool = False
    spot: Spot | None = None
    line: int = 0
    heir: Subject | None = None


class FindingWrite:
    """One errand."""

    def __init__(
        self, request: FindWrite, errands: Errands, index: CodeIndex, control: Control, thread_waits: Hook[[]]
    ) -> None:
        self._request, self._subject, self._index = request, request.subject, index
        anchor = request.subject.anchor
        self._course = course = Course(errands, request.before, *_spot_to_check(request))
        if anchor and anchor.mark.is_first:
            course.needed_ticks.add(anchor.mark.spot.tick)
        # The keys come first, so that they are there when the value is first read.
        self._keys = [Tracker(each, course, is_exact=True) for each in request.subject.keys]
        self._tracker = Tracker(anchor, course, is_exact=request.is_exact) if anchor else None
        self._watch: Watched | None = None
        self._kinds: object = None  # within its value
        self._sameness: Sameness | None = None  # with its value at the last look
        self._is_same: Callable[[], bool] | None = None  # the same along its path, within a traced tick
        self._writers = Writers(course, index)
        self._hooks = WriteHooks(lambda _: None, lambda _: None)  # they tell when a setter is running
        self._skimming = Skimming(control)
        self._skimming.may_have_changed.add(course.guard(self._on_skimmed_event))
        self._changes: deque[_Change] = deque(maxlen=_CHANGES_KEPT)
        self._unplaced: dict[int, list[_Change]] = {}  # by the thread at whose next event they show
        self._before = place_of(request.before)
        self._is_over = self._is_new = self._was_traced = False
        self._near: Mark | None = None
        self._ordinal = 0
        thread_waits.add(course.guard(self._on_wait))
        deeds.before_again.add(course.guard(self._before_deed))
        deeds.after_again.add(course.guard(self._after_deed))

    def begin(self) -> Reply:
        course = self._course
        if self._tracker:
            self._tracker.guesses_again = True
            self._tracker.picked.add(self._follow)
        else:
            course.passed.add(self._follow_from_hold)
        course.is_traced = self._is_traced
        course.passed.add(self._on_place)
        course.tick_begins.add(lambda: untraced(self._on_tick_begins))
        return course.begin(self._request, self._conclude)

    def _follow_from_hold(self, _: FrameType | None) -> None:
        self._course.passed.remove(self._follow_from_hold)
        self._follow(None)

    def _follow(self, mark: Mark | None) -> None:
        subject = self._subject
        keys = [each.current for each in self._keys]
        path = PathAgain(subject, self._tracker.value if self._tracker else NoneType, keys)
        self._near, self._is_new = mark, bool(mark and mark.is_first)
        request = Watch(0, 0, 0, subject.text, subject.condition)
        self._watch = Watched(request, path, is_new=self._is_new, takes_any_size=True)
        self._kinds = self._kinds_in(MISSING if self._is_new else path.walk()[-1])
        self._sameness = self._is_same = None
        self._changes.clear()  # they were another's
        self._unplaced.clear()
        self._writers.words = self._watch.words
        self._hooks.listen_to(self._watch.targets)

    # Which ticks are traced.

    def _is_traced(self, tick: int) -> bool:
        is_wanted = tick >= self._request.traces_from or tick == self._request.traces_also
        return is_wanted and bool(self._watch) and not self._is_over

    def _on_tick_begins(self) -> None:
        is_traced, self._ordinal = self._course.odometer.is_on, 0
        if is_traced and not self._was_traced:
            self._writers.begin()
        self._was_traced = is_traced
        if self._tracker and not self._is_over:
            self._near = self._tracker.mark_here() or self._near
        self._skim_on()

    def _skim_on(self) -> None:
        """After a look. One change is all that a skimmed tick has to tell of."""
        if not (self._watch and self._request.skims):
            return
        if self._is_over or self._course.odometer.is_on or self._ordinal:
            self._skimming.rest()
        else:
            path = self._watch.path
            self._skimming.compare(self._quick_test(path), path, self._tracker and self._tracker.value())

    def _quick_test(self, path: Path) -> Callable[[], bool]:
        return (self._sameness or Sameness(path.walk()[-1])).along(path)

    # Looking.

    def _on_place(self, top: FrameType | None) -> None:
        course = self._course
        if course.is_at_end_of_tick:
            untraced(self._at_end_of_tick, top)
        else:
            assert top
            if self._watch and not (self._is_in_setter() or (self._is_same and self._is_same())):
                self._look(course.place[1], top)
                self._is_same = self._quick_test(self._watch.path)
            for change in self._unplaced.pop(course.place[1], ()):
                self._place(change, top)
            self._writers.note(top)
        if course.place[0] == self._before[0] and course.is_at(self._request.before):
            self._is_over = True
            self._place_the_rest(top)

    def _at_end_of_tick(self, top: FrameType | None) -> None:
        course, watch = self._course, self._watch
        if self._is_over or not watch or course.place[0] < course.start:
            return
        self._look(_this_thread(), None)
        self._place_the_rest(top)
        self._hooks.listen_to(watch.targets)

    def _on_skimmed_event(self, frame: FrameType) -> None:
        if not self._is_in_setter():
            self._look(_this_thread(), frame)
            self._skim_on()

    def _is_in_setter(self) -> bool:
        """As for a watch, a setter's own writes belong to the line that called it."""
        return threading.get_ident() in self._hooks.writing and not (self._watch and self._watch.slow)

    def _on_wait(self) -> None:
        """Another thread may run next, and is not to be blamed."""
        if self._course.odometer.is_on:
            self._before_deed()
        elif frame := game_frames().get(threading.get_ident()):
            self._skimming.on_event(frame)

    def _before_deed(self) -> None:
        self._look(_this_thread(), game_frames().get(threading.get_ident()))

    def _after_deed(self, deed: Deed) -> None:
        self._look(_this_thread(), None, deed)
        self._skim_on()

    def _kinds_in(self, value: object) -> object:
        """For a watch an equal value is no change, whatever its type."""
        return None if self._request.is_for_watch else kinds_in(value)

    def _has_changed(self, watch: Watched, chain: list[object]) -> bool:
        value, is_there = chain[-1], chain[0] is not None
        if self._sameness and self._sameness.holds_for(value):
            return False
        kinds, self._kinds = self._kinds, self._kinds_in(value)
        self._sameness = Sameness(value) if is_there else None
        return is_there and (kinds != self._kinds or watch.differs(chain))

    def _look(self, thread: int, frame: FrameType | None, deed: Deed | None = None) -> None:
        """The condition is tried only if the writer's `frame` is known."""
        watch, course = self._watch, self._course
        if not watch or self._is_over:
            return
        chain, is_traced, is_origin = watch.path.walk(), course.odometer.is_on, self._is_new
        self._is_new &= not is_traced or deed is not None
        self._is_same = None
        if not self._has_changed(watch, chain):
            if not (is_traced and frame) and watch.has_moved(chain):
                watch.remember(chain)
            return
        old, old_text, before = watch.old, watch.text, watch.snapshot
        watch.remember(chain)
        if deed and self._request.is_for_watch:
            return
        try:
            frame = frame or (game_frames().get(threading.get_ident()) if is_traced else None)
            if frame and not within_time(watch.is_wanted, frame, old, chain):
                return
        except TookTooLong as error:
            course.fail(describe_failure(self._subject.condition, error))
        except CONDITION_ERRORS:
            return
        change = _Change(course.tick, self._ordinal, self._near, is_users=bool(deed), is_origin=is_origin)
        self._ordinal += 1
        if course.tick == self._before[0] and 0 <= self._request.most <= change.ordinal:
            return
        self._changes.append(change)
        if is_traced:
            change.message = watch.describe_change(old_text, before)
            change.old, change.new = old_text, watch.text
            change.note, change.by_thread = _note_of(deed) if deed else "", _whereabouts(self._index)
            if deed and deed.within:
                depth = len(course.odometer.own_frames(deed.within[0]))
                change.stood_at = Writer(depth, deed.within[1], note=change.note)
            self._unplaced.setdefault(thread, []).append(change)

    # Where a change is shown.

    def _place(self, change: _Change, top: FrameType) -> None:
        course, writer = self._course, self._writers.at(top)
        depth = course.odometer.call_of(top).depth
        if change.is_users:
            writer = change.stood_at or Writer(depth, is_ahead=not course.exit, note=change.note)
        elif change.is_origin and (anchor := self._subject.anchor):
            assert self._tracker
            change.heir = as_variable_of(top, self._tracker.value(), self._subject, course.spot)
            if not is_sure_origin(anchor):
                writer = writer._replace(note="as it first comes within reach of the game's variables")
            elif is_call(anchor.kind) and not writer.note:
                writer = writer._replace(note=f"as an argument of {top.f_code.co_qualname}")
            elif is_call(anchor.kind):
                writer = Writer(depth, is_ahead=True, note="as an argument that a library has passed")
        change.spot = replace(course.spot, depth=writer.depth, is_at_statement=writer.is_ahead)
        change.line, change.note = writer.line, writer.note

    def _place_the_rest(self, top: FrameType | None) -> None:
        course = self._course
        depth = len(course.odometer.own_frames(top))
        for thread, changes in self._unplaced.items():
            for change in changes:
                if thread != _this_thread():
                    change.note = change.by_thread
                if not course.is_at_end_of_tick:
                    change.spot = replace(course.spot, depth=depth, is_at_statement=not course.exit)
                elif depth:
                    change.spot = Spot(course.tick, _this_thread(), AFTER_EVENTS, depth)
                else:
                    change.spot = Spot(course.tick + 1, _this_thread(), is_at_statement=True)
                    change.note = change.note or "by a library, just before this line"
        self._unplaced.clear()

    def _conclude(self) -> WriteFound:
        request, tracker = self._request, self._tracker
        anchor = tracker.earliest if tracker else None
        changes = list(self._changes)
        while (
            request.skips_here and changes and (spot := changes[-1].spot) and place_of(spot) == self._before
        ):
            changes.pop()
        if tracker and not (tracker.is_right if changes else tracker.has_seen_all):
            return WriteFound(anchor, is_followed=False)
        if not changes:
            return WriteFound(anchor)
        change = changes[-1]
        near = Anchor(anchor.kind, change.near) if anchor and change.near else None
        found = WriteFound(
            anchor, True, change.tick, near, None, change.ordinal, change.is_origin, change.heir
        )
        if not change.spot:
            return found
        message = ", ".join(filter(None, [change.message, change.note]))
        if self._watch and is_partial(self._watch.snapshot):
            message += "; of its deepest or longest parts, only the length was compared"
        if self._watch and (native := native_of(self._watch.path.walk()[-1])) and native[1].picture:
            message += "; its pixels were not compared"
        details = {"old": change.old, "new": change.new}
        return replace(
            found, arrival=GoToSpot(change.spot, StopReason.WATCH, message, details, [], change.line)
        )


def _spot_to_check(request: FindWrite) -> list[Spot]:
    anchor = request.subject.anchor
    return [anchor.mark.spot] if anchor and not request.is_exact else []


def _this_thread() -> int:
    lane = gate.lanes.get(threading.get_ident())
    return lane.number if lane else -1


def _note_of(deed: Deed) -> str:
    if deed.kind not in ("statement", "expression"):
        return f"by your {deed.kind}"
    text = str(deed.details[0])
    quoted = text if len(text) <= _MOST_QUOTED else text[:_MOST_QUOTED] + "…"
    return f"by your `{'!' if deed.kind == 'statement' else 'print '}{quoted}`"


def _whereabouts(index: CodeIndex) -> str:
    frame = game_frames().get(threading.get_ident())
    while frame and not index.is_game_code(frame.f_code):
        frame = frame.f_back
    place = f" at {os.path.basename(frame.f_code.co_filename)}:{index.line_of(frame)}" if frame else ""
    return f"not by this line, but by another thread{place}"
