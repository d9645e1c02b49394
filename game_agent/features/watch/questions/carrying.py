"""Takes a watch along to another place in the run, so that it stays with its object."""

from functools import partial
from types import FrameType

from .....protocol.messages.base import Reply
from .....protocol.messages.live import Watch, Watching
from .....protocol.messages.questions import Anchor, Anchored, CarryAnchor, FindEarliest, Mark, WatchSubject
from ....control.errands import Errands
from ..watched import Watched
from ..watches import Watches
from .course import Course
from .holding import Held
from .meanings import PathAgain
from .routes import Route, census
from .tracking import Tracker, at_mark, is_birth


def carry_anchor(request: CarryAnchor, errands: Errands) -> Reply:
    anchor = request.anchor
    course = Course(errands, request.spot, *([] if is_birth(anchor.mark) else [anchor.mark.spot]))
    tracker, seen = Tracker(anchor, course, is_exact=True), Held[Route]()

    def on_place(_: FrameType | None) -> None:
        if course.is_at(request.spot):
            for value, route in census(anchor.kind):
                seen.add(value, route)

    def conclude() -> Anchored:
        route = seen.note_of(tracker.value())
        return Anchored(Anchor(anchor.kind, Mark(request.spot, route)) if route else None)

    course.passed.add(on_place)
    return course.begin(request, conclude)


def find_earliest(request: FindEarliest, errands: Errands) -> Reply:
    course = Course(errands, request.anchor.mark.spot)
    tracker = Tracker(request.anchor, course, is_exact=False)
    return course.begin(request, lambda: Anchored(tracker.earliest))


def watch_subject(request: WatchSubject, watches: Watches) -> Watching:
    subject = request.subject
    watch = Watch(request.stop, 0, request.number, subject.text, subject.condition, request.logs)
    path = PathAgain(subject, lambda: None, [partial(at_mark, each) for each in subject.keys])
    if subject.anchor:
        path.hold(at_mark(subject.anchor))
    return watches.keep(Watched(watch, path))
