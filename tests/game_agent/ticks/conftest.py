import pytest

from support.needs import need_module


@pytest.fixture(params=["pygame", "pyglet", "arcade", "panda3d"])
def engine(request):
    need_module(request.param)
    return request.param


@pytest.fixture
def play(screen, run, engine):
    """The same small game in each engine, stopped in a window that has the focus and the pointer."""

    def play(*arguments):
        game = run(f"ticks/in_{engine}.py", *arguments, env=screen.env)
        game.go("tick 2")
        game.send("continue &")
        screen.point_at(320, 240)
        game.go("tick 5")
        return game

    return play
