"""One folder or module for each engine. Each is loaded only after the game has imported that engine."""

from ...isolation import own_imports
from ..seam import Engine

# Each module with a name that it has, since a game may have an `arcade.py` of its own.
BUILT_IN = {
    "pygame": "display",
    "pyglet": "app",
    "arcade": "BasicSprite",
    "direct.showbase.ShowBase": "ShowBase",
}


def built_in(module: str) -> Engine:
    with own_imports():
        if module == "pygame":
            from .pygame.engine import Pygame

            return Pygame()
        if module == "pyglet":
            from .pyglet.engine import Pyglet

            return Pyglet()
        if module == "arcade":
            from .arcade import Arcade

            return Arcade()
        from .panda3d.engine import Panda3D

        return Panda3D()
