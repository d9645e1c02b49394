"""The host's record of each game's watchpoints."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ...protocol.messages.past import Spot, Whereabouts, WhereIsStop
from ...protocol.messages.questions import Subject, end_of
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Joined, Noticed
from ..model.game import Game
from ..model.topics import Topic
from .recordings import Tape


@dataclass
class Origin:
    """Where a watch was set, which decides what it means at any other place in the run."""

    spot: Spot
    depth: int  # of the frame, or 0 in a running game
    subject: Subject | None = None  # once a replay has worked that out


@dataclass(frozen=True)
class Watchpoint:
    number: int  # a stop's details have it as "watch", beside "old" and "new"
    expression: str
    condition: str
    logs: bool
    value: str  # when it was set
    slow: str  # why the game has to look after every line, if it does
    scope: tuple[str, str] = ("", "")  # the file and function in which it was set
    origin: Origin | None = None  # unless a replay cannot find that place
    cost: str = ""  # what takes longer; if it is `slow`, any way to make it quick
    home: tuple[str, ...] = ()  # of a watch on a whole class: the module, the class and the attribute

    @property
    def subject(self) -> str:
        return f"all {self.expression}" if self.home else self.expression

    def __str__(self) -> str:
        return self.subject + (f" if {self.condition}" if self.condition else "") + " log" * self.logs


@dataclass
class _Watchpoints:
    by_number: dict[int, Watchpoint] = field(default_factory=dict)
    numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))


def watchpoints(game: Game) -> list[Watchpoint]:
    return list(game.state(_Watchpoints).by_number.values())


async def add_watch(
    game: Game,
    expression: str,
    condition: str = "",
    *,
    logs: bool = False,
    is_for_all: bool = False,
    frame: int | None = None,
    number: int = 0,
) -> Watchpoint:
    """The expression is read in the chosen frame, or in the one with the handle given."""
    state = game.state(_Watchpoints)
    number = number or next(state.numbers)
    frames = [each for thread in game.callstack.threads for each in thread.frames] if game.callstack else []
    chosen = [each for each in frames if each.handle == game.frame_handle(frame)]
    scope = (chosen[0].file, chosen[0].function) if chosen else ("", "")
    origin = await _origin_at_stop(game, chosen[0].handle) if chosen and not chosen[0].library else None
    request = Watch(
        game.stop_number, game.frame_handle(frame), number, expression, condition, logs, is_for_all
    )
    reply = await game.ask(request, Watching)
    origin = origin if request.stop else Origin(end_of(reply.tick), 0)
    state.by_number[number] = Watchpoint(
        number,
        expression,
        condition,
        logs,
        reply.value,
        reply.slow,
        scope,
        origin,
        reply.cost,
        tuple(reply.home),
    )
    return state.by_number[number]


async def _origin_at_stop(game: Game, frame: int) -> Origin | None:
    state = game.state(Tape).state
    if game.is_past or (state and state.path):
        with suppress(CommandError):
            where = await game.ask(WhereIsStop(game.stop_number, frame), Whereabouts)
            return Origin(where.spot, where.depth)
    return None


async def remove_watch(game: Game, number: int) -> None:
    """In the past, also from the live game, which would otherwise stop for it later."""
    game.state(_Watchpoints).by_number.pop(number, None)
    await game.tell(Unwatch(number))
    if game.origin and game.origin.state(_Watchpoints).by_number.pop(number, None):
        with suppress(CommandError):  # it may have ended
            await game.origin.tell(Unwatch(number))


def copy_watches(live: Game, past: Game) -> None:
    state, copy = live.state(_Watchpoints), past.state(_Watchpoints)
    copy.by_number, copy.numbers = dict(state.by_number), state.numbers


async def set_watch_again(debugger: Debugger, game: Game, watch: Watchpoint, why: str) -> None:
    """By its text, in a replay's new process: in a call of the same function, or at its file's top level."""
    frames = game.callstack.threads[0].frames if game.callstack else []
    in_file = [each for each in frames if each.file == watch.scope[0]]
    fitting = [each for each in in_file if each.function == watch.scope[1]]
    fitting += [each for each in in_file if each.function == "<module>"]
    try:
        if watch.scope[0] and not fitting:
            raise CommandError(f"{watch.scope[1]} is not running")
        frame = fitting[0].handle if fitting else 0
        await add_watch(
            game, watch.expression, watch.condition, logs=watch.logs, frame=frame, number=watch.number
        )
    except CommandError as error:
        _end(debugger, game, watch.number, f"it cannot be set at this tick ({error})")
    else:
        tick = game.callstack.tick if game.callstack else 0
        debugger.emit(
            Noticed(f"the watch on {watch.expression} is now on what that means at tick {tick}: {why}")
        )


async def set_class_watch_again(debugger: Debugger, game: Game, watch: Watchpoint) -> None:
    request = Watch(game.stop_number, 0, watch.number, watch.expression, watch.condition, watch.logs)
    try:
        await game.ask(replace(request, home=list(watch.home)), Watching)
    except CommandError as error:
        _end(debugger, game, watch.number, f"it cannot be set at this tick ({error})")


def _end(debugger: Debugger, game: Game, number: int, reason: str) -> None:
    if watch := game.state(_Watchpoints).by_number.pop(number, None):
        debugger.emit(Noticed(f"the watch on {watch.subject} has ended: {reason}"))
        debugger.emit(Changed(Topic.WATCHES))


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        """A watch follows one object, which a new run does not have."""
        if type(event) is not Joined:
            return
        for game in debugger.games:
            if not game.is_live and game.info.name == event.game.info.name:
                for watch in watchpoints(game):
                    again = f"`watch {watch}` sets it again"
                    _end(debugger, game, watch.number, f"the game has started afresh; {again}")

    debugger.subscribe(on_event)
    debugger.handle(WatchEnded, lambda game, news: _end(debugger, game, news.number, news.reason))
