"""Takes a watch along to another place in the run, so that it stays with its object."""

from dataclasses import replace
from types import FrameType

from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply
from .....protocol.messages.live import Watch, Watching
from .....protocol.messages.questions import Anchor, CarryAnchor, Described, Mark, WatchSubject
from ....control.errands import Errands
from ....inspection.attributes import MISSING
from ..watched import Watched
from ..watches import Watches
from .course import Course
from .holding import Held
from .meanings import PathAgain
from .routes import Route, census, find
from .tracking import LOST, Tracker, is_birth


def carry_anchor(request: CarryAnchor, errands: Errands) -> Reply:
    anchor = request.subject.anchor
    assert anchor
    course = Course(errands, request.spot, *([] if is_birth(anchor.mark) else [anchor.mark.spot]))
    tracker, seen = Tracker(anchor, course, is_exact=True), Held[Route]()

    def on_place(_: FrameType | None) -> None:
        if course.is_at(request.spot):
            for value, route in census(anchor.kind):
                seen.add(value, route)

    def conclude() -> Described:
        if not (route := seen.note_of(tracker.value())):
            return Described()
        return Described(replace(request.subject, anchor=Anchor(anchor.kind, Mark(request.spot, route))))

    course.passed.add(on_place)
    return course.begin(request, conclude)


def watch_subject(request: WatchSubject, watches: Watches) -> Watching:
    subject, value = request.subject, None
    if subject.anchor and (value := find(subject.anchor.mark.route, subject.anchor.kind)) is MISSING:
        raise LocalError(LOST)
    watch = Watch(request.stop, 0, request.number, subject.text, subject.condition, request.logs)
    path = PathAgain(subject, lambda: None)
    if subject.anchor:
        path.hold(value)
    return watches.keep(Watched(watch, path))
