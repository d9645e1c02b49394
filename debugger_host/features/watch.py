"""The host's record of each game's watchpoints."""

import itertools
from dataclasses import dataclass, field

from ...protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Joined, Noticed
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

    def __str__(self) -> str:
        return self.expression + (f" if {self.condition}" if self.condition else "") + " log" * self.logs


@dataclass
class _Watchpoints:
    by_number: dict[int, Watchpoint] = field(default_factory=dict)
    numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))


def watchpoints(game: Game) -> list[Watchpoint]:
    return list(game.state(_Watchpoints).by_number.values())


async def add_watch(
    game: Game, expression: str, condition: str = "", *, logs: bool = False, frame: int | None = None
) -> Watchpoint:
    """The expression is read in the chosen frame, or in the one with the handle given."""
    state = game.state(_Watchpoints)
    number = next(state.numbers)
    request = Watch(game.stop_number, game.frame_handle(frame), number, expression, condition, logs)
    reply = await game.ask(request, Watching)
    state.by_number[number] = Watchpoint(number, expression, condition, logs, reply.value, reply.slow)
    return state.by_number[number]


async def remove_watch(game: Game, number: int) -> None:
    game.state(_Watchpoints).by_number.pop(number, None)
    await game.tell(Unwatch(number))


def install(debugger: Debugger) -> None:
    def on_ended(game: Game, message: WatchEnded) -> None:
        if watch := game.state(_Watchpoints).by_number.pop(message.number, None):
            debugger.emit(Noticed(f"the watch on {watch.expression} has ended: {message.reason}"))
            debugger.emit(Changed(Topic.WATCHES))

    def on_event(event: Event) -> None:
        """A watch follows one object, which a new run does not have."""
        if not isinstance(event, Joined):
            return
        for game in debugger.games:
            if not game.is_live and game.info.name == event.game.info.name:
                for watch in watchpoints(game):
                    again = f"`watch {watch}` sets it again"
                    on_ended(game, WatchEnded(watch.number, f"the game has started afresh; {again}"))

    debugger.subscribe(on_event)
    debugger.handle(WatchEnded, on_ended)
