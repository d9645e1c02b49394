"""Finding a numpy array again with no reference to it, since even a weak one makes `resize` fail."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FrameType
from typing import Any
from weakref import ref

from ....protocol.errors import LocalError
from ...inspection.attributes import instance_dict
from ...runtime.classes import address_of
from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.glimpses import frames_at
from ...runtime.threads import is_agent_frame, running_frames
from ...tracing.arrays import is_array
from ...tracing.replace import suspended_frame
from .write_hooks import can_hook

_Namespace = Callable[[], dict[str, Any]]
ADVICE = "a reference would break its `resize`, so watch it as an attribute or a global"


class ArrayHomes:
    """The globals, attributes and variables that held the array when the watch was set."""

    def __init__(self, array: object, module: dict[str, Any]) -> None:
        self.is_lost = False
        self._address = id(array)
        self._homes = [
            (find(), name)
            for namespace, find in _namespaces(module)
            for name, value in list(namespace.items())
            if value is array
        ]
        if not self._homes:
            raise LocalError(f"no variable of the game's holds this array; {ADVICE}")

    def __call__(self) -> Any:
        if not self.is_lost:
            for namespace, name in self._homes:
                if id(value := namespace().get(name)) == self._address and is_array(value):
                    return value
            self.is_lost = True
        return None


def _namespaces(module: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Callable[[], _Namespace]]]:
    """Each, and what makes a way back to it. Those that are cheap to read come first."""
    frames = [frame for frame in running_frames() if not is_agent_frame(frame)]
    for names in {id(each): each for each in (module, *(frame.f_globals for frame in frames))}.values():
        yield names, partial(_way_to_module, names)
    variables = [(frame, read_locals(frame)) for frame in frames if is_function_frame(frame)]
    for _, names in variables:
        for holder in names.values():
            if can_hook(holder) and type(holder).__weakrefoffset__:
                yield instance_dict(holder), partial(_way_to_object, holder)
    for frame, names in variables:
        yield names, partial(_way_to_call, frame)


def _way_to_module(names: dict[str, Any]) -> _Namespace:
    return lambda: names


def _way_to_object(holder: object) -> _Namespace:
    weak = ref(holder)
    return lambda: {} if (found := weak()) is None else instance_dict(found)


def _way_to_call(frame: FrameType) -> _Namespace:
    """A frame that we held would keep its variables after its return."""
    for holder in gc.get_referrers(frame):
        if suspended_frame(holder) is frame:
            return partial(_variables_of_generator, ref(holder))
    return partial(_variables_of_call, frame.f_code, address_of(frame))


def _variables_of_generator(weak: Callable[[], object]) -> dict[str, Any]:
    frame = suspended_frame(weak())
    return read_locals(frame) if frame else {}


def _variables_of_call(code: CodeType, address: int) -> dict[str, Any]:
    for frame in frames_at({address}):
        if frame.f_code is code:
            return read_locals(frame)
    return {}
