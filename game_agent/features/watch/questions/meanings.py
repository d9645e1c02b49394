"""What an expression means at a spot, in terms that hold in another replay."""

import ast
import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import partial
from types import CellType, FrameType, ModuleType
from typing import Any

from .....breakpoints.syntax import parse_expression
from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply
from .....protocol.messages.live import Watch
from .....protocol.messages.past import Spot
from .....protocol.messages.questions import Anchor, Binding, Describe, Described, Mark, Subject
from ....breakpoints.hits import CONDITION_ERRORS, TookTooLong, untimed, within_time
from ....control.errands import Errands
from ....control.evaluations import Evaluations, Scope
from ....inspection.attributes import MISSING, address_of, is_a, type_name
from ....inspection.evaluate import Snippet, enclosing_class, mangle
from ....runtime.cpython.frame_locals import is_function_frame, read_locals, variable_names, write_local
from ....runtime.errors import describe_error
from ....runtime.threads import running_frames
from ....tracing.replace import RESUMES
from ..paths import Link, Path
from ..snapshots import compares_by_value, is_atom
from ..watched import Watched
from ..write_hooks import can_hook
from .course import Course, Place
from .effects import Effects, State
from .routes import is_call, kind_of, route_to
from .spelling import from_source, source_of, source_of_copy, source_of_object

_CELL_LINKS: list[Link] = [(True, "cell_contents")]


class Describing:
    """One errand."""

    def __init__(self, request: Describe, errands: Errands, evaluations: Evaluations, state: State) -> None:
        self._request, self._evaluations = request, evaluations
        self._effects = Effects(request.text, state, has_calls=True)
        self._course = Course(errands, request.spot)
        self._older = set(map(address_of, running_frames()))  # calls that have seen a tick end
        self._began: dict[int, Place] = {}  # the others
        self._answer = Described()

    def begin(self) -> Reply:
        self._course.passed.add(self._on_place)
        return self._course.begin(self._request, lambda: self._answer)

    def _on_place(self, top: FrameType | None) -> None:
        course, request = self._course, self._request
        if top and not (course.is_at_end_of_tick or course.exit or course.odometer.call_of(top).line_before):
            self._began[address_of(top)] = course.place
        if course.is_at(request.spot):
            frames = course.odometer.own_frames(top)[: request.depth]
            names = Snippet(request.text).names
            scope = Scope(frames[-1], {}, {}) if frames else self._evaluations.running_scope(names)
            try:
                self._answer = within_time(self._describe, scope, names)
            except LocalError:
                raise
            except CONDITION_ERRORS as error:
                why = "it takes over 1 s" if isinstance(error, TookTooLong) else describe_error(error)
                raise LocalError(why) from None

    def _describe(self, scope: Scope, names: frozenset[str]) -> Described:
        if not self._request.wants_bindings:
            return Described(self._subject(scope))
        frame = scope.frame
        own = read_locals(frame) if frame and is_function_frame(frame) else {}
        bindings = (frame and self._binding(frame, name, own[name]) for name in sorted(names & own.keys()))
        return Described(bindings=list(filter(None, bindings)))

    def _subject(self, scope: Scope) -> Subject:
        text, frame = self._request.text, scope.frame
        node = parse_expression(text).body
        if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
            raise LocalError(f"nothing writes to {text}; ask about a part of it, or use `when`")
        if (
            frame
            and isinstance(node, ast.Name)
            and is_function_frame(frame)
            and not self._request.is_for_watch
        ):
            name = mangle(node.id, enclosing_class(frame.f_code))
            if name in variable_names(frame.f_code):
                anchor, links = self._home_of(frame, name)
                return self._with_links(Subject(text, _name_of(frame.f_globals), [], anchor), links)
        read = partial(Path, text, frame, scope.names)
        path = self._effects.run_on_a_sample(read) if Snippet(text).may_have_effects else read()
        Watched(Watch(0, 0, 0, text), path)  # it refuses what a watch does
        root, links = path.root(), path.links
        if is_atom(root):
            raise LocalError(f"nothing writes to {text}; ask about a part of it, or use `when`")
        if found := _from_module(root, links, path):
            return self._with_links(Subject(text, found[0], []), found[1])
        subject = Subject(text, _name_of(path.module), [], self._anchor(root), path.root_name)
        return self._with_links(subject, links)

    def _with_links(self, subject: Subject, links: list[Link]) -> Subject:
        keys: list[Anchor] = []

        def other(key: object) -> str:
            if source := compares_by_value(key) and source_of_copy(key):
                return source
            keys.append(self._anchor(key))
            return source_of_object(len(keys) - 1)

        spelled = [(is_name, it if is_name else source_of(it, other)) for is_name, it in links]
        return replace(subject, links=spelled, keys=keys)

    def _binding(self, frame: FrameType, name: str, value: object) -> Binding | None:
        """An entity is that object. Another value is that variable, if the variable outlasts a tick."""
        if can_hook(value) and not is_atom(value) and not is_a(value, (Enum, tuple)):
            if name in frame.f_code.co_varnames[:1] or not compares_by_value(value):
                return Binding(name, self._anchor(value))
        if frame.f_code.co_flags & RESUMES or name in frame.f_code.co_freevars:
            return Binding(name, self._home_of(frame, name)[0], is_variable=True)
        if address_of(frame) in self._older and address_of(frame) not in self._began:
            return None  # a display finds it
        if source := source_of(value):
            return Binding(name, constant=source)
        return Binding(name, self._anchor(value))

    def _home_of(self, frame: FrameType, name: str) -> tuple[Anchor, list[Link]]:
        if name in frame.f_code.co_freevars:
            return self._owner_of(cell_of(frame, name), frame, name)
        anchor, began = self._anchor(frame), self._began.get(address_of(frame))
        if began and not frame.f_code.co_flags & RESUMES:
            anchor = replace(anchor, mark=Mark(Spot(*began), anchor.mark.route, is_first=True))
        return anchor, [(False, name)]

    def _owner_of(self, cell: CellType, frame: FrameType, name: str) -> tuple[Anchor, list[Link]]:
        """The call that made the cell, if that still runs: it had the variable before any closure did."""
        for each in running_frames():
            if name in each.f_code.co_cellvars and cell_of(each, name) is cell:
                return self._home_of(each, name)
        return self._anchor(cell), _CELL_LINKS

    def _anchor(self, value: object) -> Anchor:
        with untimed():  # a large game has many objects to look through
            route = route_to(value)
        if not route:
            raise LocalError(
                f"no variable of the game's leads to this {type_name(type(value))}, so it cannot be followed"
            )
        return Anchor(kind_of(value), Mark(self._course.spot, route))


def cell_of(frame: FrameType, name: str) -> CellType:
    """Python does not say, so this puts something in it and looks for that."""
    before, token = read_locals(frame).get(name, MISSING), object()
    write_local(frame, name, token)
    cell = next((each for each in gc.get_referrers(token) if type(each) is CellType), None)
    if not cell:
        raise LocalError(f"{name} belongs to a closure that cannot be found")
    cell.cell_contents = before
    if before is MISSING:
        del cell.cell_contents
    return cell


def as_variable_of(frame: FrameType, cell: object, subject: Subject, spot: Spot) -> Subject | None:
    """A subject that is a cell, as a variable of that call, if it is one."""
    for name in frame.f_code.co_cellvars if type(cell) is CellType else ():
        if cell_of(frame, name) is cell and (route := route_to(frame)):
            return replace(
                subject, links=[(False, repr(name))], anchor=Anchor(kind_of(frame), Mark(spot, route))
            )
    return None


def _name_of(namespace: dict[str, Any]) -> str:
    return str(namespace.get("__name__"))


def _from_module(root: Any, links: list[Link], path: Path) -> tuple[str, list[Link]] | None:
    """A module's name and the links from its globals, if those mean the same at every tick."""
    if is_a(root, ModuleType) and links and links[0][0] and links[0][1] in vars(root):
        namespace, links = vars(root), [(False, links[0][1]), *links[1:]]
    elif is_a(root, type) and source_of(root):
        first, *inner = root.__qualname__.split(".")
        namespace = vars(sys.modules[root.__module__])
        links = [(False, first), *((True, name) for name in inner), *links]
    elif root is path.module:
        namespace = root
    elif path.is_global and not can_hook(root):
        namespace, links = path.module, [(False, path.root_name), *links]
    else:
        return None
    return (_name_of(namespace), links) if globals_of(_name_of(namespace)) is namespace else None


def globals_of(module: str) -> dict[str, Any]:
    """Empty until it is imported."""
    return vars(sys.modules[module]) if module in sys.modules else {}


def _variables_of(call: Callable[[], FrameType | None]) -> dict[str, Any] | None:
    return read_locals(frame) if (frame := call()) else None


class PathAgain(Path):
    """A subject's path in this process."""

    def __init__(
        self, subject: Subject, anchor: Callable[[], Any], keys: Sequence[Callable[[], Any]]
    ) -> None:
        self.root_name, self.is_global, self._kept, self._subject = subject.root_name, False, None, subject
        self.links = [(is_name, it if is_name else MISSING) for is_name, it in subject.links]
        self._keys, self.module = keys, globals_of(subject.module)
        # A search asks for the root after every line, so it takes no Python call where it need not.
        if not subject.anchor:
            self.root = partial(getattr, self, "module")
        else:
            self.root = partial(_variables_of, anchor) if is_call(subject.anchor.kind) else anchor

    def hold(self, anchor: object) -> None:
        """As a watch does."""
        self.root = self._holder_of(anchor, is_global=False)

    def walk(self, *, strict: bool = False) -> list[Any]:
        subject = self._subject
        self.module = globals_of(subject.module)
        for number, (is_name, key) in enumerate(self.links):
            # A tuple may keep its hash, while a replay changes an object's when the game first asks for it.
            if key is MISSING or (self._keys and not is_name):
                with suppress(Exception):  # the game has yet to make it
                    self.links[number] = False, from_source(subject.links[number][1], self._keys)
        return super().walk()
