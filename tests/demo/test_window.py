from support.needs import need_module
from support.screen import eventually


def test_with_a_screen_it_plays_the_same_game_in_a_window_until_the_player_takes_over(start_host, screen):
    need_module("pygame")
    host = start_host("demo", env=screen.env)
    host.do("break Tank.hurt")
    host.go()
    assert (host.stop["tick"], host.value("damage")) == (185, "-12")
    screen.window()
    host.do("delete Tank.hurt")
    host.do("break Window.controls")
    host.send("continue &")
    eventually(lambda: host.value("world.tank.armour") != "100", "the game runs again")
    screen.do("key", "Return")
    host.seen("stopped", where=lambda stop: stop["function"] == "Window.controls")
    host.do("delete Window.controls")
    host.do("break Tank.drive if step")
    screen.do("keydown", "a")
    host.go()
    assert host.value("step") == "-2.5"
    host.do("delete Tank.drive")
    host.send("continue")
    screen.ask_to_close()
    assert host.wait_for("exited")["code"] == 0
