"""The whole way on a real game in a real window: play, crash, ask why, fix the line, retry, and play on."""

import shutil
from pathlib import Path

from pygame.examples import aliens

from support.screen import eventually

# A shot that is fired while driving left now and then spoils the ammunition. Two seconds later that shows.
# The aliens stay away, so that nothing else ends the game.
PLANTED = {  # what goes before each of these lines
    "        self.origtop = ": ["self.ammo, self.fuse = {'left': 99}, 80"],
    "        if direction:": [
        "self.fuse -= self.ammo['left'] is None",
        "if not self.fuse:",
        "    self.ammo['left'] -= 1",
    ],
    "            Shot(": ["if direction < 0 and random.random() < 0.5:", "    player.ammo['left'] = None"],
    "    while player.alive():": ["global ALIEN_ODDS", "ALIEN_ODDS = 10**9", "aliens.sprites()[0].kill()"],
}


def plant(folder):
    text = Path(aliens.__file__).read_text("utf-8")
    for line, before in PLANTED.items():
        assert text.count(f"\n{line}") == 1, line
        indent = line.removesuffix(line.lstrip())
        text = text.replace(f"\n{line}", "".join(f"\n{indent}{each}" for each in before) + f"\n{line}")
    shutil.copytree(Path(aliens.__file__).with_name("data"), folder / "data")
    (folder / "aliens.py").write_text(text, "utf-8")
    return folder / "aliens.py"


def test_from_a_crash_to_its_cause_and_on_with_the_fix(start_host, tmp_path, screen):
    source = plant(tmp_path)
    host = start_host("run", "aliens.py", env=screen.env)
    host.go("tick 3")
    screen.window()
    screen.do("keydown", "Left")

    def fire_and_drive():
        is_firing = host.value("pygame.key.get_pressed()[pygame.K_SPACE]") == "True"
        screen.do("keyup" if is_firing else "keydown", "space")
        host.go("tick 10")
        return host.stop["reason"] == "error"

    assert any(fire_and_drive() for _ in range(300))
    screen.do("keyup", "Left", "keyup", "space")
    crash = host.stop
    assert crash["uncaught"] and "TypeError" in crash["message"]

    host.go("why self.ammo['left']")
    cause, lines = host.stop, source.read_text("utf-8").splitlines()
    assert lines[cause["line"] - 1].strip() == "player.ammo['left'] = None"
    assert (cause["past"], cause["old"], cause["new"], crash["tick"] - cause["tick"]) == (
        True,
        "99",
        "None",
        80,
    )
    assert host.value("direction") == "-1"
    host.go(f"goto {cause['tick']}")
    then = host.value("tuple(player.rect), [tuple(each.rect) for each in shots]")

    source.write_text("\n".join(lines).replace("ammo['left'] = None", "ammo['left'] -= 1"), "utf-8")
    host.go("retry")
    assert "past" not in host.stop and host.stop["tick"] == cause["tick"] and not host.all("diverged")
    assert host.value("tuple(player.rect), [tuple(each.rect) for each in shots]") == then
    screen.window()
    x = int(host.value("player.rect.x"))
    screen.do("keydown", "Right")
    eventually(lambda: host.go("tick 5") and int(host.value("player.rect.x")) > x, "the player drives right")
    screen.do("keyup", "Right")
    host.go("tick 100")
    assert host.stop["reason"] == "tick" and host.stop["tick"] > crash["tick"]
