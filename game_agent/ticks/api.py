"""What a game calls. None of it needs a host, and it loads the rest only when it is used."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..isolation import own_imports
from .seam import Engine

if TYPE_CHECKING:
    from .stage import Stage

__all__ = ["Engine", "add_engine", "count_ticks", "minimap", "show_message_box", "start_overlays"]


def minimap(
    colors: Mapping[type, str | Sequence[int]] | None = None,
    *,
    scale: float = 0.12,
    offset: tuple[int, int] = (16, 16),
    show: bool = True,
) -> None:
    """Draw the minimap in the window. `colors` chooses its classes; `show=False` keeps it to the host."""
    if __debug__:
        stage = _stage()
        with own_imports():
            overlay = stage.show_overlay()
        overlay.minimap.configure(colors, scale, offset, show)


def add_engine(engine: Engine) -> None:
    """Teach Hitstop an engine. It is installed once `engine.module` has been imported."""
    if not isinstance(engine, Engine) or not engine.module:
        raise TypeError(f"add_engine takes an instance of Engine whose `module` is set, not {engine!r}")
    _stage().add(engine)


def count_ticks() -> None:
    """Hook whichever engine the game imports, now or later."""
    _stage()


def start_overlays() -> None:
    stage = _stage()
    with own_imports():
        stage.show_overlay()


def show_message_box(title: str, text: str) -> bool:
    """Waits for the user. False where the engine has no native box, or there is no screen."""
    stage = _stage()
    return any(stage.safely(engine.message_box, title, text) for engine in stage.engines)


def _stage() -> "Stage":
    with own_imports():
        from .stage import stage
    stage.is_used_by_game = True
    stage.start()
    return stage
