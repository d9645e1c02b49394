"""Commands that show what is in the game's level."""

import re
from itertools import chain
from string import ascii_letters

from ...protocol.messages.drawing import Point
from ...protocol.messages.ticks import (
    ENTITY_FUNCTION,
    EntityRow,
    RequestEntities,
    RequestMinimap,
    SendEntities,
    SendMinimap,
)
from ..charts import boxes_of, plot
from ..errors import CommandError
from ..features.past.trips import trip_of
from ..features.picking import pick
from ..features.rewind import viewed_minimap
from ..features.ticks import change_settings, settings_of
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.viewpoint import Viewpoint
from ..text import safe_line
from .table import command, on_or_off
from .ticks import current_history

NO_MINIMAP = "the minimap was not on at that tick, or later ones have taken its room"
_MAP_COLUMNS, _MAP_ROWS = 72, 24
NO_ENTITIES = (
    "no entities: no variable leads to a sprite, a scene node, or an object with a rect or a position"
)


def describe(row: EntityRow) -> str:
    """What follows its name."""
    if row.count is not None:
        return f"({row.count:,})"
    return "at {:g}, {:g}  {:g}×{:g}".format(*(round(each, 1) for each in row.box)) if row.box else ""


def limit_marks(page: SendEntities) -> list[str]:
    return [f"… there may be more: {limit}" for limit in page.limits]


@command("entities", "[GROUP[/GROUP...]] [@START]")
async def entities(debugger: Debugger, argument: str) -> Result:
    """List the game's groups or scene nodes, or what is in one, each with an expression for `print`."""
    paged = re.fullmatch(r"(.*?)\s*@([0-9]{1,9})", argument)
    name, start = (paged[1], int(paged[2])) if paged else (argument, 0)
    path = re.findall(r"(?:\[.*?\]|[^/])+", name)  # a key in brackets may hold a slash
    page = await debugger.game.ask(RequestEntities(path, start), SendEntities)
    rows = [safe_line(f"{row.name} {describe(row)}  {row.expression}").rstrip() for row in page.rows]
    left = page.total - start - len(rows)
    rows += [f"… {left:,} more"] if left > 0 else []
    text = "\n".join(rows) or ("nothing" if page.total else NO_ENTITIES)
    text = "\n".join([text, *map(safe_line, limit_marks(page))])
    return Result(
        text, {"entities": [vars(row) for row in page.rows], "total": page.total, "limits": page.limits}
    )


@command("pick", "[X Y]")
async def pick_(debugger: Debugger, argument: str) -> Result:
    """Choose an entity in the game's window, and name the line that drew it.

    It takes the one at these pixels, or under the pointer, or else at your next click.
    """
    place = re.fullmatch(r"\(?([0-9]{1,5})[\s,]+([0-9]{1,5})\)?", argument)
    if argument and not place:
        raise CommandError("usage: pick [X Y], in pixels from the window's top left")
    return await pick(debugger, place and Point(int(place[1]), int(place[2])))


@command("boxes", "[on|off] [ATTRIBUTE]", needs_game=False)
async def boxes(debugger: Debugger, argument: str) -> str:
    """Outline each entity where it is drawn, by its `rect` or by another attribute, such as `hitbox`."""
    found = re.fullmatch(r"(?:(on|off)\b)?\s*\.?([^\W\d]\w*)?", argument, re.IGNORECASE)
    if not found:
        raise CommandError("usage: boxes on|off [ATTRIBUTE]")
    game, remark = debugger.current, ""
    if argument:
        change_settings(debugger, boxes=(found[2] or "rect") * on_or_off(found[1] or "on"))
        if game and game.callstack and game.is_past:
            async with trip_of(debugger, game, "`boxes`") as trip:
                await trip.come_again()
        elif game and game.callstack:
            remark = ", once the game has drawn a whole frame" * bool(settings_of(debugger).boxes)
    attribute = settings_of(debugger).boxes
    return (f"entities are outlined by their {attribute}" if attribute else "boxes are off") + remark


@command("minimap", "[on|off]")
async def minimap(debugger: Debugger, argument: str) -> Result | str:
    """Draw the minimap here; or turn it on or off in the game's window."""
    if argument:
        change_settings(debugger, shows_minimap=on_or_off(argument))
        return f"the minimap is {argument.lower()} in the game's window"
    game, _, _ = await current_history(debugger)
    if game.is_live and debugger.state(Viewpoint).tick is None:
        await game.ask(RequestMinimap(), SendMinimap)
    if not (picture := viewed_minimap(debugger, game)):
        raise CommandError(NO_MINIMAP)
    return Result(_as_text(picture) if picture.kinds else NO_ENTITIES, _as_json(picture))


def _as_text(picture: SendMinimap) -> str:
    letters: list[str] = []
    for name, _, _ in picture.kinds:
        choices = chain(name[:1].upper(), name.lower(), ascii_letters)
        letters.append(next((each for each in choices if each in ascii_letters and each not in letters), "#"))
    grid = plot(picture, _MAP_COLUMNS, _MAP_ROWS, aspect=2)
    rows = ["".join(letters[box.kind] if box else "·" for box in row) for row in grid]
    legend = (
        f"{letter} {name} ({count:,})"
        for letter, (name, _, count) in zip(letters, picture.kinds, strict=True)
    )
    return "\n".join([*rows, safe_line("  ".join(legend))])


def _as_json(picture: SendMinimap) -> dict[str, object]:
    boxes = [
        {
            "class": picture.kinds[box.kind][0],
            "color": f"#{picture.kinds[box.kind][1]:06x}",
            "box": box[2:],
            "expression": f"{ENTITY_FUNCTION}({box.key})",
        }
        for box in boxes_of(picture)
    ]
    return {"tick": picture.tick, "level": picture.level, "y_is_up": picture.y_is_up, "boxes": boxes}
