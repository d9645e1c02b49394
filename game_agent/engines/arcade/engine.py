"""arcade. Its window, clock and sound are pyglet's, so all that it adds is its sprites."""

import math
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ..kit import Box, Drawing, Engine, EngineServices, Patcher, View, fields_named, image_pixels, safely

_TEXTURE = View(
    fields_named("size", "image"),
    lambda kind, texture, *room: image_pixels(type(texture.image), texture.image, *room),
)


class Arcade(Engine):
    module = "arcade"
    views = {"arcade.Texture": _TEXTURE}  # noqa: RUF012
    y_is_up = True

    def recognises(self, module: Any) -> bool:
        return "BasicSprite" in vars(module)

    def install(self, module: Any, services: EngineServices) -> None:
        self._arcade, self._services = module, services
        self.entity_types = (module.BasicSprite,)
        self.group_types = (module.SpriteList,)
        self.holder_types = (module.Scene, module.TileMap)

    def roots(self) -> Iterable[tuple[str, object]]:
        windows = sys.modules["pyglet.app"].windows if "pyglet.app" in sys.modules else ()
        return [("view", getattr(window, "current_view", None)) for window in windows if window.context]

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from ..pyglet.drawing import DrawCalls

        calls = DrawCalls(self._services, self.box, self._by_list)

        def on_draw(draw: Callable[..., None], drawn: Any, /, *args: Any, **kwargs: Any) -> None:
            draw(drawn, *args, **kwargs)
            if drawn.visible:
                safely(calls.note, drawn)

        patcher.wrap(self._arcade.SpriteList, "draw", on_draw)
        patcher.wrap(self._arcade, "draw_sprite", on_draw)
        patcher.catch_up(self._services.game_modules)
        return calls

    def _by_list(self, entities: dict[int, Any]) -> dict[int, list[Any]]:
        sprites: dict[int, Any] = {
            key: each for key, each in entities.items() if isinstance(each, self.entity_types)
        }
        lists = {id(each): each.sprite_list for sprite in sprites.values() for each in sprite.sprite_lists}
        return lists | {key: [each] for key, each in sprites.items()}

    def members(self, group: Any) -> Any:
        return group.sprite_list

    def box(self, entity: Any) -> Box:
        (x, y), width, height = entity.position, abs(entity.width), abs(entity.height)
        if entity._angle:
            angle = math.radians(entity._angle)
            cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
            width, height = width * cos + height * sin, width * sin + height * cos
        return x - width / 2, y - height / 2, width, height
