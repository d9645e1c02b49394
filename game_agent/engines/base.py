"""What Hitstop needs from a game engine. Only `module` and `install` are required."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..runtime.patcher import Patcher
from ..world.retry import Retry
from .canvas import Canvas, Screenshot
from .drawing import Box as Box
from .drawing import Drawing
from .services import EngineServices
from .stopped_window import StoppedWindow
from .views import View

FUNCTION_KEYS = tuple(f"f{number}" for number in range(1, 13))  # those that the debugger may use
MOST_ENTITIES = 20_000  # in one collection


@dataclass(eq=False, repr=False)
class Group:
    """A collection of the game's, or a node of its scene."""

    name: str
    value: object = None  # what the inspector shows for it
    members: list[Any] = field(default_factory=list)
    groups: "list[Group]" = field(default_factory=list)
    key: int = 0  # where its name may not be its own alone


@dataclass(eq=False, repr=False)
class Actor:
    """An entity for which an engine speaks, because its class does not say what it is."""

    value: object
    key: int  # the same for as long as it lives
    name: str
    kind: str
    box: Box | None

    @property
    def full_name(self) -> str:
        return self.name if self.name.startswith(self.kind) else f"{self.kind} {self.name}"


def box_of_rect(entity: Any) -> Box:
    rect = getattr(entity, "rect", entity)
    try:
        return rect.x, rect.y, rect.w, rect.h
    except AttributeError:
        x, y, width, height = (rect.x, rect.y, rect.width, rect.height) if hasattr(rect, "x") else rect
        return x, y, width, height


def box_of_points(x: float, y: float, xs: Sequence[float], ys: Sequence[float], degrees: float) -> Box:
    """Of points that are relative to (x, y), and turned clockwise about it. Y is up."""
    if degrees:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        points = list(zip(xs, ys, strict=True))
        xs, ys = [a * cos + b * sin for a, b in points], [b * cos - a * sin for a, b in points]
    left, bottom = min(xs), min(ys)
    return x + left, y + bottom, max(xs) - left, max(ys) - bottom


class Engine:
    module = ""  # `install` is called once the game has imported it
    builds_on = ""  # the `module` of an engine whose `arrange` and `follow_drawing` this one's replace
    entity_types: tuple[type, ...] = ()  # what `box` can measure
    group_types: tuple[type, ...] = ()  # iterables of entities
    holder_types: tuple[type, ...] = ()  # the engine's objects whose attributes may lead to entities
    value_types: tuple[type, ...] = ()  # native classes that are a few numbers, such as a vector
    views: Mapping[str, View] = {}  # of its native classes, each by a name such as "pygame.Rect"
    stopped_window: StoppedWindow[Any] | None = None  # for `hold`, `idle`, `release` and `pointer`
    console_handlers: tuple[str, ...] = ()  # by which it prints every logger's entries: "toy.log.Handler"
    y_is_up = False
    pixels_per_unit = 1.0

    def recognises(self, module: Any) -> bool:
        """False for a module of the game's that only has the engine's name."""
        return True

    def lacks(self, module: Any) -> str | None:
        """Why this version is not supported, such as "toy 1.5 is too old: Hitstop needs 2.0"."""
        return None

    def install(self, module: Any, services: EngineServices) -> None:
        """Make each frame draw `services.patches(width, height)` and then call `services.end_tick()`."""
        raise NotImplementedError(f"{type(self).__name__} has no install method")

    def prepare_stops(self) -> None:
        """Make the patches that only a debugged game needs: clocks, input, sound."""

    # Recording and replay.

    def prepare_replay(self) -> None:
        """Before the game imports the engine: choose no window and no sound."""

    def declare_sources(self) -> None:
        """Tell the `gate` of all that a game can read from the engine. After `prepare_stops`, if at all."""

    def prepare_retry(self, retry: Retry) -> None:
        """After `declare_sources`, in a retry: say which sources are real at once, and how to hand over."""

    def can_fork(self) -> bool:
        """Whether a fork of this replay would work: it has no window or GL context, and never will have one.

        It is asked during the import too. True also lets the engine's native code run in a replay unasked.
        """
        return False

    def prepare_fork(self) -> None:
        """At a tick's end: end the engine's idle native threads, since a process with any is not forked."""

    def picture(self, part: int, parts: int) -> bytes | None:
        """At a tick's end: that share of the picture's rows, without the overlay. None is not compared."""
        return None

    def reader_of(self, kind: type) -> Callable[[Any], Iterable[object]] | None:
        """For a class of its own that is no `value_type`: what gives the parts that a replay compares."""
        return None

    # Showing the past. Both run on the thread that draws.

    def screenshot(self) -> Screenshot | None:
        """In a replay, within `end_tick`: the frame that it ends. In a live stop: all drawn so far."""
        return None

    def canvas(self) -> Canvas | None:
        """In a live stop: the window."""
        return None

    # A stop. Slow motion, too, is a short freeze after each tick.

    def freeze(self) -> None:
        """Stop the engine's own clocks and timers. On any thread."""

    def thaw(self) -> None:
        """Start them again, as if no time had passed."""

    def silence(self) -> Callable[[], object] | None:
        """Pause the sound, and return what resumes it. On any thread."""
        return None

    def hold(self) -> None:
        """Free the pointer. This and the next three run on `services.window_thread`."""
        if self.stopped_window:
            self.stopped_window.hold()

    def idle(self) -> None:
        """Answer the desktop, run no handler of the game's, and report keys to `services.key_pressed`."""
        if self.stopped_window:
            self.stopped_window.idle()

    def release(self) -> None:
        """Put the pointer and the input back."""
        if self.stopped_window:
            self.stopped_window.release()

    def pointer(self) -> tuple[float, float] | None:
        """In a live stop: its place from the window's top left, if inside."""
        if not self.stopped_window:
            return None
        self.stopped_window.idle()
        return self.stopped_window.pointer()

    # Entities.

    def roots(self) -> Iterable[tuple[str, object]]:
        """Named objects that lead to entities, and that only the engine may hold."""
        return ()

    def members(self, group: Any) -> Any:
        """An iterable, for one of `group_types`. A watch asks after every line, so have no effects."""
        return group

    def box(self, entity: Any) -> Box | None:
        return None

    def position(self, entity: Any) -> tuple[float, float] | None:
        """For a preview, where the entity stores no `rect`, no `x` and `y`, and no position."""
        return None

    def label(self, entity: Any) -> str:
        """What tells an entity without a `name` from others of its class, such as its picture's name."""
        return ""

    def arrange(self, groups: list[Group]) -> list[Group]:
        """An engine with a scene graph puts it in place of the groups found in the game's variables."""
        return groups

    def follow_drawing(self, patcher: Patcher) -> Drawing | None:
        """For `pick` and `boxes`. Its patches go through `patcher`, which undoes them afterwards."""
        return None

    def message_box(self, title: str, text: str) -> bool:
        """Show a native box and wait for it. False if there is none."""
        return False
