import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.debugger_host.features.ticks import TickTime
from hitstop.debugger_host.features.timeline import Stretch, Timeline
from hitstop.debugger_host.tui.picture import shrunk
from hitstop.debugger_host.tui.timeline_rows import Scale
from hitstop.protocol.errors import LocalError
from hitstop.protocol.messages.inspection import Picture
from hitstop.protocol.messages.pictures import Band


def test_an_hour_fits_and_keeps_the_very_ticks_that_stand_out():
    timeline, ticks = Timeline(), 216_000
    for tick in range(ticks):
        time = TickTime(tick, 0, 0.5 if tick == 77_777 else 0.016, 0)
        timeline.add(tick, Stretch(time, tick if tick == 5 else None, tick if tick == 200_001 else None))
    assert timeline.grain == 256
    assert timeline.between(0, ticks) == Stretch(TickTime(77_777, 0, 0.5, 0), 5, 200_001)
    assert timeline.between(6, 77_777).slowest.seconds == 0.016
    assert timeline.between(6, 200_001).stop is timeline.between(6, 200_001).error is None


@given(st.integers(1, 5000), st.integers(1, 300))
def test_each_tick_has_one_column(ticks, columns):
    scale = Scale(ticks, columns)
    owned = [(tick, column) for column in range(columns) for tick in range(*scale.own(column))]
    assert owned == [(tick, scale.column_of(tick)) for tick in range(ticks)]
    assert all(0 <= start < stop <= ticks for start, stop in map(scale.shown, range(columns)))


def test_a_small_picture_is_the_mean_of_the_large():
    rows = [bytes((200, 0, 0, 255)) * 2 + bytes((0, 40, 0, 255)) * 2, bytes((0, 0, 100, 255)) * 4]
    assert shrunk(Picture(4, 2, b"".join(rows)), 2, 9) == Picture(
        2, 1, bytes((100, 0, 50, 255, 0, 20, 50, 255))
    )


@pytest.mark.parametrize(
    "band",
    [
        Band(2, 2, 0, b"junk"),
        Band(2, 2, 0, zlib.compress(bytes(7))),
        Band(2, 2, 2, zlib.compress(bytes(8))),
        Band(0, 2, 0, zlib.compress(b"")),
        Band(2, 10**9, 0, zlib.compress(bytes(8))),
    ],
)
def test_a_damaged_picture_is_refused(band):
    with pytest.raises(LocalError, match="damaged"):
        band.unpacked()


def test_commands_in_the_past_answer_for_that_tick_of_the_live_run(run):
    game = run("live/recorded.py", "raise", 0)
    game.do("display frame")
    game.go("tick 20")
    game.go("goto 10")
    fps = game.result("fps")
    assert (fps["tick"], fps["ticks"]) == (9, 9)
    assert fps["worst"] >= 0.3  # which no replay waits for
    assert game.result("display")["displays"][0]["history"] == list(range(10))
    moment = game.result("rewind 3")
    assert (moment["tick"], moment["hud"][0]["text"]) == (7, "row 7.")
    assert moment["seconds"] >= 0.3
    assert game.do("rewind to 15").startswith("SNAPSHOT of tick 15, 5 on")
    assert "not in a replay" in game.do("break slow 0.001ms")
    game.do("display -frame")
    game.go("goto 5")
    assert [each["value"] for each in game.result("display")["displays"]] == ["4", "-4"]
    game.go("tick 5")
    assert (game.stop["reason"], game.stop["tick"]) == ("tick", 10)
    assert [each["value"] for each in game.result("display")["displays"]] == ["9", "-9"]
