"""The picture of a stop, and that of a value such as a Surface, as PNG."""

import asyncio
import base64
import struct
import zlib

from ...protocol.messages.inspection import DebugPointerInfo, DebugPointerInfoRequest, Picture
from ..errors import CommandError
from ..features.pictures import picture_of
from ..text import safe_line
from .arguments import Arguments
from .framing import Json
from .references import Containers
from .session import Session, request
from .turns import turn

_LONGEST_SIDE = 1024  # of a value's picture; a larger one is shrunk


@request("hitstop/picture")
async def stop_picture(session: Session, arguments: Arguments) -> Json:
    game = session.game
    if not (stop := game.callstack):
        raise CommandError(f"the game is {game.phase.value}, and its picture shows at a stop")
    found = await picture_of(session.debugger, game)
    if not found.picture:
        live = "no window of the game's can be read here; a stop in the past may have a picture"
        raise CommandError("the game had shown no picture by then" if game.is_past else live)
    digest = f"{found.digest:x}"
    is_known = digest == arguments.text("known", "")  # most steps leave the picture as it is
    facts = {
        "digest": digest,
        "tick": stop.tick,
        "thinning": found.thinning,
        "isUnfinished": found.is_unfinished,
    }
    return facts | await _describe(found.picture, with_pixels=not is_known)


@request("hitstop/valuePicture")
async def value_picture(session: Session, arguments: Arguments) -> Json:
    container = session.state(Containers)[arguments.number("variablesReference")]
    ref, variable = container.ref, container.variable
    asked = DebugPointerInfoRequest(ref.stop, container.handle, _LONGEST_SIDE, _LONGEST_SIDE)
    async with turn(session, ref):
        tick = ref.game.callstack.tick if ref.game.callstack else 0
        info = await ref.game.ask(asked, DebugPointerInfo) if variable.has_picture else None
    name = safe_line(variable.expression or variable.name)
    if not (info and info.picture):
        raise CommandError(f"{name} has no picture")
    return {"name": name, "value": safe_line(info.summary), "tick": tick} | await _describe(info.picture)


async def _describe(picture: Picture, *, with_pixels: bool = True) -> Json:
    if min(picture.width, picture.height) < 1 or len(picture.rgba) != 4 * picture.width * picture.height:
        raise CommandError("the picture is empty or damaged")
    size: Json = {"width": picture.width, "height": picture.height}
    return size | ({"png": await asyncio.to_thread(_as_png, picture)} if with_pixels else {})


def _as_png(picture: Picture) -> str:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pitch = 4 * picture.width
    rows = b"".join(b"\0" + picture.rgba[at : at + pitch] for at in range(0, len(picture.rgba), pitch))
    header = struct.pack(">IIBBBBB", picture.width, picture.height, 8, 6, 0, 0, 0)  # eight bits of RGBA
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + chunks).decode()
