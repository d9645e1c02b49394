"""A real game, from launch to a clean exit."""

import inspect

from pygame.examples import aliens


def test_aliens(start_host, tmp_path, tracing):
    host = start_host()
    file = tmp_path / "breakpoints.txt"
    file.write_text("# hunting\nAlien.update\n")
    flags = [*host.flags, "+debuggerengine", tracing[0]]
    game = host.start_game("-m", "pygame.examples.aliens", flags=flags, env={"HITSTOP_PLACEMENT": tracing[1]})
    host.go()
    assert (host.stop["function"], host.stop["file"]) == ("Alien.update", aliens.__file__)
    assert host.value("self.rect").startswith(("Rect(", "<rect("))
    assert f"rect = {host.value('self.rect')}" in host.do("expand self")
    before, facing = int(host.value("self.rect.x")), int(host.value("self.facing"))
    host.go("next")
    assert int(host.value("self.rect.x")) == before + facing
    host.go("finish")
    assert host.stop["function"] == "main"

    host.do("!import pygame; pygame.sprite.spritecollide = lambda *_: []")  # or the player could die
    file.write_text("# hunting\n")
    host.send("continue &")
    host.do("breakpoints")
    lines, first = inspect.getsourcelines(aliens.Player.move)
    (tmp_path / "saved.tmp").write_text(f"# hunting\naliens.py:{first + len(lines) - 1}\n")
    (tmp_path / "saved.tmp").replace(file)
    host.landing()
    assert host.stop["function"] == "Player.move"

    host.do("delete all")
    host.do("!import pygame; pygame.event.post(pygame.event.Event(pygame.QUIT))")
    assert (host.go(), host.seen("exited")["code"], game.wait()) == ("exit", 0, 0)
    assert file.read_text() == "# hunting\n"
