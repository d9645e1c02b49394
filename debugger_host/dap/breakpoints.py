"""The editor's breakpoints and exception filters. The editor keeps them, so none is saved to a file."""

import asyncio
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...breakpoints.grammar import SpecError, parse_entry, written_place
from ...breakpoints.model import Breakpoint
from ...protocol.messages.session import Sync
from ..errors import CommandError
from ..features.errors import set_error_stops
from ..text import safe_line
from .arguments import Arguments
from .framing import Json
from .session import Session, request
from .sources import describe_source, file_of, learn_path

_FUNCTIONS = ""  # the group of function breakpoints; a line breakpoint's is its file
_HIT_CONDITION = re.compile(r"(==|=|>=|>|%|)\s*([0-9]{1,9})(\s*==\s*0)?")
_HIT_RULES = {"": "only", "=": "only", "==": "only", "%": "every", ">=": "", ">": ""}
_BINDING_SECONDS = 2.0  # a game that is busy in native code binds later, and an event says so
_FILTERS = [
    {
        "filter": "raised",
        "label": "Raised Exceptions",
        "default": False,
        "supportsCondition": True,
        "conditionDescription": "Names of types, such as KeyError, ValueError",
    },
    {"filter": "uncaught", "label": "Uncaught Exceptions", "default": True},
]


@dataclass
class EditorBreakpoint:
    """One breakpoint as the editor asked for it."""

    point: Breakpoint | None
    problem: str = ""  # why there is no `point`
    path: str = ""  # of the editor's own file
    number: int = 0
    reported: Json | None = None  # what the editor was last told of it


@dataclass
class _EditorBreakpoints:
    by_group: dict[str, list[EditorBreakpoint]] = field(default_factory=dict)
    by_spec: dict[str, list[EditorBreakpoint]] = field(default_factory=dict)
    error_stops: tuple[list[str], bool] | None = None
    numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))


def start(session: Session) -> None:
    """Gives the model the breakpoints and filters that came before `launch` or `attach`."""
    state = session.state(_EditorBreakpoints)
    for group in state.by_group:
        _use(session, group)
    if state.error_stops:
        set_error_stops(session.debugger, *state.error_stops)


def new_id(session: Session) -> int:
    return next(session.state(_EditorBreakpoints).numbers)


def hit_at_stop(session: Session, specs: list[str]) -> list[EditorBreakpoint]:
    return [wanted for spec in specs for wanted in session.state(_EditorBreakpoints).by_spec.get(spec, ())]


def report_changes(session: Session) -> None:
    if not session.debugger.live_games:
        return  # they stay as they were through a restart
    for wanted in itertools.chain(*session.state(_EditorBreakpoints).by_group.values()):
        if (now := _describe(session, wanted)) != wanted.reported and wanted.reported:
            wanted.reported = now
            session.event("breakpoint", reason="changed", breakpoint=now)


@request(
    "setBreakpoints",
    supportsConditionalBreakpoints=True,
    supportsHitConditionalBreakpoints=True,
    supportsLogPoints=True,
)
async def set_breakpoints(session: Session, arguments: Arguments) -> Json:
    source = arguments.part("source")
    file, path = file_of(session, source), "" if source.number("sourceReference", 0) else source.text("path")
    given = arguments.parts("breakpoints") or [Arguments({"line": n}) for n in arguments.items("lines", int)]
    requested = [
        _read_breakpoint(written_place(file, session.game_line(each.number("line"))), each) for each in given
    ]
    return await _replace(session, f"file {file}", [replace(wanted, path=path) for wanted in requested])


@request("setFunctionBreakpoints", supportsFunctionBreakpoints=True)
async def set_function_breakpoints(session: Session, arguments: Arguments) -> Json:
    requested = [_read_breakpoint(each.text("name"), each) for each in arguments.parts("breakpoints")]
    return await _replace(session, _FUNCTIONS, requested)


@request("setExceptionBreakpoints", exceptionBreakpointFilters=_FILTERS, supportsExceptionFilterOptions=True)
async def set_exception_breakpoints(session: Session, arguments: Arguments) -> Json:
    chosen = [(name, "") for name in arguments.items("filters", str)]
    chosen += [
        (each.text("filterId"), each.text("condition", "")) for each in arguments.parts("filterOptions")
    ]
    conditions = (condition for name, condition in chosen if name == "raised")
    raised = [name for each in conditions for name in re.findall(r"[\w.]+", each) or ["BaseException"]]
    session.state(_EditorBreakpoints).error_stops = stops = (
        raised,
        any(name == "uncaught" for name, _ in chosen),
    )
    if session.model:
        set_error_stops(session.model, *stops)
    known = [each["filter"] for each in _FILTERS]
    unknown = {"verified": False, "message": f"the filters are {' and '.join(map(str, known))}"}
    return {"breakpoints": [{"verified": True} if name in known else unknown for name, _ in chosen]}


def _read_breakpoint(location: str, given: Arguments) -> EditorBreakpoint:
    condition, log = (" ".join(given.text(name, "").splitlines()) for name in ("condition", "logMessage"))
    try:
        hits, rule = _read_hits(given.text("hitCondition", "").strip())
        # In two steps, since a comment at the condition's end would swallow the rest.
        point = parse_entry(f"{location} if {condition}" if condition.strip() else location).breakpoint
        return EditorBreakpoint(
            parse_entry(str(replace(point, hits=hits, hit_rule=rule, log=log.strip()))).breakpoint
        )
    except SpecError as error:
        return EditorBreakpoint(None, str(error))


def _read_hits(text: str) -> tuple[int, str]:
    """As debugpy reads it: a bare number means that hit alone."""
    if not text:
        return 0, ""
    if not (found := _HIT_CONDITION.fullmatch(text)) or (found[3] and found[1] != "%"):
        raise SpecError(f"a hit condition is N, >= N, > N or % N, not {text!r}")
    hits, rule = int(found[2]) + (found[1] == ">"), _HIT_RULES[found[1]]
    if rule and not hits:
        raise SpecError("hits are counted from 1")
    return hits, rule


async def _replace(session: Session, group: str, requested: list[EditorBreakpoint]) -> Json:
    state = session.state(_EditorBreakpoints)
    numbers = {wanted.point: wanted.number for wanted in state.by_group.get(group, ()) if wanted.point}
    for wanted in requested:
        wanted.number = (numbers.pop(wanted.point, 0) if wanted.point else 0) or new_id(session)
    state.by_group[group], state.by_spec = requested, {}
    for wanted in itertools.chain(*state.by_group.values()):
        state.by_spec.setdefault(str(wanted.point), []).append(wanted)
    if session.model:
        _use(session, group)
        await session.await_launch()
        with suppress(TimeoutError, CommandError):
            async with asyncio.timeout(_BINDING_SECONDS):
                for game in session.model.live_games:
                    await game.tell(Sync())
    for wanted in requested:
        wanted.reported = _describe(session, wanted)
    return {"breakpoints": [wanted.reported for wanted in requested]}


def _use(session: Session, group: str) -> None:
    points = [wanted.point for wanted in session.state(_EditorBreakpoints).by_group[group] if wanted.point]
    session.debugger.breakpoints.set_unsaved(group, points)


def _describe(session: Session, wanted: EditorBreakpoint) -> Json:
    unbound: Json = {"id": wanted.number, "verified": False}
    if not wanted.point:
        return unbound | {"reason": "failed", "message": safe_line(wanted.problem)}
    pending = "no game has it yet"
    for game in session.live_games:
        if not (state := game.breakpoint_states.get(str(wanted.point))):
            continue
        pending = state.pending
        for place in state.placements[-1:]:
            if wanted.path:
                learn_path(game, place.file, wanted.path)
            bound: Json = {"id": wanted.number, "verified": True, "line": session.editor_line(place.line)}
            if wanted.path or wanted.point.is_function:
                bound["source"] = describe_source(session, game, place.file)
            return bound | ({"message": safe_line(state.problem)} if state.problem else {})
    line = {} if wanted.point.is_function else {"line": session.editor_line(wanted.point.line)}
    return unbound | line | {"reason": "pending", "message": safe_line(pending)}
