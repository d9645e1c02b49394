"""What pyglet 3 does otherwise than 2.1: its cameras, anchors, players, own loops and headless contexts."""

import pytest

from support.engines import python_apart
from support.replay import write_game
from support.verdicts import verdict

GAME = """
import pyglet
from pyglet.media import synthesis
from pyglet.window.camera import Camera2D

pyglet.options.audio = ("silent",)
window = pyglet.window.Window(200, 160, resizable=True)
counter, camera, batch = pyglet.window.FPSDisplay(window), Camera2D(window), pyglet.graphics.Batch()
camera.position = 50, 0
image = pyglet.image.SolidColorImagePattern((200, 30, 77, 255)).create_image(20, 10)
ship = pyglet.sprite.Sprite(image, 100, 100, anchor=(10, 5), batch=batch)
wall = pyglet.shapes.Rectangle(150, 20, 30, 30)
player = synthesis.Sine(0.05).play()
player.push_handlers(on_player_eos=lambda: print("heard", flush=True))
for frame in range(10**6):
    pyglet.clock.tick()
    pyglet.app.platform_event_loop.step(0)
    window.switch_to()
    window.dispatch_events()
    if frame == 2:
        window.set_size(220, 160)
    window.clear()
    with batch.draw_with_options() as options:  # @batch
        options.camera = camera
    wall.draw()
    counter.draw()
    window.flip()
    pyglet.clock.Clock.sleep(30_000)
"""


@pytest.mark.apart
def test_a_hand_made_loop_is_picked_from_and_replays_with_no_display(start_host, tmp_path, bare_screen):
    write_game(tmp_path, GAME)
    game = start_host(
        "run", "--python", python_apart(), "game.py", env=bare_screen.env | {"HITSTOP_CHECKS": "all"}
    )
    game.do("boxes on")
    game.send("continue &")
    game.wait_for_output("heard")
    game.go("tick 8")
    assert game.value("frame") == str(game.stop["tick"] - 1)
    for place, name in (("41 64", "ship"), ("165 125", "wall")):
        game.do(f"pick {place}")
        assert game.value(f"_ is {name}") == "True"
    game.do("record save run.hitstop")
    game.env.pop("DISPLAY")
    code, outcome = verdict(game, "replay", "--verify")
    assert code == 0 and "not compared" not in outcome, outcome
    assert "hitstop:" not in game.output("stderr")


def test_an_old_pyglet_costs_one_line(start_host, tmp_path):
    write_game(tmp_path, 'version, app = "1.5.31", None', "pyglet.py")
    write_game(tmp_path, 'import pyglet\nprint("runs on")')
    game = start_host("run", "game.py")
    assert game.go() == "exit"
    assert (game.output(), "Traceback" in game.output("stderr")) == ("runs on\n", False)
    assert any("pyglet 1.5.31 is not supported" in str(event) for event in game.events)
