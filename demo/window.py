"""The game in a pygame window. It is painted in cells, and then scaled up."""

import os
from math import atan2, degrees
from random import randrange
from typing import Any

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from .actors import Controls
from .painter import Painter
from .shapes import CELL
from .terrain import HEIGHT, WIDTH
from .world import TICKS_A_SECOND, World

SIZE = 960, HEIGHT
_LEFT, _RIGHT = (pygame.K_a, pygame.K_LEFT), (pygame.K_d, pygame.K_RIGHT)
_HOP = (pygame.K_w, pygame.K_UP)


class Window:
    @classmethod
    def open(cls) -> "Window | None":
        try:
            pygame.display.init()
            pygame.font.init()
            is_real = pygame.display.get_driver() not in ("dummy", "offscreen")
            return cls(pygame.display.set_mode(SIZE)) if is_real else None
        except pygame.error:
            return None

    def __init__(self, screen: Any) -> None:
        pygame.display.set_caption("Crater")
        self.has_player = False
        self._screen = screen
        self._clock = pygame.time.Clock()
        self._painter = Painter(SIZE[0] // CELL, SIZE[1] // CELL)
        self._fonts = {size: pygame.font.Font(None, size) for size in (24, 40, 72)}
        self._camera = (WIDTH - SIZE[0]) / 2
        self._turret = (0.0, 0.0)  # on the screen

    def read_events(self, world: World) -> bool:
        """False when the player leaves."""
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return False
            if key == pygame.K_RETURN or (key == pygame.K_SPACE and not self.has_player):
                self.has_player = True
                world.start(seed=randrange(1_000_000))
        return True

    def controls(self) -> Controls:
        held, (x, y) = pygame.key.get_pressed(), pygame.mouse.get_pos()
        return Controls(
            drive=any(held[key] for key in _RIGHT) - any(held[key] for key in _LEFT),
            aim=degrees(atan2(max(self._turret[1] - y, 0), x - self._turret[0])),
            fires=held[pygame.K_SPACE] or pygame.mouse.get_pressed()[0],
            hops=any(held[key] for key in _HOP),
        )

    def draw(self, world: World) -> None:
        x, y = world.tank.rect.center
        self._camera += (min(max(x - SIZE[0] / 2, 0), WIDTH - SIZE[0]) - self._camera) * 0.08
        self._turret = x - self._camera, y
        self._screen.blit(pygame.transform.scale(self._painter.paint(world, self._camera), SIZE), (0, 0))
        self._write(f"{world.score:,}", 40, topright=(SIZE[0] - 18, 14))
        middle = SIZE[0] // 2
        if world.is_over:
            self._write("Game over", 72, center=(middle, 200))
        if world.is_over or not self.has_player:
            self._write("Press Enter to play", 40, center=(middle, 34))
            self._write("A and D drive, W hops, the mouse aims and fires", 24, center=(middle, 66))
        pygame.display.flip()
        self._clock.tick(TICKS_A_SECOND)

    def _write(self, text: str, size: int, **place: tuple[int, int]) -> None:
        for color, offset in (("#23203a", 2), ("#fff4dc", 0)):
            image = self._fonts[size].render(text, True, color)
            self._screen.blit(image, image.get_rect(**place).move(offset, offset))
