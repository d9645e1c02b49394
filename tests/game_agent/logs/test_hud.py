import pytest

from hitstop.debugger_host.features.hud import HudHistory
from hitstop.game_agent.logs import hud as module
from hitstop.game_agent.logs.hud import Row, ScreenLog, hud
from hitstop.game_agent.ticks.counter import TickCounter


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


def test_rows_for_good_never_give_way(after):
    for number in range(17):
        hud(number, number, ticks=-1)
    assert after() == [str(number) for number in range(16)]


def test_a_row_is_one_bounded_line_and_the_same_object_until_it_changes(after):
    hud("key", "a\nb\x1b" + "c" * 999, indent=-4, color=(300, 0, 16.5, 255))
    rows = module.screen_log.rows()
    assert rows == (Row("a b " + "c" * 196, 0, "#ff0010", "key"),)
    after(1)
    assert module.screen_log.rows() is rows


def test_in_release_mode_it_does_nothing(play):
    source = "hud('a', 'b')\nfrom hitstop.game_agent.logs.hud import hud_rows\nprint(len(hud_rows()))"
    assert (play(source).stdout, play(source, options=["-O"]).stdout) == ("1\n", "0\n")


def test_the_host_has_the_rows_at_a_stop(run):
    host = run("logs/rows.py", at="tick")
    assert host.do("hud") == "Level 1\n  jump!\ncount 0"
    assert host.result("hud")["rows"][1] == {"text": "jump!", "indent": 1, "color": "#ff0080", "key": "hint"}
    host.set("tick", "if number == 2")
    host.go()
    assert host.do("hud") == "Level 1\ncount 2"


def test_the_host_knows_the_rows_of_past_ticks():
    history = HudHistory()
    for tick, text in [(3, "a"), (5, "half done"), (5, "b"), *((tick, "c") for tick in range(6, 600))]:
        history.add(tick, [text])
    assert [history.rows_at(tick) for tick in (2, 3, 4, 5, 900)] == [[], ["a"], ["a"], ["b"], ["c"]]
