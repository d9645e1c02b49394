"""Input, the time step and the window's size: all that a poll brings.

A replay tells raylib's own callbacks what GLFW told them. So every function that reads keys or the mouse is
right with no source of its own, and so is native code that does, as raygui's.
"""

import time
from functools import partial
from typing import Any

from ...kit import CffiLibrary, Nature, Source, gate, give_up, true_time
from ..callbacks import INPUT, RESIZE, Event
from ..frames import Call, Frames
from ..window import Window

DOORS = "raylib.window."
_CLOSE, _SIZE, _SEED = "close", "size", "seed"  # events of our own
_CHANGES = (
    "SetWindowSize ToggleFullscreen ToggleBorderlessWindowed MaximizeWindow MinimizeWindow RestoreWindow "
    "SetWindowState ClearWindowState SetWindowMonitor SetWindowMinSize SetWindowMaxSize"
)
_HIDDEN, _HIGH_DPI = 0x80, 0x2000
_OF_A_SHOWN_WINDOW = 0x2 | 0x40 | 0x200 | 0x400 | 0x1000 | 0x8000  # full screen, vsync and the like
_NEEDS = "a replay of a raylib game has to draw, so it needs a display"
_SECONDS_FOR_A_SIZE = 5.0
_SEEDING = Source("raylib.seed", Nature.STREAM)


class Input:
    def __init__(self, library: CffiLibrary, window: Window, frames: Frames) -> None:
        self._rl, self._window, self._frames = library.plain, window, frames
        self._events: list[Event] = []  # since the last door
        self._fed: tuple[float, bool] | None = None  # the time step, and whether the window is to close
        self._size: tuple[int, ...] = ()
        self._follows_size = True  # until today's code asks for another one than the recorded did
        self._awaits_sizes = True
        self._is_seeded = False  # by the game
        self._wants_seed = False
        window.told = self._note
        gate.patcher.on_undo(lambda: setattr(window, "told", lambda event: None))
        poll = Source(
            f"{DOORS}poll", Nature.STREAM, load=self._load_poll, spare=self._spare_poll, holds="typed text"
        )
        frames.polled.append(lambda: gate.tape and gate.read(poll, self._take_poll))
        wrap = partial(library.wrap, gate.patcher)
        wrap("InitWindow", partial(self._open, self._door("InitWindow")))
        for name in library.existing(_CHANGES):
            wrap(name, partial(self._change, name, self._door(name)))
        wrap("GetFrameTime", lambda call: self._fed[0] if self._fed else call())
        wrap("WindowShouldClose", lambda call: self._fed[1] or call() if self._fed else call())
        wrap("SetRandomSeed", self._on_seed)
        if gate.is_replay:
            wrap("SetConfigFlags", lambda call, flags: call(flags & ~_OF_A_SHOWN_WINDOW))
        if self._rl.IsWindowReady():
            give_up("raylib's window was opened before the recording began")

    def _note(self, event: Event) -> None:
        if event[0] in INPUT:
            self._events.append(event)

    # The game's own changes to the window.

    def _door(self, name: str) -> Source:
        return Source(
            DOORS + name, Nature.STREAM, about=lambda numbers: numbers, load=self._load, spare=self._spare
        )

    def _open(self, door: Source, open_window: Call, width: int, height: int, title: Any) -> None:
        rl = self._rl
        if gate.is_replay and gate.tape:
            if not rl.glfwInit():
                gate.tape.give_up(_NEEDS)
            rl.glfwTerminate()  # raylib has to give it an allocator first
            rl.SetConfigFlags(_HIDDEN)
        open_window(width, height, title)
        if not self._window.callbacks.window:
            give_up("raylib could not open its window")
            return
        self._size, self._is_seeded, self._fed = (), False, self._fed and (self._fed[0], False)
        rl.SetRandomSeed(gate.read(_SEEDING, lambda: int(time.time())))  # as raylib has just done
        gate.read(door, self._take, [int(width), int(height)])

    def _change(self, name: str, door: Source, change: Call, /, *args: Any) -> None:
        if not gate.is_replay:
            change(*args)
        elif name == "SetWindowSize" and gate.is_fed:
            self._resize(*args, *args)
        gate.read(door, self._take, list(map(int, args)))

    def _spare(self, last: object, call: Call, numbers: object) -> None:
        self._follows_size = False

    def _on_seed(self, seed: Call, number: int) -> None:
        seed(number)
        self._is_seeded = True

    def freshen_chance(self) -> None:
        self._wants_seed = not self._is_seeded

    # Recording.

    def _take(self, numbers: object = None) -> list[Event]:
        events, self._events = self._events, []
        if (size := self._sizes()) != self._size:
            self._size = size
            events.append((_SIZE, *size, self._scale()))
        return events

    def _take_poll(self) -> object:
        if not gate.is_catching_up:
            self._fed = None
        if self._wants_seed:
            self._wants_seed = False
            self._rl.SetRandomSeed(seed := time.time_ns() % 2**32)
            self._events.append((_SEED, seed))
        step, is_closing = self._fed or (self._rl.GetFrameTime(), self._rl.WindowShouldClose())
        return [step, *self._take(), *[(_CLOSE,)] * is_closing]

    def _sizes(self) -> tuple[int, ...]:
        rl = self._rl
        return rl.GetScreenWidth(), rl.GetScreenHeight(), rl.GetRenderWidth(), rl.GetRenderHeight()

    def _scale(self) -> float:
        """raylib scales the mouse and the picture by it, and it cannot be set."""
        return float(self._rl.GetWindowScaleDPI().x) if self._rl.IsWindowState(_HIGH_DPI) else 1.0

    # Playing.

    def _load_poll(self, data: Any, call: Call) -> None:
        self._fed = data[0], any(event[0] == _CLOSE for event in data[1:])
        self._load(data[1:], call)

    def _spare_poll(self, last: object, call: Call) -> None:
        self._fed = self._fed[0] if self._fed else 1 / 60, False

    def _load(self, events: Any, call: Call, numbers: object = None) -> None:
        for event in map(tuple, events):
            if event[0] in INPUT:
                self._window.follow(event)
            elif event[0] == _SEED:
                self._rl.SetRandomSeed(event[1])
            elif event[0] == _SIZE and self._follows_size:
                if event[-1] != self._scale():
                    give_up(f"the recorded screen had the scale {event[-1]:g}, and this has another")
                self._resize(*event[1:-1])
        if window := self._window.callbacks.window:
            self._rl.glfwSetWindowShouldClose(window, False)  # the exit key has set it a poll too late

    def _resize(self, width: int, height: int, *render: int) -> None:
        rl, callbacks = self._rl, self._window.callbacks
        if (sizes := self._sizes()) == (width, height, *render):
            return
        if sizes[2:] != render:
            callbacks.tell_raylib((RESIZE, *render))
        rl.SetWindowSize(width, height)
        if gate.is_replay:
            rl.glfwSetWindowSize(callbacks.window, *render)
            self._await_size(render)
            if sizes[2:] != render:
                rl.SwapScreenBuffer()  # only now does a driver look at the size

    def _await_size(self, size: tuple[int, ...]) -> None:
        """A window manager grants it in its own time. One that has refused is not waited for again."""
        deadline = true_time() + _SECONDS_FOR_A_SIZE
        while self._frames.true_size() != size and self._awaits_sizes:
            self._awaits_sizes = true_time() < deadline
            self._rl.glfwWaitEventsTimeout(0.01)
