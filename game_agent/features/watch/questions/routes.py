"""Routes from the game's modules and calls to its objects. At one place, a route holds in every replay.

Walking them runs none of the game's code, and asks no object for its hash.
"""

import dis
import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice, pairwise
from types import CellType, CodeType, FrameType, FunctionType, MemberDescriptorType, ModuleType, NoneType
from typing import Any
from weakref import ReferenceType
from zlib import crc32

from .....protocol.messages.questions import Step
from ....engines.registry import engines
from ....inspection.attributes import MISSING, address_of, class_attributes, instance_dict, is_a, module_of
from ....runtime.cpython.frame_locals import read_locals
from ....runtime.threads import game_frames, is_agent_frame, stack_of
from ....tracing.replace import RESUMES, suspended_frame
from ....world.gate import gate
from ..write_hooks import is_written_in_python

Route = list[Step]
_Children = Iterable[tuple[Step, Any]]
_Trail = tuple[Any, Step] | None  # a route from its end, so that routes share their beginnings

_CALL, _RESUMABLE = "a call of ", "a generator of "
_ATOMS = frozenset(map(address_of, (NoneType, bool, int, float, complex, str, bytes)))
_SEQUENCES: tuple[Any, ...] = (list, tuple, deque)
_OURS = __name__.partition(".")[0] + ".game_agent"
_qualname_of = type.__dict__["__qualname__"].__get__


def name_of_class(kind: type) -> str:
    return f"{module_of(kind)}.{_qualname_of(kind)}"


def kind_of(value: object) -> str:
    if type(value) is not FrameType:
        return name_of_class(type(value))
    code = value.f_code
    what = _RESUMABLE if code.co_flags & RESUMES else _CALL
    return f"{what}{code.co_qualname} in {code.co_filename}:{code.co_firstlineno}"


def is_plain_call(kind: str) -> bool:
    return kind.startswith(_CALL)


def is_call(kind: str) -> bool:
    return kind.startswith((_CALL, _RESUMABLE))


def census(kind: str) -> Iterator[tuple[Any, Route]]:
    """Each thing of that kind which the game can reach, by a route that is likely to last."""
    if is_plain_call(kind):
        yield from ((frame, [step]) for step, frame in _calls() if kind_of(frame) == kind)
        return
    seen: dict[int, object] = {}  # each is held, so that no other takes its address
    readers: dict[int, tuple[Callable[[Any], _Children], bool]] = {}
    # A set's order is the least sure, and a loop's variable the least lasting, so these come last.
    unsure: deque[tuple[Any, _Trail]] = deque()
    wants_call = is_call(kind)
    of_loops = {name for _, frame in _calls() for name in _loop_variables(frame.f_code)}

    def walk(waiting: deque[tuple[Any, _Trail]]) -> Iterator[tuple[Any, Route]]:
        while waiting:
            value, trail = waiting.popleft()
            if address_of(value) in seen:
                continue
            seen[address_of(value)], own = value, address_of(type(value))
            if own not in readers:
                readers[own] = _reader_of(type(value)), name_of_class(type(value)) == kind
            read, is_wanted = readers[own]
            if is_wanted or (wants_call and type(value) is FrameType and kind_of(value) == kind):
                yield value, _route(trail)
            with suppress(Exception):  # half built, or changed by a thread of a library's
                for step, child in read(value):
                    if address_of(type(child)) not in _ATOMS:
                        is_unsure = step[0] == "member" or (step[1] in of_loops and trail and not trail[0])
                        (unsure if is_unsure else waiting).append((child, (trail, step)))

    calls = [[each] for each in _calls()]  # one at a time, since an outer call lasts longer
    for roots in (_modules(), *calls[:1], _engine_roots(), *calls[1:], _library_calls()):
        yield from walk(deque((root, (None, step)) for step, root in roots))
    yield from walk(unsure)


@lru_cache(256)
def _loop_variables(code: CodeType) -> list[str]:
    pairs = pairwise(dis.get_instructions(code))
    names = (after.argval for step, after in pairs if step.opname == "FOR_ITER" and "STORE" in after.opname)
    return [each[0] if type(each) is tuple else each for each in names]


def route_to(value: object) -> Route | None:
    return next((route for each, route in census(kind_of(value)) if each is value), None)


def find(route: Route, kind: str) -> Any:
    """MISSING unless it leads to a thing of that kind."""
    try:
        value = _child(_ROOTS[route[0][0]](), route[0])
        for step in route[1:]:
            value = _step_on(value, step)
    except Exception:
        return MISSING
    return value if kind_of(value) == kind else MISSING


def _route(trail: _Trail) -> Route:
    steps = []
    while trail:
        trail, step = trail
        steps.append(step)
    return steps[::-1]


def _child(children: _Children, step: Step) -> Any:
    return next(child for each, child in children if each == step)


def _step_on(value: Any, step: Step) -> Any:
    how, name, number = step
    if how == "key":
        return dict.__getitem__(value, name)
    if how == "item":
        return next(base for base in _SEQUENCES if is_a(value, base)).__getitem__(value, number)
    if how == "attribute":
        return instance_dict(value)[name]
    if how == "value":
        return next(islice(dict.values(value), number, None))
    return _child(_reader_of(type(value))(value), step)


# Where routes begin.


def _modules() -> _Children:
    return ((("module", each.__name__, 0), vars(each)) for each in engines.services.game_modules.modules())


def _stacks() -> Iterator[tuple[int, list[FrameType]]]:
    """By the thread's number in the recording, and from the outermost frame in."""
    tops = {gate.lanes[ident].number: top for ident, top in game_frames().items() if ident in gate.lanes}
    return ((thread, stack_of(tops[thread])[::-1]) for thread in sorted(tops))


def _calls() -> _Children:
    is_games = engines.services.game_modules.has_namespace
    for thread, stack in _stacks():
        for depth, frame in enumerate(each for each in stack if is_games(each.f_globals)):
            yield ("call", str(thread), depth), frame


def _library_calls() -> _Children:
    """An event loop has its tasks there."""
    is_games = engines.services.game_modules.has_namespace
    for thread, stack in _stacks():
        names: list[str] = []
        for frame in stack:
            if not is_games(frame.f_globals) and not is_agent_frame(frame) and frame.f_code.co_argcount:
                name, variables = frame.f_code.co_qualname, read_locals(frame)
                yield ("library", f"{thread} {name}", names.count(name)), variables.get("self")
                names.append(name)


def _engine_roots() -> _Children:
    for roots in engines.tell(lambda engine: engine.roots):
        yield from ((("engine", name, 0), root) for name, root in roots or ())


_ROOTS = {"module": _modules, "call": _calls, "library": _library_calls, "engine": _engine_roots}


# How they go on.


def _reader_of(kind: type) -> Callable[[Any], _Children]:
    if kind is FrameType:
        return _of_frame
    if kind is FunctionType:
        return _of_function
    if issubclass(kind, type):
        return _of_class
    if issubclass(kind, ModuleType | CodeType) or str(module_of(kind)).startswith(_OURS):
        return lambda _: ()
    readers: list[Callable[[Any], _Children]] = []
    if issubclass(kind, dict):
        readers.append(_of_dict)
    elif base := next((each for each in _SEQUENCES if issubclass(kind, each)), None):
        readers.append(partial(_of_sequence, base))
    elif base := next((each for each in (set, frozenset) if issubclass(kind, each)), None):
        readers.append(partial(_of_set, base))
    elif kind is CellType or not is_written_in_python(kind):
        readers.append(_of_native)
    if is_written_in_python(kind) or kind.__dictoffset__:
        slots = [each for each in class_attributes(kind).items() if type(each[1]) is MemberDescriptorType]
        readers.append(partial(_of_instance, slots))
    return readers[0] if len(readers) == 1 else lambda value: [it for read in readers for it in read(value)]


def _of_frame(frame: FrameType) -> _Children:
    if frame.f_code.co_name != "<module>":
        yield from ((("variable", name, 0), value) for name, value in read_locals(frame).items())
    if engines.services.game_modules.has_namespace(frame.f_globals):  # they need not be a module's
        yield ("globals", "", 0), frame.f_globals


def _of_function(function: FunctionType) -> _Children:
    if engines.services.game_modules.has_namespace(function.__globals__):
        parts = [
            *(function.__closure__ or ()),
            function.__defaults__,
            function.__kwdefaults__,
            vars(function),
        ]
        yield from ((("part", "", number), part) for number, part in enumerate(parts))


def _of_class(kind: type) -> _Children:
    if engines.services.game_modules.has_module(module_of(kind)):
        yield from ((("of class", name, 0), value) for name, value in vars(kind).items() if name[:2] != "__")


def _of_dict(items: dict[Any, Any]) -> _Children:
    is_namespace = dict.__contains__(items, "__builtins__")
    if items is sys.modules or (is_namespace and not engines.services.game_modules.has_namespace(items)):
        return
    for number, (key, value) in enumerate(list(dict.items(items))):
        if type(key) is not str:
            yield ("value", "", number), value
            yield ("a key", "", number), key
        elif not (is_namespace and key.startswith("__")):
            yield ("key", key, 0), value


def _of_sequence(base: Any, items: object) -> _Children:
    if _ATOMS.issuperset(map(address_of, map(type, base.__iter__(items)))):  # quickly, as for a level's tiles
        return ()
    return [(("item", "", number), item) for number, item in enumerate(base.__iter__(items))]


def _of_set(base: Any, items: object) -> _Children:
    """A library's set may have another order in each replay, so a member also has to look the same."""
    for number, item in enumerate(list(base.__iter__(items))):
        if address_of(type(item)) not in _ATOMS:
            fields = [each for each in instance_dict(item).values() if address_of(type(each)) in _ATOMS]
            yield ("member", str(crc32(ascii(fields).encode())), number), item


def _of_instance(slots: list[tuple[str, Any]], value: object) -> _Children:
    for name, item in list(instance_dict(value).items()):
        if type(name) is str:
            yield ("attribute", name, 0), item
    for name, slot in slots:
        with suppress(AttributeError, TypeError):  # it is empty
            yield ("slot", name, 0), slot.__get__(value)


def _of_native(value: Any) -> _Children:
    """A bound method, a cell, an iterator, a task, a queue and so on."""
    if frame := suspended_frame(value):
        yield ("frame", "", 0), frame
        yield ("awaited", "", 0), getattr(value, "cr_await", None) or getattr(value, "gi_yieldfrom", None)
    elif type(value) is ReferenceType:
        yield ("referent", "", 0), value()
    else:
        parts = enumerate(gc.get_referents(value))
        yield from ((("part", "", number), part) for number, part in parts if type(part) is not FrameType)
