import asyncio

import pytest

from hitstop.debugger_host.backends.launch import LaunchPlan
from hitstop.debugger_host.features import make_debugger
from hitstop.debugger_host.features.hud import HudHistory
from hitstop.game_agent.features.overlay import hud as module
from hitstop.game_agent.features.overlay.hud import Row, ScreenLog, hud
from hitstop.game_agent.world.ticks import TickCounter
from support.host import GAMES


@pytest.fixture
def after(monkeypatch):
    """after(n) lets n ticks pass, and gives the texts that then show."""
    monkeypatch.setattr(module, "screen_log", ScreenLog())
    monkeypatch.setattr(module, "counter", TickCounter())
    monkeypatch.setattr(module, "start_overlays", lambda: None)  # it would hook this process's engines

    def after(ticks=0):
        module.counter.count += ticks
        return [row.text for row in module.screen_log.rows()]

    return after


def test_a_row_lives_for_its_ticks_and_the_rest_close_up(after):
    hud(1, "short", ticks=1)
    hud(2, "for good", ticks=-1)
    hud(3, "long", ticks=3)
    assert after() == ["short", "for good", "long"]
    assert after(1) == after(1) == ["for good", "long"]
    assert after(1) == after(10_000) == ["for good"]
    hud(1, "back", ticks=1)
    hud(2, "", ticks=0)
    assert after() == ["back"]


def test_a_row_that_is_written_on_every_tick_keeps_its_place(after):
    for number in range(3):
        hud("speed", number, ticks=1)
        hud("title", "title", ticks=-1)
        assert after() == [str(number), "title"]
        after(1)


def test_when_all_rows_are_taken_the_oldest_passing_one_gives_way(after):
    hud("title", "title", ticks=-1)
    for number in range(17):
        hud(number, number, ticks=100 - number)
    assert after() == ["title", *map(str, range(2, 17))]


def test_rows_for_good_never_give_way(after, capfd):
    for number in range(18):
        hud(number, number, ticks=-1)
    assert capfd.readouterr().err.count("new hud rows are left out") == 1
    assert after() == [str(number) for number in range(16)]


def test_a_row_is_one_bounded_line_and_the_same_object_until_it_changes(after):
    hud("key", "a\nb\x1b" + "c" * 999, indent=-4, color=(300, 0, 16.5, 255))
    rows = module.screen_log.rows()
    assert rows == (Row("a b " + "c" * 195 + "…", 0, "#ff0010", "key"),)
    after(1)
    assert module.screen_log.rows() is rows


def test_in_release_mode_it_does_nothing(play):
    source = (
        "hud('a', 'b')\nfrom hitstop.game_agent.features.overlay.hud import hud_rows\nprint(len(hud_rows()))"
    )
    assert (play(source).stdout, play(source, options=["-O"]).stdout) == ("1\n", "0\n")


def test_the_host_has_the_rows_at_a_stop(run):
    host = run("logs/rows.py", at="tick")
    assert host.do("hud") == "Level 1\n  jump!\ncount 0"
    assert host.result("hud")["rows"][1] == {"text": "jump!", "indent": 1, "color": "#ff0080", "key": "hint"}
    host.set("tick", "if number == 2")
    host.go()
    assert host.do("hud") == "Level 1\ncount 2"


def test_the_host_knows_the_rows_of_each_of_the_last_600_ticks(tmp_path):
    async def history_of_a_run():
        debugger = make_debugger(tmp_path / "breakpoints.txt", holds_games=False)
        debugger.listen("127.0.0.1", 0)
        debugger.launch(LaunchPlan([str(GAMES / "logs/rows.py")]))
        await debugger.until(lambda: debugger.games and not debugger.live_games)
        await debugger.close()
        return debugger.current.state(HudHistory)

    history = asyncio.run(history_of_a_run())
    for tick in range(100, 700):
        assert [row[0] for row in history.rows_at(tick)] == ["Level 1", f"count {tick}"]
    assert [row[0] for row in history.rows] == ["Level 1"]
