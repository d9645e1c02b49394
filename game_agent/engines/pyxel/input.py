"""A copy of Pyxel's input and frame count, from which a debugged game gets its answers.

Pyxel reads the window in native code, once before each `update`. The copy takes over each such poll, leaving
out what belongs to a stop. A replay has no window, and fills the copy from the recording.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import index
from threading import get_ident
from typing import Any, NamedTuple

from ..kit import FUNCTION_KEYS, EngineServices, Nature, Source, gate, passing_errors, real_call
from .pictures import OTHER_THREAD

_Call = Callable[..., Any]
_VALUES = {"mouse_x": "MOUSE_POS_X", "mouse_y": "MOUSE_POS_Y", "mouse_wheel": "MOUSE_WHEEL_Y"}
_ANALOG = ("MOUSE_POS_", "MOUSE_WHEEL_", "_AXIS_")
_OF_ONE_THREAD = ("width", "height", "colors", "images", "tilemaps", "screen", "cursor", "font")
_DROPPED = (
    "taps and text from the stop are left out; this build of Pyxel hides its SDL, "
    "so any from within the frame before the stop look the same, and are left out too"
)
_SET_VALUE = Source("pyxel.set_btnv", Nature.STREAM, look=real_call)


class Poll(NamedTuple):
    """Plain data, as a recording holds it."""

    frames: int  # since the last
    down: list[tuple[int, int]]  # each key, with the frame of its press
    pressed: list[int]
    released: list[int]
    values: list[tuple[int, int]]  # each axis that is not at 0, with its value
    input_keys: list[int]
    input_text: str
    dropped_files: list[str]


class Input:
    """What the game sees."""

    def __init__(self, pyxel: Any, native: Any, services: EngineServices) -> None:
        self.thread: int | None = None  # Pyxel's state belongs to one. None until the first poll.
        self.frame_count = 0
        self.down: dict[int, int] = {}
        self.pressed: set[int] = set()
        self.released: set[int] = set()
        self.values: dict[int, int] = {}
        self._lists: dict[str, Any] = {}
        self._services = services
        self._native = native
        self._axes = {name: getattr(native, constant) for name, constant in _VALUES.items()}
        answers: dict[str, _Call] = {
            "btn": self._btn,
            "btnp": self._btnp,
            "btnr": self._btnr,
            "btnv": self._btnv,
            "set_btn": self._set_btn,
            "set_btnv": self._set_btnv,
            "set_mouse_pos": self._set_mouse_pos,
            "set_input_text": lambda *_, **__: self._lists.update(input_text=native.input_text),
            "set_dropped_files": lambda *_, **__: self._lists.update(dropped_files=native.dropped_files),
        }
        for name, answer in answers.items():
            services.patcher.stand_in(
                pyxel, name, passing_errors(getattr(pyxel, name), partial(self._ask, answer))
            )
        services.patcher.stand_in(pyxel, "__getattr__", passing_errors(pyxel.__getattr__, self._variable))

    def take(self, poll: Poll) -> None:
        self.thread = get_ident()
        self.frame_count += poll.frames
        self.down = dict(poll.down)
        self.pressed, self.released = set(poll.pressed), set(poll.released)
        self.values = dict(poll.values)
        self._lists = {
            "input_keys": list(poll.input_keys),
            "input_text": poll.input_text,
            "dropped_files": list(poll.dropped_files),
        }

    def unchanged(self) -> Poll:
        """For a frame that today's code has, and the recording has not."""
        wheels = self._native.MOUSE_WHEEL_X, self._native.MOUSE_WHEEL_Y
        down = [it for it in self.down.items() if it[0] not in self.released]
        return Poll(1, down, [], [], [it for it in self.values.items() if it[0] not in wheels], [], "", [])

    def _ask(self, answer: _Call, plain: _Call, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_user_elsewhere():
            raise RuntimeError(OTHER_THREAD)
        result = plain(*args, **kwargs)  # which judges the arguments
        return answer(*args, **kwargs) if get_ident() == self.thread else result

    def _variable(self, plain: _Call, name: str) -> Any:
        is_elsewhere = self._is_user_elsewhere()
        if get_ident() == self.thread or (is_elsewhere and self.thread):
            if name == "frame_count":
                return self.frame_count
            if name in self._axes:
                return self.values.get(self._axes[name], 0)
            if name in self._lists:
                return self._lists[name][:]
        if is_elsewhere and name in _OF_ONE_THREAD:
            raise RuntimeError(OTHER_THREAD)
        return plain(name)

    def _is_user_elsewhere(self) -> bool:
        """To any other thread Pyxel shows a blank state, which would be a wrong answer."""
        return get_ident() != (self.thread or self._services.thread) and self._services.clock.exempts_thread()

    def _btn(self, key: int) -> bool:
        return index(key) in self.down

    def _btnp(self, key: int, hold: int | None = None, repeat: int | None = None) -> bool:
        if (key := index(key)) in self.pressed:
            return True
        if not repeat or key not in self.down:
            return False
        frames = self.frame_count - self.down[key] - index(hold or 0)
        return frames >= 0 and frames % index(repeat) == 0

    def _btnr(self, key: int) -> bool:
        return index(key) in self.released

    def _btnv(self, key: int) -> int:
        return self.values.get(index(key), 0)

    def _set_btn(self, key: int, state: bool) -> None:
        key = index(key)
        if state:
            self.down[key] = self.frame_count
            self.pressed.add(key)
            self._lists["input_keys"] += [key] * (key < self._native.MOUSE_POS_X)
        else:
            self.released.add(key)
            if key not in self.pressed:
                self.down.pop(key, None)

    def _set_btnv(self, key: int, val: int) -> None:
        is_scaled = index(key) in (self._axes["mouse_x"], self._axes["mouse_y"])  # to the window
        self.values[index(key)] = gate.read(_SET_VALUE, self._native.btnv, key) if is_scaled else index(val)

    def _set_mouse_pos(self, x: float, y: float) -> None:
        self.values |= {key: self._native.btnv(key) for key in (self._axes["mouse_x"], self._axes["mouse_y"])}


class Polling:
    """Reads what Pyxel has polled. Polls add up until the game gets one."""

    def __init__(self, native: Any, services: EngineServices, seen: Input) -> None:
        self.is_pointer_free = False  # since a stop, so that its moves are not the game's
        self.has_stops_input = False  # where no window could hold that back
        self._native, self._services, self._seen = native, services, seen
        names = [name for name in vars(native) if name.startswith(("KEY_", "MOUSE_", "GAMEPAD"))]
        self._axes = sorted({getattr(native, it) for it in names if any(part in it for part in _ANALOG)})
        self._keys = {getattr(native, name) for name in names}.difference(self._axes)
        self._function_keys = {getattr(native, f"KEY_{name.upper()}"): name for name in FUNCTION_KEYS}
        self._counted = 0
        self._left_at: list[int] | None = None  # where the user left the pointer after a stop
        self._begin()

    def _begin(self) -> None:
        self._frames, self._text = 0, ""
        self._pressed: set[int] = set()
        self._released: set[int] = set()
        self._dropped: set[int] = set()
        self._typed: list[int] = []
        self._files: list[str] = []
        self._wheels = {self._native.MOUSE_WHEEL_X: 0, self._native.MOUSE_WHEEL_Y: 0}

    def take_over(self, *, is_frame_over: bool) -> None:
        """After frames that were fed, in which Pyxel's own count and keys went another way."""
        self._counted = self._native.frame_count - is_frame_over
        self._released |= self._seen.down.keys() - self._seen.released

    def note(self, is_surplus: bool = False) -> None:
        native = self._native
        self._frames += native.frame_count - self._counted - is_surplus
        self._counted = native.frame_count
        self._keys.update(native.input_keys, self._seen.down.keys() - self._axes)
        self._pressed.update(filter(native.btnp, self._keys))
        self._released.update(filter(native.btnr, self._keys))
        self._typed += native.input_keys
        self._text += native.input_text
        self._files += native.dropped_files
        self._wheels = {key: native.btnv(key) or value for key, value in self._wheels.items()}

    def poll(self) -> Poll:
        if self.has_stops_input:
            self._drop_stops_input()
        native, frame = self._native, self._seen.frame_count + self._frames
        down = {*filter(native.btn, self._keys - self._dropped), *self._pressed}
        ours = self._own_keys(down | self._released)
        values = {key: native.btnv(key) for key in self._axes} | self._wheels | self._pointer()
        poll = Poll(
            self._frames,
            [(key, self._frame_of_press(key, frame)) for key in sorted(down - ours)],
            sorted(self._pressed - ours),
            sorted(self._released - ours),
            [(key, value) for key, value in values.items() if value],
            [key for key in self._typed if key not in ours],
            self._text,
            self._files,
        )
        self._begin()
        return poll

    def _drop_stops_input(self) -> None:
        """All but a key's net change. Pyxel takes one that came and went in a frame to be down."""
        self.has_stops_input = False
        self._dropped = (self._pressed & self._released).difference(self._seen.down)
        if self._dropped or self._text:
            self._services.explain(_DROPPED)
        self._pressed -= self._dropped
        self._released -= self._dropped
        self._text, self._typed, self._wheels = "", [], dict.fromkeys(self._wheels, 0)

    def _frame_of_press(self, key: int, frame: int) -> int:
        if key in self._pressed:
            return frame
        if key in self._seen.down:
            return self._seen.down[key]
        # It came in a frame with no `update`. A key repeats once it has been held for long enough.
        holds = range(1, self._native.frame_count + 1)
        return frame - bisect_left(holds, True, key=lambda hold: not self._native.btnp(key, hold, 1))

    def _own_keys(self, keys: set[int]) -> set[int]:
        names, services = self._function_keys, self._services
        ours = {key for key in keys & names.keys() if services.takes_key(names[key])}
        for key in ours & self._pressed:
            services.key_pressed(names[key])
        return ours

    def _pointer(self) -> dict[int, int]:
        axes = self._native.MOUSE_POS_X, self._native.MOUSE_POS_Y
        place = [self._native.btnv(key) for key in axes]
        if self.is_pointer_free and self._seen.thread:
            self._left_at = place
        if place != self._left_at:
            self._left_at = None
            return {}
        return {key: self._seen.values.get(key, 0) for key in axes}
