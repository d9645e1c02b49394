import sys

from hitstop.game_agent import Engine, add_engine, hud


class Toy(Engine):
    module = "toy"

    def install(self, module, stage):
        def present(original):
            original(stage.patches(320, 200))
            stage.end_tick()

        stage.wrap(module, "present", present)
        self.entity_types = (module.Ball,)

    def box(self, ball):
        return ball.x, ball.y, 4, 4

    def hold(self):
        calls.append("hold")
        assert "faulty" not in sys.argv

    def release(self):
        calls.append("release")


calls = []
add_engine(Toy())

import toy  # noqa: E402

balls = [toy.Ball(10, 20)]
hud("row", "text")
for _ in range(10):
    toy.present()
