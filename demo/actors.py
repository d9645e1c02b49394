"""Everything that moves. Speeds are in pixels a tick."""

from dataclasses import dataclass
from math import cos, radians, sin
from typing import TYPE_CHECKING

from hitstop.game_agent import check, log

from .shapes import CELL, Rect
from .terrain import WIDTH, Terrain

if TYPE_CHECKING:
    from .world import World

GRAVITY = 0.2
SHELL_SPEED = 15
FULL_ARMOUR = 100

combat = log("combat")


@dataclass
class Controls:
    drive: int = 0  # -1 for left, 1 for right
    aim: float = 90  # degrees: 0 is right, 90 up, 180 left
    fires: bool = False
    hops: bool = False


class Tank:
    def __init__(self, x: float, ground: float) -> None:
        self.rect = Rect(x, ground - 24, 39, 24)
        self.armour = FULL_ARMOUR
        self.aim = 60.0
        self.fall = 0.0
        self.reloading = 0

    def update(self, world: "World", controls: Controls) -> None:
        self.drive(world.terrain, 2.5 * controls.drive)
        self.drop(world.terrain, controls.hops)
        self.aim += min(max(min(max(controls.aim, 0), 180) - self.aim, -8), 8)
        check(0 <= self.aim <= 180, "the barrel points into the ground")
        self.reloading = max(self.reloading - 1, 0)
        if controls.fires and not self.reloading:
            self.fire(world)

    def drive(self, terrain: Terrain, step: float) -> None:
        if step and 0 <= self.rect.x + step <= WIDTH - self.rect.w:
            for climb in range(0, 4 * CELL, CELL):
                if self.fits(terrain, step, -climb):
                    self.rect.x += step
                    self.rect.y -= climb
                    return

    def drop(self, terrain: Terrain, hops: bool) -> None:
        is_standing = not self.fits(terrain, 0, 1)
        self.fall = -9 if hops and is_standing else self.fall + 2 * GRAVITY
        direction = 1 if self.fall > 0 else -1
        for _ in range(round(abs(self.fall))):
            if not self.fits(terrain, 0, direction):
                self.fall = 0
                return
            self.rect.y += direction

    def fits(self, terrain: Terrain, right: float, down: float) -> bool:
        x, y = self.rect.x + right, self.rect.y + down
        return not any(terrain.is_solid(x + dx, y + dy) for dx, dy in ((3, 12), (36, 12), (13, 23), (26, 23)))

    def muzzle(self) -> tuple[float, float]:
        angle = radians(self.aim)
        return self.rect.center[0] + 27 * cos(angle), self.rect.y + 5 - 27 * sin(angle)

    def fire(self, world: "World") -> None:
        self.reloading = 28
        angle = radians(self.aim)
        world.missiles.append(Shell(*self.muzzle(), SHELL_SPEED * cos(angle), -SHELL_SPEED * sin(angle)))
        combat.debug("fired at %.0f degrees", self.aim)

    def hurt(self, damage: int) -> None:
        self.armour -= damage
        combat.warn("the tank is hit, and has %d armour left", self.armour)


class Saucer:
    def __init__(self, x: float, height: float, speed: float) -> None:
        self.rect = Rect.around(x, height, 51, 21)
        self.height = height
        self.speed = speed
        self.reloading = 0

    def update(self, world: "World") -> None:
        self.rect.x += self.speed
        self.rect.y = self.height + 12 * sin(self.rect.x / 50)
        x, y = self.rect.center
        if (x < 0 and self.speed < 0) or (x > WIDTH and self.speed > 0):
            self.speed = -self.speed
        self.reloading = max(self.reloading - 1, 0)
        landing = x + 25 * self.speed
        if not self.reloading and any(abs(target - landing) < 70 for target in world.targets()):
            self.reloading = world.random.randint(110, 260)
            world.missiles.append(Bomb(x, y + 18, self.speed * world.random.uniform(0.3, 1.1), 0))
            combat.debug("a bomb falls from %.0f, %.0f", x, y)


class Missile:
    size = 6, 6
    radius = 24  # of its blast

    def __init__(self, x: float, y: float, right: float, down: float) -> None:
        self.rect = Rect.around(x, y, *self.size)
        self.right, self.down = right, down

    def update(self, world: "World") -> None:
        self.down += GRAVITY
        for _ in range(4):  # in short steps, so that it cannot pass through a wall
            self.rect.x += self.right / 4
            self.rect.y += self.down / 4
            if self.strikes(world) or world.terrain.is_solid(*self.rect.center):
                world.missiles.remove(self)
                world.explode(*self.rect.center, self.radius)
                return

    def strikes(self, world: "World") -> bool:
        return self.rect.overlaps(world.tank.rect)


class Shell(Missile):
    def strikes(self, world: "World") -> bool:
        return any(self.rect.overlaps(saucer.rect) for saucer in world.saucers)


class Bomb(Missile):
    size = 9, 15
    radius = 33


class Wreck(Bomb):
    size = 51, 21
    radius = 48
