"""The rules: shoot down the saucers, wave after wave, before they flatten the village or you."""

from random import Random

from hitstop.game_agent import hud, log

from .actors import Controls, Missile, Saucer, Tank, Wreck
from .shapes import Rect
from .terrain import WIDTH, House, Terrain

TICKS_A_SECOND = 60
BLAST_DAMAGE = 25  # at its centre; it fades to nothing at its edge

game = log("game")
combat = log("combat")


class World:
    def __init__(self) -> None:
        self.start()

    def start(self, seed: int = 1) -> None:
        self.random = Random(seed)
        self.terrain = Terrain(self.random)
        self.tank = Tank(900, self.terrain.ground.top_at(920) - 6)
        self.saucers: list[Saucer] = []
        self.missiles: list[Missile] = []
        self.blasts: list[tuple[float, float, float]] = []  # of this tick, for the window to show
        self.wave = self.score = 0
        self.is_over = False

    def update(self, controls: Controls) -> None:
        self.blasts.clear()
        if self.is_over:
            return
        if not self.saucers and not self.missiles:
            self.send_wave()
        self.tank.update(self, controls)
        for saucer in self.saucers:
            saucer.update(self)
        for missile in self.missiles.copy():
            missile.update(self)
        if self.tank.armour <= 0 or not self.terrain.houses:
            self.is_over = True
            game.info("the game is over in wave %d, with %d points", self.wave, self.score)
        self.show_state()

    def send_wave(self) -> None:
        self.score += 50 * len(self.terrain.houses) * self.wave
        self.wave += 1
        for number in range(2 + self.wave):
            side = 1 if number % 2 else -1
            distance = 380 if self.wave == 1 else WIDTH / 2
            x = WIDTH / 2 + side * (distance + 110 * number)
            speed = self.random.uniform(1.5, 2.2) + 0.2 * self.wave
            self.saucers.append(Saucer(x, self.random.uniform(100, 210), -side * speed))
        game.info("wave %d: %d saucers", self.wave, len(self.saucers))

    def targets(self) -> list[float]:
        return [self.tank.rect.center[0], *(house.rect.center[0] for house in self.terrain.houses)]

    def explode(self, x: float, y: float, radius: float) -> None:
        self.blasts.append((x, y, radius))
        for stamp in self.terrain.blast(x, y, radius):
            if isinstance(stamp, House):
                game.error("a house has fallen; %d still stand", len(self.terrain.houses))
                hud("house", "a house has fallen!", ticks=3 * TICKS_A_SECOND, color="red")
        for saucer in [each for each in self.saucers if each.rect.distance_to(x, y) < radius]:
            self.shoot_down(saucer)
        if self.tank.rect.overlaps(Rect.around(x, y, 3 * radius, 3 * radius)):
            distance = self.tank.rect.distance_to(x, y)
            self.tank.hurt(round(BLAST_DAMAGE * (1 - distance / radius)))

    def shoot_down(self, saucer: Saucer) -> None:
        self.saucers.remove(saucer)
        self.missiles.append(Wreck(*saucer.rect.center, saucer.speed, -2))
        self.score += 100
        combat.info("a saucer is down; %d to go", len(self.saucers))

    def show_state(self) -> None:
        armour = self.tank.armour
        hud("armour", f"armour {armour}", ticks=-1, color="lime" if armour > 30 else "red")
        hud("wave", f"wave {self.wave}", ticks=-1, color="yellow")
        hud("saucers", f"saucers {len(self.saucers)}", ticks=-1, indent=1)
        hud("houses", f"houses {len(self.terrain.houses)}", ticks=-1, indent=1)
