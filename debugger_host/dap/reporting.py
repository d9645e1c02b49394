"""The model's events as the editor's."""

from dataclasses import dataclass

from ...protocol.messages.control import StopReason
from ..model.events import (
    Changed,
    Event,
    Exited,
    Joined,
    Listening,
    Logged,
    Noticed,
    Printed,
    Rejoined,
    Running,
    Searching,
    Stopped,
)
from ..model.game import Game
from ..model.topics import Topic
from ..text import safe_line
from . import breakpoints, overview, stack, watchpoints
from .framing import Json
from .references import Containers, Frames
from .session import Session
from .sources import describe_source, warn_if_edited

_REASONS = {StopReason.ERROR: "exception", StopReason.WATCH: "data breakpoint"}
_CATEGORIES = {"error": "stderr", "fatal": "stderr", "throw": "stderr"}  # by a log's level


@dataclass
class NextStop:
    reason: str = ""  # what the editor calls the step that is under way


@dataclass
class _LastStop:
    thread: int = 0  # which the editor has been told is stopped


def report(session: Session, event: Event) -> None:
    overview.on_event(session, event)
    match event:
        case Printed():
            session.output(event.stream, event.text)
        case Logged():
            _on_log(session, event)
        case Rejoined():
            pass
        case Joined(game):
            _on_join(session, game)
        case Stopped():
            _on_stop(session, event)
        case Running(game):
            _on_run(session, game)
        case Changed(Topic.BREAKPOINTS):
            breakpoints.report_changes(session)
        case Changed(Topic.WATCHES):
            watchpoints.report_ends(session)
        case Changed(Topic.GAMES):
            watchpoints.report_ends(session)
            for game in session.debugger.games:
                if not game.shown.is_live:
                    _on_run(session, game)
                    stack.report_threads(session, game, {})
        case Changed(Topic.VALUES) if "supportsInvalidatedEvent" in session.editor_supports:
            session.event("invalidated", areas=["variables"])
        case Searching(text) if text and session.shown_progress:
            for shown in session.shown_progress:
                message = overview.progress_of(event)
                session.event("progressUpdate", at_once=True, progressId=shown, message=message)
        case Exited() if not event.how:  # the editor shows a plain exit itself
            session.report_drops()
        case _:
            say(session, event)


def say(session: Session, event: Event) -> None:
    if not isinstance(event, Listening) and (text := event.as_text()):
        session.output("stderr" if isinstance(event, Noticed) and event.is_error else "console", text + "\n")


def _on_log(session: Session, log: Logged) -> None:
    place: Json = {}
    if log.file and log.line:
        place = {
            "source": describe_source(session, log.game, log.file),
            "line": session.editor_line(log.line),
        }
    if log.category == "breakpoint":
        session.output("stdout", log.message + "\n", **place)
    else:
        session.output(_CATEGORIES.get(log.level, "console"), log.as_text() + "\n", **place)


def _on_join(session: Session, game: Game) -> None:
    if len(session.debugger.live_games) == 1:
        session.event(
            "process",
            name=safe_line(game.info.name),
            systemProcessId=game.info.pid,
            isLocalProcess=game.is_local,
            startMethod="launch" if game.was_launched else "attach",
        )
    if not game.was_launched:
        say(session, Joined(game))
    stack.report_threads(session, game, {stack.MAIN_THREAD: "MainThread"})


def _on_stop(session: Session, event: Stopped) -> None:
    game, stop = event.game, event.callstack
    stack.report_threads(session, game, {thread.number: thread.name for thread in stop.threads})
    hit = breakpoints.hit_at_stop(session, stop.breakpoints)
    reason = game.state(NextStop).reason if stop.reason is StopReason.STEP else ""
    reason = reason or _REASONS.get(stop.reason, stop.reason.value)
    game.state(NextStop).reason = ""
    if hit and all(each.point and each.point.is_function for each in hit):
        reason = "function breakpoint"
    ids = [each.number for each in hit] + watchpoints.hit_at_stop(
        session, game, stop.details.get("watch", "")
    )
    details: Json = {"hitBreakpointIds": ids} if ids else {}
    if stop.message:
        details["text"] = safe_line(stop.message)
        if not event.error:  # editors show only an exception's text by themselves
            session.output("console", stop.message + "\n")
    for each in stop.threads:
        if each.omitted:  # the protocol has no mark for a gap in a stack
            left_out = f"{each.omitted:,} frames from the middle of {safe_line(each.name)} are left out"
            session.output("console", left_out + "\n")
    session.report_drops()
    thread = game.state(_LastStop).thread = session.state(stack.Threads).number(
        (game.run, stop.threads[0].number)
    )
    session.event(
        "stopped",
        reason=reason,
        description=f"{event.mark}Paused on {reason}" + (f" at tick {stop.tick}" if stop.tick else ""),
        threadId=thread,
        allThreadsStopped=len(session.debugger.live_games) == 1,
        **details,
    )
    if game.frame:
        session.debugger.spawn(warn_if_edited(session, game, game.frame))


def _on_run(session: Session, game: Game) -> None:
    session.state(Frames).forget(lambda ref: ref.game is game)
    session.state(Containers).forget(lambda container: container.ref.game is game)
    last = game.state(_LastStop)
    if last.thread:
        is_alone = all(each is game for each in session.debugger.live_games)
        session.event("continued", threadId=last.thread, allThreadsContinued=is_alone)
        last.thread = 0
