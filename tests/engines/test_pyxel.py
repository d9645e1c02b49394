"""What is particular to Pyxel: its native loop, its copy of the input, its files and its ways to exit."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from support.editing import edit
from support.engines import each_engine, journal, python_apart
from support.replay import write_game
from support.screen import eventually
from support.verdicts import verdict

pytestmark = pytest.mark.apart

LOOP = """
import os, pyxel
pyxel.init(64, 64, fps=60, headless=True)
image, frames, hp = pyxel.Image(8, 4), [], 1
def update():
    x = 1 / hp  # @update
def draw():
    frames.append(pyxel.frame_count)  # @draw
try:
    pyxel.run(update, draw)
finally:
    print("Pyxel never unwinds")
"""

STILL = """
import gc, threading, time, pyxel
pyxel.init(16, 16, headless=True)
gc.disable()
cycle = [pyxel.Image(1, 1)]
cycle.append(cycle)
del cycle
def work():
    while True:
        time.sleep(0.05)  # @work
threading.Thread(target=work, daemon=True).start()
print("drawn", flush=True)
pyxel.show()
"""

COPY = """
import inspect, random, types, pyxel
native = types.ModuleType("native")
vars(native).update({name: inspect.unwrap(it) for name, it in vars(pyxel.pyxel_binding).items()})
pyxel.init(16, 16, fps=1000, headless=True)
keys = pyxel.KEY_A, 233, pyxel.MOUSE_BUTTON_LEFT, pyxel.GAMEPAD2_BUTTON_X
chance, repeats = random.Random(1), 0
def answers(it):
    buttons = [(it.btn(key), it.btnp(key), it.btnp(key, hold=2, repeat=3), it.btnr(key)) for key in keys]
    values = it.btnv(pyxel.GAMEPAD1_AXIS_LEFTX), it.mouse_x, it.mouse_y, it.mouse_wheel
    return buttons, values, it.frame_count, it.input_keys, it.input_text, it.dropped_files
for _ in range(300):
    pyxel.flip()
    assert answers(pyxel) == answers(native)
    repeats += any(it[2] and not it[1] for it in answers(pyxel)[0])
    while chance.random() < 0.5:
        pyxel.set_btn(chance.choice(keys), chance.random() < 0.6)
        pyxel.set_btnv(chance.choice([pyxel.GAMEPAD1_AXIS_LEFTX, pyxel.MOUSE_WHEEL_Y]), chance.randrange(9))
        pyxel.set_mouse_pos(chance.uniform(0, 9), 3)
        pyxel.set_input_text("é")
        pyxel.set_dropped_files(["a"])
        assert answers(pyxel) == answers(native)
print("the same", repeats > 10, pyxel.btn is not native.btn, flush=True)
"""

OUTSIDE = """
import os, threading, pyxel
from pyxel import pyxel_binding as binding
pyxel.init(64, 48, display_scale=3)
pyxel.mouse(True)
pyxel.colors[1] = 0x123456
pyxel.images[0].rect(0, 0, 8, 8, 1)
pyxel.save("art.pyxres")
pyxel.save_pal("art.pyxres")
pyxel.images[0].save("tiles", 1)
pyxel.colors[1] = 0
pyxel.load("art.pyxres")
tiles = pyxel.Image.from_image("tiles.png")
font = pyxel.Font(os.path.join(os.path.dirname(pyxel.__file__), "examples", "assets", "umplus_j10r.bdf"))
with open(pyxel.user_data_dir("jam", "game") + "score", "w") as file:
    file.write("1")
worker = threading.Thread(target=lambda: print(pyxel.rndi(0, 10**6), pyxel.noise(0.5, 0.5)))
worker.start()
worker.join()
pyxel.play(0, "T120 CDEFG", loop=True)
pyxel.flip()
pyxel.screenshot("shot")
pyxel.screenshot()
pyxel.sounds[0].mml("C")
pyxel.sounds[0].save("beep", 0.1)
class Ship:
    def __init__(self):
        self.x, self.y, self.w, self.h = self.rect = 110, 10, 8, 8
    def draw(self):
        pyxel.rect(self.x, self.y, 8, 8, 9)
ship = Ship()
pyxel.camera(100, 0)
def update():
    print(pyxel.rndf(0, 1), pyxel.noise(0.3, 0.7), pyxel.play_pos(0))
    print(binding.mouse_x, binding.frame_count, binding.play_pos(0))
    print("at", pyxel.mouse_x, pyxel.colors[1], flush=True)
def draw():  # it never clears, so the cursor leaves a trail
    pyxel.blt(100 + pyxel.frame_count % 50, 0, tiles, 0, 0, 8, 8)
    ship.draw()
    pyxel.text(100, 30, "hi", 7, font)
pyxel.run(update, draw)
"""

WINDOW = """
import os, pyxel
pyxel.init(40, 40, fps=20, display_scale=3)
font = pyxel.Font(os.path.join(os.path.dirname(pyxel.__file__), "examples", "assets", "umplus_j10r.bdf"))
updates = draws = 0
class Ship:
    def __init__(self):
        self.x, self.y, self.w, self.h = self.rect = 100, 0, 40, 40
    def draw(self):
        pyxel.rect(100, 0, 40, 40, 9)  # @ship
ship = Ship()
pyxel.screen.camera(100, 0)
pyxel.Image(40, 40).camera(5, 5)
def update():
    global updates
    updates += 1
def draw():
    global draws
    draws += 1
    pyxel.cls(0)
    pyxel.clip(0, 0, 40, 30)
    ship.draw()
    pyxel.clip()
    pyxel.blt3d(100, 0, 10, 10, 0, (0, 0, 9), (45, 0, 0))  # @solid
    pyxel.text(120, 0, "MM", 7, font)  # @text
    pyxel.rectb(100, 15, 10, 10, 1)
    pyxel.fill(105, 20, 2)  # @fill
pyxel.run(update, draw)
"""


def start(start_host, tmp_path, text, *launcher, env=None):
    (tmp_path / "jam").mkdir()
    write_game(tmp_path / "jam", text)
    env = {"SDL_AUDIODRIVER": "dummy", "HITSTOP_CHECKS": "all", "HOME": str(tmp_path)} | (env or {})
    game = start_host("run", "--python", python_apart(), *launcher, "jam/game.py", env=env)
    game.script = tmp_path / "jam" / "game.py"
    return game


def test_steps_slow_motion_and_an_error_in_the_native_loop(start_host, tmp_path):
    game = start(start_host, tmp_path, LOOP, "-m", "pyxel", "run")
    game.set("update")
    assert game.go() == "update"
    game.do("delete all")
    assert game.walk("next", "next", "next") == ["draw", "update", "draw"]
    assert game.value("os.path.basename(os.getcwd()), image") == "('jam', <Image 8x4>)"

    game.do("slow 2")  # Pyxel would make up for each pause with a second update
    game.go("tick 10")
    game.do("slow off")
    assert game.value("frames") == str(list(range(11)))

    game.do("!hp = 0")
    assert (game.go(), game.stop["reason"]) == ("update", "error")
    assert game.go() == "exit"
    assert game.seen("exited")["code"] == 1
    assert "hitstop" not in game.output("stderr") and "ZeroDivisionError" in game.output("stderr")
    assert not game.output()
    game.do("record save run.hitstop")
    assert verdict(game, "replay", "--verify")[0] == 0
    edit(game.script, "1 / hp", "[][0]")
    code, outcome = verdict(game, "test")
    assert code and "IndexError" in outcome


def test_a_stop_in_another_thread_gives_no_blank_state(start_host, tmp_path):
    game = start(start_host, tmp_path, STILL)
    game.send("continue &")
    game.wait_for_output("drawn")
    eventually(lambda: game.value("pyxel.frame_count") != "0", "it is shown")
    game.set("work")
    assert game.landing() == "work"
    assert game.value("pyxel.frame_count") != "0"
    assert "only the thread that draws" in game.error("print pyxel.width")
    assert game.value("gc.collect() > 0") == "True"
    game.send("quit")
    game.quit()
    assert not game.output("stderr")


def test_the_copy_of_the_input_answers_as_pyxel_does(start_host, tmp_path):
    game = start(start_host, tmp_path, COPY)
    assert game.go() == "exit"
    assert game.output() == "the same True True\n"


def test_a_replay_needs_no_file_and_writes_none_and_ends_at_the_quit_key(start_host, tmp_path, screen):
    game = start(start_host, tmp_path, OUTSIDE, env=screen.env)
    game.go("tick 3")
    for _ in ("in a replay", "live"):
        assert game.result("pick 50 50")["function"] == "Ship.draw"
        assert game.value("_ is ship") == "True"
        game.do("boxes on")
        game.go("tick 2")
    colors = lambda: {screen.pixels(x, 40, 1, 1)[0][0] for x in (30, 40, 100)}  # noqa: E731
    eventually(lambda: len(colors()) == 3, "an outline, the ship and the ground are shown")
    game.send("continue &")
    for x in (30, 90):
        game.value("0")
        screen.point_at(x, 60)
    screen.do("mousemove_relative", 30, 0)
    game.wait_for_output(f"at 40 {0x123456}")
    screen.do("key", "Escape")
    assert game.landing() == "exit"
    game.do("record save run.hitstop")
    made = [each for each in (tmp_path / "jam").iterdir() if each.is_file() and each != game.script]
    assert len(made) == 6
    for each in [*made, tmp_path / ".pyxel/jam/game/score"]:
        each.unlink()
    game.env.pop("DISPLAY")
    for words in (("replay", "--verify"), ("test",)):
        code, outcome = verdict(game, *words)
        assert code == 0, outcome
    assert [each for each in (tmp_path / "jam").iterdir() if each.is_file()] == [game.script]
    assert not any((tmp_path / ".pyxel/jam/game").iterdir())
    assert "hitstop:" not in game.output("stderr")


def test_pick_follows_each_call_and_the_players_scale(start_host, tmp_path, screen):
    game = start(start_host, tmp_path, WINDOW, env=screen.env)
    game.do("boxes on")
    game.go("tick 2")

    def line_at(x, y):
        picked = game.result(f"pick {x} {y}")
        return (picked.get("covered_by") or picked).get("line")

    lines = [game.line(name) for name in ("solid", "text", "fill", "ship")]
    assert [line_at(*it) for it in ((15, 15), (70, 15), (15, 60), (90, 60), (90, 110))] == [*lines, None]

    game.send("continue &")
    game.value("0")
    screen.do("windowsize", screen.window(), 150, 150)
    screen.do("keydown", "Alt_L", "key", "8")
    eventually(lambda: screen.pixels(5, 75, 1, 1) == [[(0x20, 0x22, 0x24)]], "the picture has a border")
    screen.do("keyup", "Alt_L")
    game.go("tick 2")
    assert [line_at(5, 60), line_at(20, 30)] == [None, lines[0]]
    game.do("boxes off")
    game.go("tick 2")  # so that a replay has to tell
    assert [line_at(5, 60), line_at(20, 30)] == [None, lines[0]]


def test_a_minimized_game_pauses_and_answers(start_host, tmp_path, screen):
    game = start(start_host, tmp_path, WINDOW, env=screen.env)
    game.go("tick 2")
    window = screen.window()
    screen.do("windowminimize", "--sync", window)
    game.send("tick 100000 &")
    game.seen("notice", lambda it: "minimized" in it["message"])
    game.go("pause")
    counts = game.value("updates, draws")
    game.send("continue &")
    assert [game.value("updates, draws") for _ in range(3)] == [counts] * 3
    screen.activate(window)
    game.go("tick 3")
    assert game.value("updates, draws") != counts


def test_a_retry_on_its_way_ignores_the_quit_key(start_host, tmp_path, screen):
    game = start(start_host, tmp_path, WINDOW, env=screen.env)
    game.go("tick 30")
    edit(game.script, "updates += 1", "updates += sum(range(10**6)) > 0")
    has_arrived = Event()

    def press():
        while not has_arrived.wait(0.05):
            subprocess.run(["xdotool", "key", "Escape"], env=game.env, check=False)

    with ThreadPoolExecutor() as hand:
        hand.submit(press)
        try:
            game.send("retry 30")
            arrival = game.wait_for("stopped", "error")
        finally:
            has_arrived.set()
    assert (arrival.get("tick"), game.value("draws")) == (30, "30"), arrival


@each_engine(named="pyxel")
def test_the_game_keeps_its_keys_until_the_user_is_back_and_never_hears_ours(play, screen):
    game = play()
    window = screen.window()
    game.send("continue &")
    game.value("0")
    screen.do("keydown", "a")
    game.wait_for_output("down a")
    screen.do("key", "F9")
    game.landing()
    screen.do("key", "Escape")  # Pyxel's key to quit
    screen.open_terminal()
    screen.do("keyup", "a")
    travel = journal(game, "travel")
    game.walk("tick 3", "tick 3")
    assert (journal(game, "holds_key"), journal(game, "travel")) == (True, travel)

    game.send("continue &")
    screen.activate(window)
    game.wait_for_output("up a")
    game.go("tick 3")
    assert (journal(game, "holds_key"), journal(game, "events")) == (False, ["down a", "up a"])


HIDDEN_SDL = """
from hitstop.game_agent import engine_kit
engine_kit.Sdl2.__init__ = lambda sdl, library: sdl.hidden  # as on Windows and macOS
import pyxel
pyxel.init(32, 32, display_scale=6)
heard = []
def update():
    heard.extend(name for name in "AB" if pyxel.btn(getattr(pyxel, f"KEY_{name}")) and name not in heard)
    heard.extend(pyxel.input_text)
pyxel.run(update, lambda: pyxel.cls(1))
"""


def test_with_its_sdl_hidden_only_a_keys_net_change_outlasts_a_stop(start_host, tmp_path, screen):
    game = start_host("run", "--python", python_apart(), write_game(tmp_path, HIDDEN_SDL), env=screen.env)
    game.go("tick 3")
    game.send("continue &")
    screen.point_at(50, 50)
    game.go("tick 5")
    screen.do("key", "a", "keydown", "b")
    game.go("tick 3")
    assert game.value("heard") == "['B']"
    game.seen("notice", lambda it: "neither serves its window" in it["message"])
    game.seen("notice", lambda it: "within the frame before the stop" in it["message"])
