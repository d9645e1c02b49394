"""arcade. Its window, clock and sound are pyglet's, so all that it adds is its sprites."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..seam import Box, Engine
from .pyglet.windows import open_windows

if TYPE_CHECKING:
    from ..stage import Stage


class Arcade(Engine):
    y_is_up = True

    def install(self, module: Any, stage: "Stage") -> None:
        self.entity_types = (module.BasicSprite,)
        self.group_types = (module.SpriteList,)
        self.holder_types = (module.Scene, module.TileMap)

    def roots(self) -> Iterable[tuple[str, object]]:
        return [("view", getattr(window, "current_view", None)) for window in open_windows()]

    def box(self, entity: Any) -> Box:
        (x, y), width, height = entity.position, abs(entity.width), abs(entity.height)
        return x - width / 2, y - height / 2, width, height
