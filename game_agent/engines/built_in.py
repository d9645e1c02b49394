"""The engines that come with Hitstop. A game loads only the code of those that it imports.

The imports are spelt out, so that a bundler such as PyInstaller finds them.
"""

from .base import Engine

# The packages whose import loads each. Panda3D has two, and a game may begin with either.
PACKAGES = {
    "pygame": "pygame",
    "pyglet": "pyglet",
    "arcade": "arcade",
    "panda3d": "panda3d",
    "direct": "panda3d",
    "pgzero": "pgzero",
    "ursina": "ursina",
    "raylib": "raylib",
    "pyxel": "pyxel",
    "tcod": "tcod",
    "kivy": "kivy",
    "tkinter": "tkinter",
}
# A recording may be from before their hooks. True if it then has the engine as native code.
HOOKED_LATER = dict.fromkeys(("raylib", "pyxel", "tcod", "kivy", "tkinter"), True)
HOOKED_LATER |= dict.fromkeys(("pgzero", "ursina"), False)


def load(folder: str) -> list[Engine]:
    match folder:
        case "pygame":
            from .pygame.engine import Pygame

            return [Pygame()]
        case "pyglet":
            from .pyglet.engine import Pyglet

            return [Pyglet()]
        case "arcade":
            from .arcade.engine import Arcade

            return [Arcade()]
        case "panda3d":
            from .panda3d.engine import Panda3D
            from .panda3d.without_show_base import Panda3DWithoutShowBase

            return [Panda3D(), Panda3DWithoutShowBase()]
        case "pgzero":
            from .pgzero.engine import PygameZero

            return [PygameZero()]
        case "ursina":
            from .ursina.engine import Ursina

            return [Ursina()]
        case "raylib":
            from .raylib.engine import Raylib

            return [Raylib()]
        case "pyxel":
            from .pyxel.engine import Pyxel

            return [Pyxel()]
        case "tcod":
            from .tcod.engine import Tcod

            return [Tcod()]
        case "kivy":
            from .kivy.engine import Kivy

            return [Kivy()]
        case "tkinter":
            from .tkinter.engine import Tkinter

            return [Tkinter()]
    raise ValueError(f"there is no built-in engine {folder!r}")
