"""Panda's clocks. Tasks, intervals and animations read the frame time natively, so a replay sets it."""

from typing import Any

from ...kit import Source
from ..blank_frame import standing
from .natives import Call, declare, declare_getter, declare_property, just_call

_SPARE_STEP = 1 / 60
Moment = tuple[float, float | None]  # the frame time, and dt unless that is the time since the last


def moment(clock: Any, before: float) -> Moment:
    time, dt = clock.getFrameTime(), clock.getDt()
    return time, None if dt == time - before else dt


def advance(clock: Any, time: float, dt: float | None) -> None:
    """In place of a tick."""
    mode, step = clock.getMode(), time - clock.getFrameTime()
    count = clock.getFrameCount() + (mode != clock.MSlave)
    if step > 0:  # a tick of that length keeps the average frame rate right, and this mode never waits
        clock.setMode(clock.MNonRealTime)
        clock.setFrameRate(1 / step)
    else:
        clock.setMode(clock.MSlave)
    clock.tick()
    clock.setMode(clock.MSlave)
    clock.setFrameCount(count)
    clock.setFrameTime(time)
    clock.setDt(step if dt is None else dt)
    clock.setMode(mode)


def declare_clocks(core: Any) -> None:
    kind = core.ClockObject
    for name in ("real_time", "long_time"):
        declare_getter(kind, name)
    for name in ("short_time", "short_raw_time", "long_time"):
        declare_getter(core.TrueClock, name)
    for name in ("dt", "max_dt", "average_dt"):
        declare_getter(core.AsyncTask, name)

    def spare_tick(last: object, call: Call, clock: Any, /, *args: Any, **kwargs: Any) -> None:
        if clock.this != kind.getGlobalClock().this:  # whose next recorded frame would go back
            advance(clock, clock.getFrameTime() + _SPARE_STEP, None)

    tick = Source(
        "ClockObject.tick",
        save=_save_state,
        load=lambda data, _, clock, *thread, **named: advance(clock, *data),
        spare=spare_tick,
    )
    declare(kind, "tick", tick)
    # A mode may take its dt from the frame rate, which `advance` has had to change.
    mode = Source("ClockObject.set_mode", save=_save_state, load=_load_state, spare=just_call)
    declare(kind, "set_mode", mode)
    declare_property(kind, "mode", setter=mode)
    sync = Source("ClockObject.sync_frame_time", save=_save_state, load=_load_state, spare=lambda *_: None)
    declare(kind, "sync_frame_time", sync)


def _save_state(result: None, clock: Any, /, *args: Any, **kwargs: Any) -> tuple[float, float]:
    return clock.getFrameTime(), clock.getDt()


def _load_state(data: tuple[float, float], call: Call, clock: Any, /, *args: Any, **kwargs: Any) -> None:
    call(clock, *args, **kwargs)
    with standing(clock):
        clock.setFrameTime(data[0])
        clock.setDt(data[1])
