"""Scopes, variables a page at a time, and assignments."""

from dataclasses import replace

from ...protocol.messages.inspection import MAX_PAGE_SIZE, PAGE_SIZE, Variable
from ..errors import CommandError
from ..text import safe_line, safe_lines
from .arguments import Arguments
from .configuration import Settings
from .framing import Json
from .references import Container, Containers, FrameRef, Frames
from .session import Session, request
from .stack import frame_ref_of
from .turns import turn

MAX_VARIABLES = 10 * MAX_PAGE_SIZE  # in one response; a last row then leads to the rest
_OWN_SCOPE = "own scope"  # marks a frame's first scope, which holds its locals


def describe_value(session: Session, ref: FrameRef, variable: Variable, key: str = "value") -> Json:
    described: Json = {key: safe_lines(variable.value), "type": safe_line(variable.type)}
    described |= _reference(session, ref, variable)
    if session.is_vscode and variable.has_picture and described["variablesReference"]:
        described["__vscodeVariableMenuContext"] = "picture"
    return described | ({"presentationHint": {"lazy": True}} if variable.lazy and variable.handle else {})


def _reference(session: Session, ref: FrameRef, variable: Variable, start: int = 0) -> Json:
    if not (variable.handle and ref.stop == ref.game.stop_number):
        return {"variablesReference": 0}
    number = session.state(Containers).number(Container(ref, variable.handle, start, variable))
    kind = "indexedVariables" if _is_paged(variable) else "namedVariables"
    return {"variablesReference": number, kind: variable.count - start}


def _is_paged(variable: Variable) -> bool:
    """Editors split only indexed children into pages, so those of any large value count as indexed."""
    return variable.count > PAGE_SIZE and variable.type not in ("scope", _OWN_SCOPE)


@request("scopes")
async def scopes(session: Session, arguments: Arguments) -> Json:
    ref = session.state(Frames)[arguments.number("frameId")]
    frame = ref.frame
    assert frame
    if not (found := frame.scopes):
        async with turn(session, ref):
            found = await ref.game.scopes(frame)
    found = [replace(found[0], type=_OWN_SCOPE), *found[1:]]
    described = [
        {"name": safe_line(scope.name), "expensive": False}
        | {"variablesReference": _reference(session, ref, scope)["variablesReference"]}
        for scope in found
    ]
    described[0]["presentationHint"] = "locals"
    return {"scopes": described}


@request("variables")
async def variables(session: Session, arguments: Arguments) -> Json:
    container = session.state(Containers)[arguments.number("variablesReference")]
    ref, parent = container.ref, container.variable
    if arguments.text("filter", "") == "named" and _is_paged(parent):
        return {"variables": []}
    start, count = container.start + arguments.number("start", 0), arguments.number("count", 0)
    children, total = await _children(session, container, start, min(count, MAX_VARIABLES) or MAX_PAGE_SIZE)
    shown = children if start or count else [*_returned(session, container), *children]
    rows = [_row(session, ref, child) for child in shown]
    end = start + len(children)
    if end < total and (not count or count > MAX_VARIABLES):
        rest = _reference(session, ref, replace(parent, count=total), end)
        rows.append({"name": "more", "value": f"{total - end:,} more", **rest})
    return {"variables": rows}


async def _children(
    session: Session, parent: Container, start: int, count: int
) -> tuple[list[Variable], int]:
    ref, frame = parent.ref, parent.ref.frame
    sent = frame.scopes[0] if frame and frame.scopes else None  # the locals come with the stop
    if sent and sent.handle == parent.handle and len(sent.children) == sent.count:
        children, total = sent.children[start : start + count], sent.count
    else:
        children, total = [], start + 1
        async with turn(session, ref):
            while (at := start + len(children)) < min(start + count, total):
                page = await ref.game.children(ref.stop, parent.handle, at, start + count - at)
                children += page.children
                total = page.total if page.children else 0
    parent.seen.update((safe_line(child.name), child) for child in children)
    return children, total


def _returned(session: Session, container: Container) -> list[Variable]:
    """What the calls of the last step returned, shown among the variables of the frame that it ended in."""
    ref, stop = container.ref, container.ref.check()
    if not stop or (ref.thread_index, ref.frame_index) != (0, stop.frame):
        return []
    wanted = (
        stop.returned
        if container.variable.type == _OWN_SCOPE and session.state(Settings).shows_returns
        else []
    )
    return [replace(each, name=f"(return) {each.name}") for each in wanted]


def _row(session: Session, ref: FrameRef, variable: Variable) -> Json:
    row = {"name": safe_line(variable.name), **describe_value(session, ref, variable)}
    if variable.expression:
        return row | {"evaluateName": variable.expression}
    return row | {"presentationHint": row.get("presentationHint", {}) | {"attributes": ["readOnly"]}}


async def child_named(session: Session, container: Container, name: str) -> Variable:
    if name not in container.seen:
        await _children(session, container, container.start, MAX_PAGE_SIZE)
    return container.seen.get(name) or Variable(name)


@request("setVariable", supportsSetVariable=True)
async def set_variable(session: Session, arguments: Arguments) -> Json:
    container = session.state(Containers)[arguments.number("variablesReference")]
    child = await child_named(session, container, arguments.text("name"))
    if not child.expression:
        raise CommandError(f"no expression leads to {child.name}, so it cannot be set")
    return await _assign(session, container.ref, child.expression, arguments.text("value"))


@request("setExpression", supportsSetExpression=True)
async def set_expression(session: Session, arguments: Arguments) -> Json:
    ref = frame_ref_of(session, arguments)
    return await _assign(session, ref, arguments.text("expression").strip(), arguments.text("value"))


async def _assign(session: Session, ref: FrameRef, target: str, value: str) -> Json:
    async with turn(session, ref):
        await ref.game.evaluate(f"{target} = {value.strip()}", statements=True, frame=ref.handle)
        result = await ref.game.evaluate(target, frame=ref.handle)
    return describe_value(session, ref, result or Variable(target))
