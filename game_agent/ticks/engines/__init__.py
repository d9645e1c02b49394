"""One folder or module for each engine. Each is loaded only after the game has imported that engine."""

from ...isolation import own_imports
from ..seam import Engine

BUILT_IN = ("pygame", "pyglet.window", "arcade", "direct.showbase.ShowBase")


def built_in(module: str) -> Engine:
    with own_imports():
        if module == "pygame":
            from .pygame.engine import Pygame

            return Pygame()
        if module == "pyglet.window":
            from .pyglet.engine import Pyglet

            return Pyglet()
        if module == "arcade":
            from .arcade import Arcade

            return Arcade()
        from .panda3d.engine import Panda3D

        return Panda3D()
