"""While the user is in a live game's past, its window shows the past's picture."""

import asyncio
from contextlib import suppress

from ...protocol.messages.control import SendCallstack, StopReason
from ...protocol.messages.pictures import ShowPast
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Stopped
from ..model.game import Game
from ..model.topics import Topic
from .pictures import StopPicture, picture_of


class _Window:
    """A live game's. It follows in the background, and passes over the moves that it is too slow for."""

    def __init__(self) -> None:
        self._wanted: SendCallstack | None = None  # a stop in the past
        self._shown: SendCallstack | None = None
        self._sent = (0, 0)  # the live stop, and the digest of the picture that the game has
        self._following: asyncio.Task[object] | None = None

    def want(self, debugger: Debugger, live: Game, stop: SendCallstack | None) -> None:
        self._wanted = stop
        if stop is not self._shown and (not self._following or self._following.done()):
            self._following = debugger.spawn(self._follow(debugger, live))

    async def _follow(self, debugger: Debugger, live: Game) -> None:
        while (stop := self._wanted) is not self._shown:
            with suppress(CommandError):  # one of the two games has moved on
                if live.callstack and not stop:
                    self._sent = 0, 0
                    await live.tell(ShowPast(live.stop_number))
                elif live.callstack and live.past and stop and live.past.callstack is stop:
                    await self._show(live, stop, await picture_of(debugger, live.past))
            self._shown = stop

    async def _show(self, live: Game, stop: SendCallstack, found: StopPicture) -> None:
        number = live.stop_number
        if found.picture and self._sent != (number, found.digest):
            for band in found.bands:
                await live.tell(ShowPast(number, band))
            self._sent = number, found.digest
        what = "NOT THE RECORDED RUN" if stop.reason is StopReason.DIVERGED else "THE PAST"
        label = f"{what}: tick {stop.tick:,}" + ("" if found.picture else ", with no picture")
        await live.tell(ShowPast(number, None, label, not found.picture))


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Stopped) and (live := event.game.origin):
            live.state(_Window).want(debugger, live, event.callstack)
        elif isinstance(event, Changed) and event.topic is Topic.GAMES:
            for game in debugger.games:
                if not game.past:
                    game.state(_Window).want(debugger, game, None)

    debugger.subscribe(on_event)
