"""The game plays itself until somebody takes over, and always in the same way."""

from math import atan2, degrees, hypot

from .actors import GRAVITY, SHELL_SPEED, Controls
from .world import World


def autopilot(world: World) -> Controls:
    tank = world.tank
    x, y = tank.rect.center
    if not world.saucers:
        return Controls()
    saucer = min(world.saucers, key=lambda each: abs(each.rect.center[0] - x))
    right, up = saucer.rect.center[0] - x, y - saucer.rect.center[1]
    flight = hypot(right, up) / SHELL_SPEED
    lead = saucer.speed * flight * world.random.uniform(-0.6, 1.2)  # it is a fair shot, and no better
    aim = degrees(atan2(up + GRAVITY * flight**2 / 2, right + lead))
    drive = 0 if abs(right) < 420 else 1 if right > 0 else -1
    is_blocked = bool(drive) and not tank.fits(world.terrain, 9 * drive, -9)
    return Controls(drive, aim, fires=abs(right) < 300, hops=is_blocked)
