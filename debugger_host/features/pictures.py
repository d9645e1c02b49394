"""The picture of a stop, fetched in bands."""

import asyncio
from dataclasses import dataclass, field

from ...protocol.errors import LocalError
from ...protocol.messages.inspection import Picture
from ...protocol.messages.pictures import Band, RequestPicture, SendPicture
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.game import Game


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
