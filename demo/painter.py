"""Paints the world, a pixel to a cell."""

from dataclasses import dataclass
from math import cos, sin, tau
from random import Random
from typing import Any

import pygame

from . import art
from .actors import FULL_ARMOUR, Bomb, Shell, Tank, Wreck
from .shapes import CELL, EMPTY, Bitmap, Rect
from .world import World

_SKY = ("#1b1b45", "#3b2d69", "#7b4585", "#d0698a", "#f7a878", "#ffd79a")
_RIDGES = (
    ("#a85c86", 0.15, 104, 15, 23),
    ("#6f4678", 0.35, 118, 10, 15),
)  # color, parallax, y, swell, length
_FIRE = ("#fff8d8", "#ffd75e", "#ff9040", "#d9574a", "#5a4460")
_DIRT = ("#a9744a", "#8c5a3c", "#704634")


@dataclass
class _Speck:
    x: float
    y: float
    right: float
    down: float
    weight: float
    size: float
    life: int
    colors: tuple[str, ...]
    age: int = 0


class Painter:
    def __init__(self, width: int, height: int) -> None:
        self._canvas = pygame.Surface((width, height))
        self._random = Random()  # its own, so that a window changes nothing in the game
        self._palette = [pygame.Color(art.PALETTE.get(chr(code), "black")) for code in range(256)]
        self._dark_palette = [color.lerp("#1c1428", 0.68) for color in self._palette]
        self._sky = _sky(width, height)
        self._tank, self._saucer = Bitmap(art.TANK), Bitmap(art.SAUCER)
        self._missiles = {Shell: Bitmap(art.SHELL), Bomb: Bitmap(art.BOMB), Wreck: self._saucer}
        self._specks: list[_Speck] = []
        self._shake = 0.0
        self._left = 0

    def paint(self, world: World, camera: float) -> Any:
        for blast in world.blasts:
            self._burst(*blast, is_on_ground=world.terrain.backboard.is_solid(blast[0], blast[1] + 9))
        self._shake *= 0.85
        self._left = max(round(camera / CELL + self._random.uniform(-1, 1) * self._shake), 0)
        self._paint_distance()
        self._put(world.terrain.backboard, 0, 0, is_dark=True)
        for stamp in world.terrain.stamps:
            self._put(stamp.bitmap, stamp.rect.x, stamp.rect.y)
        self._put(world.terrain.ground, 0, 0)
        self._paint_tank(world.tank)
        for saucer in world.saucers:
            self._put(self._saucer, saucer.rect.x, saucer.rect.y)
        for missile in world.missiles:
            is_wreck = isinstance(missile, Wreck)
            self._put(self._missiles[type(missile)], missile.rect.x, missile.rect.y, is_dark=is_wreck)
            if not world.is_over and (is_wreck or isinstance(missile, Shell)):
                self._trail(missile.rect, 3 if is_wreck else 1)
        self._paint_specks()
        return self._canvas

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(x / CELL) - self._left, round(y / CELL)

    def _put(self, bitmap: Bitmap, x: float, y: float, is_dark: bool = False) -> None:
        image = pygame.image.frombuffer(bitmap.cells, (bitmap.columns, bitmap.rows), "P")
        image.set_palette(self._dark_palette if is_dark else self._palette)
        image.set_colorkey(EMPTY)
        self._canvas.blit(image, self._at(x, y))

    def _paint_distance(self) -> None:
        width, height = self._canvas.get_size()
        self._canvas.blit(self._sky, (0, 0))
        for color, parallax, middle, swell, length in _RIDGES:
            shift = round(self._left * parallax)
            turns = ((x, (x + shift) / length) for x in range(-(shift % 4), width + 4, 4))
            ridge = [(x, middle + swell * (sin(turn) + 0.4 * sin(2.3 * turn + 1))) for x, turn in turns]
            pygame.draw.polygon(self._canvas, color, [*ridge, (width, height), (0, height)])

    def _paint_tank(self, tank: Tank) -> None:
        rect = tank.rect
        turret = self._at(rect.center[0] - 2, rect.y + 5)
        pygame.draw.line(self._canvas, art.PALETTE["C"], turret, self._at(*tank.muzzle()), 2)
        self._put(self._tank, rect.x, rect.y + 1)
        x, y = self._at(rect.x, rect.y + rect.h + 9)
        self._canvas.fill(art.PALETTE["K"], (x - 1, y - 1, 15, 3))
        self._canvas.fill(art.PALETTE["G"], (x, y, round(13 * min(max(tank.armour / FULL_ARMOUR, 0), 1)), 1))

    def _burst(self, x: float, y: float, radius: float, is_on_ground: bool) -> None:
        between = self._random.uniform
        self._shake = max(self._shake, radius / 16)
        for _ in range(int(radius)):
            angle, speed = between(0, tau), between(0, radius / 16)
            right, down, life = speed * cos(angle), speed * sin(angle), int(between(14, 30))
            self._specks.append(_Speck(x, y, right, down, -0.03, between(2, radius / 6), life, _FIRE))
            if is_on_ground:
                self._specks.append(_Speck(x, y, between(-3, 3), between(-7, -1), 0.25, 1, 40, _DIRT))

    def _trail(self, rect: Rect, size: float) -> None:
        drift = self._random.uniform(-0.3, 0.3)
        self._specks.append(_Speck(*rect.center, drift, 0, -0.01, size, 18, _FIRE[1:]))

    def _paint_specks(self) -> None:
        for speck in self._specks:
            spent = speck.age / speck.life
            color, place = speck.colors[int(spent * len(speck.colors))], self._at(speck.x, speck.y)
            if (radius := speck.size * (1 - spent**2)) > 1:
                pygame.draw.circle(self._canvas, color, place, radius)
            else:
                self._canvas.set_at(place, color)
            speck.down += speck.weight
            speck.x, speck.y, speck.age = speck.x + speck.right, speck.y + speck.down, speck.age + 1
        self._specks = [speck for speck in self._specks if speck.age < speck.life]


def _sky(width: int, height: int) -> Any:
    sky, random = pygame.Surface((width, height)), Random(0)
    for y in range(0, height, 3):
        band, part = divmod(min(y / 125, 0.999) * (len(_SKY) - 1), 1)
        sky.fill(pygame.Color(_SKY[int(band)]).lerp(_SKY[int(band) + 1], part), (0, y, width, 3))
    for _ in range(50):
        place = random.randrange(width), random.randrange(55)
        sky.set_at(place, sky.get_at(place).lerp("white", random.uniform(0.2, 0.8)))
    pygame.draw.circle(sky, "#ffe9b8", (width * 3 // 4, 92), 17)
    return sky
