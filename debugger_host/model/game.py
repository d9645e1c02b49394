"""The host's model of one game."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Protocol, TypeVar

from ...breakpoints.grammar import MAX_LINE_LENGTH
from ...breakpoints.matching import split_path
from ...breakpoints.model import Breakpoint
from ...protocol.messages.base import Done, Failure, Message, Reply, Request
from ...protocol.messages.breakpoints import BreakpointState, BreakpointStates, Edit, EditBreakpoints
from ...protocol.messages.control import (
    DebugResume,
    Frame,
    Go,
    Pause,
    Resumed,
    SendCallstack,
    SendErrorMessage,
    StopReason,
    Thread,
)
from ...protocol.messages.inspection import (
    PAGE_SIZE,
    Cancel,
    Evaluate,
    Evaluated,
    RequestTable,
    SendTable,
    Variable,
)
from ...protocol.messages.past import GoToSpot
from ...protocol.messages.recording import GoToTick
from ...protocol.messages.session import Sync
from ..backends import liveness
from ..backends.backend import Backend
from ..errors import CommandError
from ..states import StateByType
from .topics import Topic

_MOST_OWN_BREAKPOINTS = 10_000
_Reply = TypeVar("_Reply", bound=Reply)


class Phase(Enum):
    HELD = "held before its first line"
    RUNNING = "running"
    STOPPED = "stopped"
    DETACHED = "detached"
    ENDED = "ended"


@dataclass
class Standing:
    """Where a replay stands, and in which process. By default it is held, and has been sent nothing."""

    backend: Backend
    phase: Phase = Phase.HELD
    callstack: SendCallstack | None = None
    error: SendErrorMessage | None = None
    chosen: tuple[int, int] = (0, 0)  # thread and frame
    is_altered: bool = False
    breakpoints: dict[str, Breakpoint] = field(default_factory=dict)


class GameObserver(Protocol):
    """Turns what happens to a game into events."""

    def on_stopped(self, game: "Game", callstack: SendCallstack) -> None: ...
    def on_running(self, game: "Game") -> None: ...
    def on_change(self, topic: Topic) -> None: ...
    def on_notice(self, text: str) -> None: ...
    def on_complaint(self, text: str) -> None: ...


class Game:
    """Its stop, its breakpoints and each feature's history of it. It reaches the agent only by `backend`."""

    def __init__(
        self, number: int, backend: Backend, observer: GameObserver, origin: "Game | None" = None
    ) -> None:
        self.number = number
        self.origin = origin  # the live game, if this is its past
        self.past: Game | None = None  # while the user is there
        self.is_altered = False  # of a replay, by the user's expression
        self.backend = backend
        self.info = backend.info
        self.phase = Phase.HELD if backend.info.held else Phase.RUNNING
        self.is_silent = False
        self.is_following = False  # paused only because another game has stopped
        self.exit_code: int | None = None
        self.callstack: SendCallstack | None = None  # of the stop that is on
        self.error: SendErrorMessage | None = None
        self.thread_index = self.frame_index = 0
        self.breakpoint_states: dict[str, BreakpointState] = dict(origin.breakpoint_states if origin else {})
        self._observer = observer
        self._sent: dict[str, Breakpoint] = {}
        self._removed: set[str] = set()
        self._reported_types: set[type] = set()  # kinds of message that the user has been told of
        states = StateByType()  # each feature's own record of this game
        self.state, self.forget_state = states.of, states.forget
        self.is_setting_off = False  # it has been told to run, and may do so before its answer comes

    @property
    def is_past(self) -> bool:
        """It is a replay."""
        return self.info.is_replay

    @property
    def shown(self) -> "Game":
        return self.past or self

    @property
    def run(self) -> "Game":
        """The game whose run this is: the live one, unless a file is being replayed."""
        return self.origin or self

    @property
    def is_live(self) -> bool:
        return self.phase not in (Phase.DETACHED, Phase.ENDED)

    @property
    def may_be_running(self) -> bool:
        return self.phase is Phase.RUNNING or self.is_setting_off

    @property
    def is_answering(self) -> bool:
        """A request is under way."""
        return bool(self.backend.askers)

    @property
    def evaluated_at(self) -> list[str]:
        """The places of its conditions and log fields. One that never lets go of the GIL silences it."""
        return [each.location for each in self._sent.values() if each.condition or "{" in each.log]

    @property
    def seems_hung(self) -> bool:
        is_lost = self.is_silent and self.backend.remote.silence > liveness.LOST_SECONDS
        return is_lost and bool(self.evaluated_at)

    @property
    def is_local(self) -> bool:
        """It is the same user's process on this machine."""
        return self.backend.is_local

    @property
    def was_launched(self) -> bool:
        """By this host."""
        return self.backend.process is not None

    @property
    def stop_number(self) -> int:
        return self.callstack.stop if self.callstack else 0

    @property
    def thread(self) -> Thread | None:
        return self.callstack.threads[self.thread_index] if self.callstack else None

    @property
    def frame(self) -> Frame | None:
        """The chosen one."""
        return thread.frames[self.frame_index] if (thread := self.thread) and thread.frames else None

    def short_name(self, file: str) -> str:
        parts, root = split_path(file), split_path(self.info.root)
        if "site-packages" in parts[len(root) :] or parts[: len(root)] != root:
            return "/".join(parts[-2:])
        return "/".join(parts[len(root) :])

    def select(self, thread_index: int, frame_index: int) -> None:
        self.thread_index, self.frame_index = thread_index, frame_index
        self._observer.on_change(Topic.SELECTION)

    # Requests to the game.

    def _live_backend(self) -> Backend:
        if not self.is_live:
            raise CommandError(f"the game has {self.phase.value}")
        return self.backend

    def send(self, message: Message) -> None:
        self._live_backend().send(message)

    async def ask(self, request: Request, kind: type[_Reply]) -> _Reply:
        return await self._live_backend().ask(request, kind)

    async def tell(self, request: Request) -> None:
        await self.ask(request, Done)

    async def go(self, request: Go | GoToTick | GoToSpot) -> None:
        """Returns once the game is running; `Debugger.wait` waits for its next stop."""
        if self.phase is Phase.RUNNING:
            raise CommandError("the game is running; pause it first")
        self.is_setting_off, stop = True, self.stop_number
        try:
            if self.phase is Phase.HELD and self.is_local and not self.is_past:
                # First hear where its recording is, or a short game removes it before we hold it.
                await self.tell(Sync())
            await self.tell(request)
        finally:
            self.is_setting_off = False
        self._on_resumed(stop)

    async def let_run(self) -> None:
        """From its hold, unless it has been set going, paused or ended meanwhile."""
        with suppress(CommandError):
            await self.go(DebugResume(0))

    def pause(self) -> None:
        self.send(Pause())
        self._on_resumed(0)

    def cancel(self) -> None:
        self.send(Cancel())

    async def evaluate(
        self,
        text: str,
        *,
        statements: bool = False,
        passive: bool = False,
        is_typed: bool = False,
        frame: int | None = None,
    ) -> Variable | None:
        """In the chosen frame, or the one with the handle given; in `__main__` unless the game is stopped."""
        request = Evaluate(self.stop_number, self.frame_handle(frame), text, statements, passive, is_typed)
        if statements and self.is_past and self.phase is not Phase.STOPPED:
            raise CommandError(f"the replay is {self.phase.value}, and takes a statement only at a stop")
        try:
            return (await self.ask(request, Evaluated)).result
        finally:
            if statements:
                self._forget_scopes()

    def refuse_in_the_past(self, what: str) -> None:
        if self.is_past:
            advice = "; `present` leads to the live game, and `retry` plays today's code" * bool(self.origin)
            raise CommandError(f"a replay runs as the recorded game did, so it takes no {what}{advice}")

    def frame_handle(self, given: int | None = None) -> int:
        return given if given is not None else self.frame.handle if self.frame else 0

    async def children(
        self, stop: int, handle: int, start: int = 0, count: int = PAGE_SIZE, filter: str = ""
    ) -> SendTable:
        """`stop` is the number of the stop that gave out `handle`, so a stale handle is an error."""
        return await self.ask(RequestTable(stop, handle, start, count, filter), SendTable)

    async def scopes(self, frame: Frame) -> list[Variable]:
        if scopes := frame.scopes or (await self.children(self.stop_number, frame.handle)).children:
            return scopes
        raise CommandError("the game sent no variables for that frame")

    def _forget_scopes(self) -> None:
        if self.callstack:
            for thread in self.callstack.threads:
                thread.frames[:] = [
                    replace(each, scopes=[]) if each.scopes else each for each in thread.frames
                ]
        self._observer.on_change(Topic.VALUES)

    def use_breakpoints(self, points: list[Breakpoint]) -> None:
        """Sends the difference."""
        wanted = {str(point): point for point in points}
        removed = [point for spec, point in self._sent.items() if spec not in wanted]
        added = [point for spec, point in wanted.items() if spec not in self._sent]
        self._sent = wanted
        self.edit_breakpoints(removed, added)

    def edit_breakpoints(self, removed: list[Breakpoint], added: list[Breakpoint]) -> None:
        self._removed = self._removed.union(map(str, removed)).difference(map(str, added))
        for point in removed:
            self.breakpoint_states.pop(str(point), None)
        if removed or added:
            self.send(
                EditBreakpoints(
                    [*(Edit(False, each) for each in removed), *(Edit(True, each) for each in added)]
                )
            )

    def forget_breakpoints(self, specs: list[str]) -> None:
        """The game has moved these itself."""
        for spec in specs:
            self._sent.pop(spec, None)
            self.breakpoint_states.pop(spec, None)

    # What the game says.

    def on_out_of_range(self, message: Message) -> None:
        text = f"game {self.number} sent a {type(message).__name__} with values out of range"
        if isinstance(message, Reply) and self.backend.on_reply(Failure(text, request=message.request)):
            return
        if type(message) not in self._reported_types:
            self._reported_types.add(type(message))
            self._observer.on_complaint(f"{text}; such messages are dropped")

    def on_error(self, error: SendErrorMessage) -> None:
        self.error = error

    def on_callstack(self, callstack: SendCallstack) -> None:
        self.phase, self.callstack = Phase.STOPPED, callstack
        self.is_following &= callstack.reason is StopReason.PAUSE
        self.thread_index, self.frame_index = 0, callstack.frame
        self._observer.on_stopped(self, callstack)

    def on_resumed(self, message: Resumed) -> None:
        self._on_resumed(message.stop)

    def _on_resumed(self, stop: int) -> None:
        if self.phase in (Phase.HELD, Phase.STOPPED) and stop == self.stop_number:
            self.phase, self.callstack, self.error = Phase.RUNNING, None, None
            self.is_following = False
            self._observer.on_running(self)

    def on_breakpoint_states(self, message: BreakpointStates) -> None:
        for state in message.states:
            is_known = state.spec in self._sent or state.spec in self.breakpoint_states
            if state.spec in self._removed or not (is_known or self._has_room_for(state.spec)):
                continue
            before = self.breakpoint_states.get(state.spec) or BreakpointState(state.spec)
            self.breakpoint_states[state.spec] = state
            point, lines = self._sent.get(state.spec), [place.line for place in state.placements]
            is_news = not (before.placements or self.origin)  # the live game has told of its own text
            if point and point.line and lines and point.line not in lines and is_news:
                self._observer.on_notice(f"{point.location} moved to the statement at line {lines[0]}")
            if state.problem and not before.problem:
                self._observer.on_complaint(f"{point.location if point else state.spec}: {state.problem}")
        self._observer.on_change(Topic.BREAKPOINTS)

    def _has_room_for(self, spec: str) -> bool:
        """For one of the game's own, as from its `+breakpointsfile`."""
        own = len(self.breakpoint_states) - len(self._sent)
        return own < _MOST_OWN_BREAKPOINTS and len(spec) <= 2 * MAX_LINE_LENGTH

    @property
    def standing(self) -> Standing:
        chosen = self.thread_index, self.frame_index
        return Standing(
            self.backend, self.phase, self.callstack, self.error, chosen, self.is_altered, self._sent
        )

    def stand(self, at: Standing) -> None:
        self.backend, self.info, self._sent = at.backend, at.backend.info, at.breakpoints
        self.phase, self.callstack, self.error = at.phase, at.callstack, at.error
        self.is_altered = at.is_altered
        self.thread_index, self.frame_index = at.chosen
        self.is_silent = self.is_following = False

    def leave(self, phase: Phase) -> None:
        self.phase, self.callstack = phase, None
        self.is_silent = self.is_following = False
        self.breakpoint_states.clear()
        self.backend.close(f"the game has {phase.value}")
        self._observer.on_change(Topic.GAMES)
