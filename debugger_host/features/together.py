"""A stop in one game can pause the others, so that a server and its clients do not time each other out."""

from contextlib import suppress
from dataclasses import dataclass, field

from ...protocol.messages.control import DebugResume
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Joined, Running, Stopped
from ..model.game import Game, Phase
from ..model.topics import Topic


@dataclass
class Together:
    is_on: bool = False
    resuming: set[tuple[int, int]] = field(default_factory=set)  # game and stop


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Stopped | Running | Joined) or event == Changed(Topic.GAMES):
            keep_together(debugger)

    debugger.subscribe(on_event)


def keep_together(debugger: Debugger) -> None:
    """While any game has a stop of its own, the others follow it; when none has, the followers run."""
    state, games = debugger.state(Together), [game for game in debugger.games if game.is_live]
    is_led = state.is_on and any(game.phase is Phase.STOPPED and not game.is_following for game in games)
    for game in games:
        if is_led and game.phase is Phase.RUNNING and not game.is_following:
            game.is_following = True
            game.pause()
        elif not is_led and game.phase is Phase.STOPPED and game.is_following:
            if (key := (game.number, game.stop_number)) not in state.resuming:
                state.resuming.add(key)
                debugger.spawn(_resume(game, state, key))


async def _resume(game: Game, state: Together, key: tuple[int, int]) -> None:
    with suppress(CommandError):  # it has ended, or the user has set it going
        await game.go(DebugResume(key[1]))
    state.resuming.discard(key)
