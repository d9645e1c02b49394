"""What is particular to Kivy."""

import shutil

import pytest

from support.apart import picture_of
from support.engines import FOLDER, python_apart
from support.verdicts import verdict

pytestmark = pytest.mark.apart


def test_its_widgets_are_read_and_its_sound_sizes_and_sets_replay(start_host, screen, tmp_path):
    shutil.copy(FOLDER / "kivy_parts.py", tmp_path)
    env = screen.env | {"HITSTOP_CHECKS": "all", "SDL_AUDIODRIVER": "dummy", "KIVY_CLIPBOARD": "sdl2"}
    game = start_host("run", "--python", python_apart(), "kivy_parts.py", env=env)
    game.script = tmp_path / "kivy_parts.py"
    game.set("silence")
    assert game.go() == "silence"
    game.wait_for_output("ready", "stderr")
    assert game.output("stderr").count("built") == 1
    assert not [message for message in game.logs() if "built" in message or "ready" in message]

    asked = game.value("asked")
    assert game.value("app.proxy") == "<Ball at (0, 5), 8 x 8>"
    for expression in ("app.proxy", "app.proxy.__self__"):
        fields = {it["name"]: it for it in game.result(f"expand {expression}")["children"]}
        assert fields["bounces"]["value"] == "3"
        assert fields["y"]["value"] == "5" and "canvas" in fields and "_WeakProxy__ref" not in fields
    assert game.value("asked") == asked
    balls = game.result("entities widgets")["entities"]
    assert [ball["box"] for ball in balls] == [[50 + 10 * number, 25, 8, 8] for number in range(8)]

    assert picture_of(game, "app.texture", 9, 9) == (2, 2, b"\xff\0\0\xff" * 2 + b"\0\0\xff\xff" * 2)

    game.go("tick 8")
    screen.do("windowsize", "--sync", screen.window(), 300, 200)
    while "(300, 200)" not in game.value("sizes"):
        game.go("tick 2")
    game.go("tick 6")
    tick, then = game.stop["tick"], game.value("heard, sizes, app.order, Window.size")
    assert "'score', 'screenshot0001.png'" in then
    (tmp_path / "screenshot0001.png").unlink()
    game.go("tick 2")
    game.go(f"goto {tick}")
    assert (game.stop["tick"], game.value("heard, sizes, app.order, Window.size")) == (tick, then)

    game.do("record save run.hitstop")
    code, text = verdict(game, "replay", "--verify")
    assert code == 0, text
    assert not list(tmp_path.glob("screenshot*"))
    assert not game.all("diverged") and "hitstop:" not in game.output("stderr")

    game.go("present")
    game.do("!heard.append('lucky')")
    game.go("tick 3")
    game.do("record save run.hitstop")
    code, text = verdict(game, "replay", "--verify")
    assert code == 1 and "`lucky`" in text, text

    for kind in ("begin", "update", "end"):
        game.do(f"!device.queue.append(({kind!r}, finger))")
        game.go("tick 2")
    assert game.value("touches") == "[]"
    game.do("!Clock.schedule_once(lambda _: Clock.schedule_once(touch_later))")
    game.set("touched")
    assert game.go() == "touched"
    assert game.value("touches") == "['begin']"
    for in_stop, afterwards in (("", "A"), ("BbaC", "cCc")):
        game.do(f"!send_keys(*{in_stop!r}); Clock.schedule_once(lambda _: send_keys(*{afterwards!r}))")
        game.go("tick 3")
    assert game.value("''.join(keys)") == "'AaCc'"

    game.do("!Clock.schedule_once(fail)")
    assert (game.go(), game.stop["reason"]) == ("failed", "error")  # and not in Kivy's Cython
