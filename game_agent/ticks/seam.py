"""What Hitstop needs from a game engine. Only `module` and `install` are required."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .finding import Group
    from .stage import Stage

FUNCTION_KEYS = tuple(f"f{number}" for number in range(1, 13))  # those that the debugger may use
Box = tuple[float, float, float, float]  # least x, least y, width, height


class Engine:
    module = ""  # `install` is called once the game has imported it
    entity_types: tuple[type, ...] = ()  # what `box` can measure
    group_types: tuple[type, ...] = ()  # iterables of entities
    holder_types: tuple[type, ...] = ()  # the engine's objects whose attributes may lead to entities
    y_is_up = False
    pixels_per_unit = 1.0

    def install(self, module: Any, stage: "Stage") -> None:
        """Arrange that each frame draws `stage.patches(width, height)` and then calls `stage.end_tick()`."""
        raise NotImplementedError(f"{type(self).__name__} has no install method")

    def prepare_stops(self) -> None:
        """Make the patches that only a debugged game needs: clocks, input, sound."""

    # A stop. Slow motion, too, is a short freeze after each tick.

    def freeze(self) -> None:
        """Stop the engine's own clocks and timers. On any thread."""

    def thaw(self) -> None:
        """Start them again, as if no time had passed."""

    def silence(self) -> Callable[[], object] | None:
        """Pause the sound, and return what resumes it. On any thread."""
        return None

    def hold(self) -> None:
        """Free the pointer. This and the next two run on the thread that draws."""

    def idle(self) -> None:
        """Answer the desktop, run no handler of the game's, and report keys to `stage.key_pressed`."""

    def release(self) -> None:
        """Put the pointer and the input back."""

    # Entities.

    def roots(self) -> Iterable[tuple[str, object]]:
        """Named objects that lead to entities, and that only the engine may hold."""
        return ()

    def box(self, entity: Any) -> Box | None:
        return None

    def arrange(self, groups: "list[Group]") -> "list[Group]":
        """An engine with a scene graph puts it in place of the groups found in the game's variables."""
        return groups

    def message_box(self, title: str, text: str) -> bool:
        """Show a native box and wait for it. False if there is none."""
        return False
