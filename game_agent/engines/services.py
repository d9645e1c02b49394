"""What an engine calls: to report a frame, to fetch the overlay, and to patch its library."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import get_ident, main_thread
from typing import Any

from ..runtime import faults
from ..runtime.game_modules import GameModules, main_module
from ..runtime.hooks import Hook
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import in_agent
from ..world.clocks import GameClock
from ..world.ticks import ticks
from ..world.waits import Waits
from .drawing import Box
from .pictures import OverlayPatch

# It gets the window's width and height, and the patches of the overlays before it.
Overlay = Callable[[int, int, list[OverlayPatch]], Sequence[OverlayPatch]]


def _refuse() -> None:
    raise RuntimeError("on macOS only the main thread may call the window; choose a frame of that thread")


class EngineServices:
    def __init__(self) -> None:
        self.clock = GameClock()
        self.waits = Waits(self.clock)
        self.patcher = Patcher()
        self.wrap = self.patcher.wrap
        self.has_host = False
        self.has_to_stay = False  # the game counts on our patches, so they outlast a detach
        self.is_stepping: Callable[[], bool] = lambda: False  # and so the game is about to stop again
        self.takes_key: Callable[[str], bool] = lambda name: False  # such as "f9"; the game must not hear it
        self.key_pressed: Hook[[str]] = Hook()
        self.clicked: Hook[[float, float, bool]] = (
            Hook()
        )  # in a stop: the place, and whether a modifier is down
        self.ending: Hook[[]] = Hook()  # a frame, before all that happens at its tick's end
        self.shown: Hook[[]] = Hook()  # a frame, or a later piece of one
        self.between_ticks: Hook[[]] = Hook()  # for an engine whose loop can turn without the game's code
        # The objects of a class that the game's variables lead to. Only a debugged game is searched.
        self.instances: Callable[[type], list[Any]] = lambda kind: []
        self.box_of: Callable[[Any], Box | None] = lambda entity: None  # of one that a `Drawing` was given
        self.has_guessed_box: Callable[[Any], bool] = lambda entity: False  # it may be off by half its size
        self.reloaded: Hook[[]] = Hook()  # the user has changed the game's code
        # What `Engine.picture` will be asked for when this tick ends. OpenGL has to read it before the swap.
        self.picture_due: Callable[[], tuple[int, int] | None] = lambda: None
        self.pixels_lost_at: int | None = None  # a tick; see `lose_pixels`
        self.checks_every_pixel = False  # the user has asked for that, whatever it costs
        # Serving the window in a stop may change the game. A recording gets the kind of change and plain
        # data, and at that place a replay gives the data to the function of that kind.
        self.changed_in_stop: Hook[[str, Any]] = Hook()
        self.changes_in_stop: dict[str, Callable[[Any], object]] = {}
        self.overlays: list[Overlay] = []
        self.thread = main_thread().ident  # that draws
        self.is_main_only = sys.platform == "darwin"  # Cocoa ends a process that calls it on another thread
        self.size = (0, 0)  # of the window, as last drawn

    @cached_property
    def game_modules(self) -> GameModules:
        return GameModules()

    @property
    def window_thread(self) -> int | None:
        """The one that serves the window in a stop."""
        return main_thread().ident if self.is_main_only else self.thread

    def may_call_window(self) -> bool:
        return not self.is_main_only or get_ident() == main_thread().ident

    def keep_on_main_thread(self, owner: object, names: str) -> None:
        """`names` is a pattern. On macOS the user's expression gets an error from these on any other."""

        def check(call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            if not self.may_call_window() and get_ident() in in_agent:
                faults.as_game(_refuse)
            return call(*args, **kwargs)

        if self.is_main_only:
            for name in filter(re.compile(names).fullmatch, dir(owner)):
                self.wrap(owner, name, check)

    def end_tick(self) -> None:
        self.thread = get_ident()
        for listener in self.ending.listeners + self.shown.listeners:  # as a rule there is none
            listener()
        ticks.end_tick(True)

    def patches(self, width: int, height: int) -> list[OverlayPatch]:
        """The pictures to draw over this frame. One that has not changed is the same object."""
        self.size = width, height
        patches: list[OverlayPatch] = []
        for overlay in self.overlays:
            patches += faults.safely(overlay, width, height, patches) or ()
        return patches

    def lose_pixels(self) -> None:
        """In a replay: here the recorded game's window got new memory, with whatever was in that."""
        self.pixels_lost_at = ticks.count

    def rename_main(self, name: str) -> None:
        """The engine gives the game's script that `__name__`, of a module that defines nothing itself."""
        self.patcher.replace(main_module, "alias", name)

    def explain(self, limit: str) -> None:
        """Tell the user, once, of a limit that the game has just met."""
        explain(limit)

    def after_import(self, name: str, listener: Callable[[Any], object]) -> None:
        self.patcher.after_import(name, listener)
        self.patcher.after_import(name, lambda _: self.patcher.catch_up(self.game_modules))
