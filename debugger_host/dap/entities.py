"""The tree of a game's entities: groups, their members and, at a stop, each one's fields.

A row's `children` is the arguments that list them, so an editor need not know what kind of row it is.
"""

from ...protocol.messages.inspection import Variable
from ...protocol.messages.ticks import EntityRow, RequestEntities, SendEntities
from ..commands.entities import NO_ENTITIES, describe, limit_marks
from ..model.game import Game
from ..text import safe_line
from .arguments import Arguments
from .framing import Json
from .references import Containers, FrameRef
from .session import Session, request
from .turns import turn
from .variables import describe_value, variables


@request("hitstop/entities")
async def entities(session: Session, arguments: Arguments) -> Json:
    if "expression" in arguments:
        ref = FrameRef(session.game, session.game.stop_number)
        async with turn(session, ref):
            value = await ref.game.evaluate(arguments.text("expression"), frame=0)
        arguments = Arguments(describe_value(session, ref, value or Variable("")))
    if "variablesReference" in arguments:
        return {"rows": await _fields(session, arguments.number("variablesReference")), "note": ""}
    game, path, start = session.game, arguments.items("path", str), arguments.number("start", 0)
    page = await game.ask(RequestEntities(path, start), SendEntities)
    rows = [_row(game, path, each) for each in page.rows]
    if page.rows and (left := page.total - start - len(rows)) > 0:
        rest = {"path": path, "start": start + len(rows)}
        rows.append({"key": "", "kind": "group", "name": "more", "detail": f"({left:,})", "children": rest})
    note = safe_line(" ".join(limit_marks(page))) if page.total or path else NO_ENTITIES
    return {"rows": rows, "note": note}


def _row(game: Game, path: list[str], entity: EntityRow) -> Json:
    row: Json = {"key": entity.key, "name": safe_line(entity.name), "detail": describe(entity)}
    if entity.count is not None:
        return row | {"kind": "group", "children": {"path": [*path, entity.key]} if entity.count else None}
    can_open = game.callstack and entity.expression
    return row | {"kind": "entity", "children": {"expression": entity.expression} if can_open else None}


async def _fields(session: Session, reference: int) -> list[Json]:
    listed = await variables(session, Arguments({"variablesReference": reference})) if reference else None
    return [_field(session, each) for each in (listed["variables"] if listed else ())]


def _field(session: Session, described: Json) -> Json:
    """A property stays closed, since a view opens its rows again at each stop, and that would run it."""
    reference = described["variablesReference"]
    variable = session.state(Containers)[reference].variable if reference else Variable("")
    return {
        "key": described["name"],
        "kind": "picture" if variable.has_picture else "field",
        "name": described["name"],
        "detail": described["value"],
        "children": {"variablesReference": reference} if reference and not variable.lazy else None,
    }
