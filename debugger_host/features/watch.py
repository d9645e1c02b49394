"""The host's record of each game's watchpoints."""

import itertools
from dataclasses import dataclass, field

from ...protocol.messages.control import Frame
from ...protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Joined, Noticed, Rejoined, Stopped
from ..model.game import Game
from ..model.topics import Topic


@dataclass(frozen=True)
class Watchpoint:
    number: int  # a stop's details have it as "watch", beside "old" and "new"
    expression: str
    condition: str
    logs: bool
    value: str  # when it was set
    slow: str  # why the game has to look after every line, if it does
    scope: tuple[str, str] = ("", "")  # the file and function in which it was set

    def __str__(self) -> str:
        return self.expression + (f" if {self.condition}" if self.condition else "") + " log" * self.logs


@dataclass
class _Watchpoints:
    by_number: dict[int, Watchpoint] = field(default_factory=dict)
    numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))
    are_due_again: bool = False  # a replay's new process has none of them


def watchpoints(game: Game) -> list[Watchpoint]:
    return list(game.state(_Watchpoints).by_number.values())


async def add_watch(
    game: Game,
    expression: str,
    condition: str = "",
    *,
    logs: bool = False,
    frame: int | None = None,
    number: int = 0,
) -> Watchpoint:
    """The expression is read in the chosen frame, or in the one with the handle given."""
    state = game.state(_Watchpoints)
    number = number or next(state.numbers)
    frames = [each for thread in game.callstack.threads for each in thread.frames] if game.callstack else []
    scopes = [(each.file, each.function) for each in frames if each.handle == game.frame_handle(frame)]
    request = Watch(game.stop_number, game.frame_handle(frame), number, expression, condition, logs)
    reply = await game.ask(request, Watching)
    state.by_number[number] = Watchpoint(
        number, expression, condition, logs, reply.value, reply.slow, *scopes
    )
    return state.by_number[number]


async def remove_watch(game: Game, number: int) -> None:
    game.state(_Watchpoints).by_number.pop(number, None)
    await game.tell(Unwatch(number))


def install(debugger: Debugger) -> None:
    def on_ended(game: Game, message: WatchEnded) -> None:
        if watch := game.state(_Watchpoints).by_number.pop(message.number, None):
            debugger.emit(Noticed(f"the watch on {watch.expression} has ended: {message.reason}"))
            debugger.emit(Changed(Topic.WATCHES))

    async def set_again(game: Game, watch: Watchpoint, frames: list[Frame]) -> None:
        """After a replay has gone back: in a call of the same function, or else at its file's top level."""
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
            on_ended(game, WatchEnded(watch.number, f"it cannot be set at this tick ({error})"))

    def on_event(event: Event) -> None:
        """A watch follows one object, which a new run does not have."""
        if isinstance(event, Rejoined):
            event.game.state(_Watchpoints).are_due_again = True
        elif isinstance(event, Stopped) and event.game.state(_Watchpoints).are_due_again:
            event.game.state(_Watchpoints).are_due_again = False
            for watch in watchpoints(event.game):
                debugger.spawn(set_again(event.game, watch, event.callstack.threads[0].frames))
        if type(event) is not Joined:
            return
        for game in debugger.games:
            if not game.is_live and game.info.name == event.game.info.name:
                for watch in watchpoints(game):
                    again = f"`watch {watch}` sets it again"
                    on_ended(game, WatchEnded(watch.number, f"the game has started afresh; {again}"))

    debugger.subscribe(on_event)
    debugger.handle(WatchEnded, on_ended)
