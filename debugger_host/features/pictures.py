"""The picture of a stop. While the user is in a live game's past, its window shows the past's."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from ...protocol.errors import LocalError
from ...protocol.messages.control import SendCallstack, StopReason
from ...protocol.messages.inspection import Picture
from ...protocol.messages.pictures import Band, RequestPicture, SendPicture, ShowPast
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Stopped
from ..model.game import Game
from ..model.topics import Topic


@dataclass(frozen=True)
class StopPicture:
    digest: int = 0
    bands: list[Band] = field(default_factory=list)
    picture: Picture | None = None
    is_unfinished: bool = False
    thinning: int = 1


class _Fetched:
    def __init__(self) -> None:
        self.turn = asyncio.Lock()
        self.last = StopPicture()  # most steps leave the picture as it is


async def picture_of(debugger: Debugger, game: Game) -> StopPicture:
    """Of the stop that is on. Raises CommandError, also if that ends meanwhile."""
    fetched, backend, stop = debugger.state(_Fetched), game.backend, game.stop_number
    async with fetched.turn:
        known, bands, rgba, top = fetched.last, list[Band](), bytearray(), 0
        while not bands or top < bands[0].height:
            reply = await backend.ask(RequestPicture(stop, top, known.digest), SendPicture)
            if not (band := reply.band):
                same = known if reply.digest == known.digest else StopPicture()
                return StopPicture(same.digest, same.bands, same.picture, reply.is_unfinished, reply.thinning)
            bands.append(band)
            if (band.width, band.height, band.top) != (bands[0].width, bands[0].height, top):
                raise CommandError("the picture is damaged")
            try:
                rgba += band.unpacked()
            except LocalError as error:
                raise CommandError(str(error)) from error
            top = len(rgba) // (4 * band.width)
        picture = Picture(bands[0].width, bands[0].height, bytes(rgba))
        fetched.last = StopPicture(reply.digest, bands, picture, reply.is_unfinished, reply.thinning)
        return fetched.last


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
