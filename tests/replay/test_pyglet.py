"""pyglet's and arcade's sources: a real window on an X server, and then a replay with and without one."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from hitstop.recording.reader import open_recording
from support.needs import need_module
from support.replay import (
    assert_replays,
    feed,
    killed_if_late,
    read_until,
    record,
    replay,
    start_recording,
    write_game,
)
from support.screen import eventually

GAMES = Path(__file__).parents[1] / "games" / "replay"
NO_DISPLAY = {"DISPLAY": ""}


@pytest.fixture(autouse=True)
def pyglet():
    need_module("pyglet")


class Live:
    def __init__(self, folder, screen, *arguments):
        self.process = start_recording(folder, *arguments, env=screen.env)
        self.printed = ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with self.process:
            self.process.kill()

    def until(self, *starts):
        self.printed += read_until(self.process, *(f"\n{start}" for start in starts))

    def end(self):
        """Returns the standard error."""
        with killed_if_late(self.process):
            self.printed += self.process.stdout.read()
            self.process.wait()
        return self.process.stderr.read()


@pytest.mark.parametrize("loop", ["run", "by-hand"])
def test_a_windows_events_and_state_replay(tmp_path, screen, loop):
    shutil.copy(GAMES / "pyglet_window.py", tmp_path)
    with Live(tmp_path, screen, "pyglet_window.py", loop) as live:
        live.until("on_parcel range(0, 1)", "drawn")
        screen.point_at(50, 60)
        screen.do("keydown", "a", "mousedown", 1)
        live.until("on_text a", "drawn True True [255, 255,")
        screen.do("keyup", "a", "mouseup", 1, "click", 4, "key", "p", "key", "c")
        live.until("on_mouse_scroll", "changed copied (", "drawn")
        screen.do("key", "s")
        live.until("on_resize 260 180", "drawn", "drawn")
        screen.do("windowsize", screen.window(), 300, 400)
        live.until("on_resize 300 400", "drawn", "drawn")
        before = screen.window()
        screen.do("key", "f")
        live.until("on_resize 1400 900", "drawn", "drawn")
        eventually(lambda: screen.window() != before, "the new window has the focus")
        screen.do("key", "x" if loop == "by-hand" else "Escape")
        errors = live.end()
    assert "on_parcel range(0, 2)" in live.printed
    if loop == "by-hand":
        assert errors.endswith("ValueError: a handler has failed\n") and "hitstop" not in errors
    else:
        assert (errors, live.printed.splitlines()[-1]) == ("", "over 0")
    recording = open_recording(tmp_path / "run.hitstop")
    assert {"typed text", "the clipboard's text"} <= set(recording.notes["holds"])
    recording.close()
    played = replay(tmp_path, env=screen.env if loop == "run" else NO_DISPLAY)
    assert played.stdout == live.printed and played.is_exact, played.message
    assert "hitstop" not in played.stderr and played.stderr.splitlines()[-1:] == errors.splitlines()[-1:]


@pytest.mark.parametrize("loop", ["run", "by-hand"])
def test_a_run_with_stops_steps_and_slow_motion_replays(tmp_path, screen, start_host, loop):
    script = Path(shutil.copy(GAMES / "pyglet_window.py", tmp_path))
    env = screen.env | {"HITSTOP_CHECKS": "all"}
    host = start_host("run", "--record", "run.hitstop", script, loop, env=env)
    host.script = script
    host.go("tick 3")
    host.send("continue &")
    host.value("0")  # at a tick's end, so the stop is over, which would drop the text
    screen.point_at(50, 60)
    screen.do("keydown", "a")
    host.wait_for_output("on_text a")
    host.set("draw")
    host.landing()
    host.do(f"delete {host.spec('draw')}")
    screen.point_at(80, 90)
    screen.do("keyup", "a", "keydown", "b", "windowsize", "--sync", screen.window(), 320, 240)
    host.go("next")
    assert host.value("window.size") == "(200, 150)"  # the game has not asked for events since
    screen.do("key", "F10")
    host.landing()
    host.go("tick 5")
    assert host.value("window.size") == "(320, 240)"
    host.do("!window.set_size(250, 250)")
    host.do("slow 2")
    host.send("continue &")
    screen.do("keyup", "b")
    host.wait_for_output("on_key_release 98")
    screen.do("key", "Escape")
    host.seen("exited")
    assert "on_key_release 97" in host.output()

    past = start_host("replay", "run.hitstop", env=screen.env)
    past.go("tick 4")
    assert past.value("window.visible") == "True"
    assert "the recording does not hold" in past.error("print window.get_location()")
    assert screen.do("search", "--onlyvisible", "--name", "pyglet_window") == ""
    assert screen.do("search", "--name", "pyglet_window") != ""
    played = replay(tmp_path, env=NO_DISPLAY)
    assert played.stdout == host.output() and played.is_exact, played.message


def test_edited_code_gets_the_input_and_another_picture_is_noticed(tmp_path, screen):
    game = """
        import ctypes, pyglet
        from pyglet.media.synthesis import Sine
        window = pyglet.window.Window(50, 50)
        @window.event
        def on_key_press(symbol, modifiers):
            print(chr(symbol % 128), flush=True)
        @window.event
        def on_draw():
            pyglet.gl.glClearColor(bool(ctypes.CDLL(None).getenv(b"IS_RED")), 0, 0, 1)
            window.clear()
        pyglet.clock.schedule_once(lambda _: print("ready", flush=True), 0.1)
        pyglet.clock.schedule_once(lambda _: print("later", flush=True), 0.4)
        pyglet.app.run(1 / 60)
    """
    script = write_game(tmp_path, game)
    with Live(tmp_path, screen, script) as live:
        live.until("ready")
        screen.window()
        screen.do("key", "a", "b")
        live.until("later")
        screen.do("key", "Escape")
        assert live.end() == ""
    played = replay(tmp_path, env=NO_DISPLAY | {"IS_RED": "1"})
    assert (played.tick, played.message.split(",")[0]) == (1, "the picture differs from the recorded run")

    edit = """
        window.push_handlers(on_text=lambda text: print("typed", text))
        window.post_event("on_text", "by the game")
        Sine(0.05).play().push_handlers(on_eos=lambda: print("the sound has ended"))
        pyglet.app.run(1 / 20)
    """
    write_game(tmp_path, game.replace("        pyglet.app.run(1 / 60)\n", edit))
    played = feed(tmp_path, NO_DISPLAY)
    assert played.is_exact, played
    added = ["typed by the game", "typed a", "typed b", "the sound has ended"]
    assert sorted(played.stdout.splitlines()) == sorted([*live.printed.splitlines(), *added])


def test_a_device_that_the_game_makes_replays_after_a_stop(tmp_path, screen, start_host):
    os.mkfifo(tmp_path / "pad")
    script = shutil.copy(GAMES.parent / "limits" / "pads.py", tmp_path)
    host = start_host("run", "--record", "run.hitstop", script, "pad", env=screen.env)
    host.go("tick 2")
    changes = (0, 1), (1, 1), (1, 0), (3, 75)
    reports = [struct.pack("llHHi" * 2, 0, 0, 1, *each, 0, 0, 0, 0, 0) for each in changes]
    (tmp_path / "pad").write_bytes(b"".join(reports))
    host.send("continue &")
    host.wait_for_output("['down 0', 'x 0.5']")
    screen.ask_to_close()
    host.seen("exited")
    assert_replays(tmp_path, host.output(), screen.env)


def test_events_that_cannot_be_recorded_end_the_recording(tmp_path, bare_screen):
    game = """
        import pyglet
        class Pedal(pyglet.event.EventDispatcher):
            def poll(self):
                return True
            def select(self):
                self.dispatch_event("on_press")
            def on_press(self):
                print("pressed")
                pyglet.app.exit()
        Pedal.register_event_type("on_press")
        pyglet.app.platform_event_loop.select_devices.add(Pedal())
        pyglet.app.run()
    """
    with Live(tmp_path, bare_screen, write_game(tmp_path, game)) as live:
        assert "on_press came to a Pedal, whose events cannot be recorded" in live.end()
    assert live.printed == "pressed\n"


def test_noise_ends_the_recording_unless_it_is_made_beforehand(tmp_path, bare_screen):
    game = """
        import sys, pyglet
        from pyglet.media.synthesis import WhiteNoise
        pyglet.media.StaticSource(WhiteNoise(0.01)).play()
        print("static", file=sys.stderr, flush=True)
        WhiteNoise(0.01).play()
    """
    with Live(tmp_path, bare_screen, write_game(tmp_path, game)) as live:
        static, notice = live.end().splitlines()
    assert static == "static" and "WhiteNoise draws from `random`" in notice


def test_an_arcade_example_replays(tmp_path, screen):
    need_module("arcade")
    game = """
        import arcade
        from arcade.examples import asteroid_smasher
        def tell(_):
            view = arcade.get_window().current_view
            print(view.player_sprite.speed > 0, view.asteroid_list[0].position, flush=True)
        arcade.schedule(tell, 0.05)
        asteroid_smasher.main()
    """
    with Live(tmp_path, screen, write_game(tmp_path, game)) as live:
        live.until("False")
        screen.point_at(100, 100)
        screen.do("key", "Left", "key", "space", "click", 1, "keydown", "Up")
        live.until("True", "True", "True")
        screen.do("keyup", "Up")
        screen.ask_to_close()
        assert live.end() == ""
    assert assert_replays(tmp_path, live.printed, screen.env).tick >= 3


def test_devices_sound_and_posted_events_replay(tmp_path, bare_screen):
    shutil.copy(GAMES / "pyglet_devices.py", tmp_path)
    printed = record(tmp_path, "pyglet_devices.py", env=bare_screen.env)
    starts = (
        "joystick Joystick(device=pad)",
        "controller XB",
        "plugged",
        "next",
        "sound False",
        "thread range",
    )
    assert all(f"\n{start}" in printed for start in starts), printed
    assert "the real driver" not in assert_replays(tmp_path, printed, NO_DISPLAY).stderr
