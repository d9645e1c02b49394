"""The whole run in a few hundred bars, with its marks, the plots of `history` and the displays."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field

from ..charts import summarise
from ..commands.ticks import NO_TIMES, why_no_times
from ..features.plots import Plots, drop_plot
from ..features.rewind import studied_tick, viewed_values
from ..features.ticks import DisplayValue, TickHistory, settings_of
from ..features.timeline import Timeline, last_tick, slow_above
from ..model.debugger import Debugger
from ..model.game import Game
from ..text import safe_line, shortened
from .arguments import Arguments
from .framing import Json
from .session import Session, request

_MOST_BARS = 256
_DISPLAYED_TICKS = 120
_LONGEST_VALUE = 200


@dataclass
class _Plot:
    values: list[DisplayValue]
    step: int
    spans: list[tuple[float, float] | None]  # the least and the greatest number in each bar
    changes: list[int]  # of a value that is no number, the first tick in each bar at which it changes


@dataclass
class _DrawnPlots:
    """An hour's values take a moment, so they are gone through only when the bars' width changes."""

    by_expression: dict[str, _Plot] = field(default_factory=dict)


@request("hitstop/timeline")
async def timeline(session: Session, _: Arguments) -> Json:
    debugger = session.debugger
    game = debugger.game_or_ended
    last, whole = last_tick(debugger, game), game.run.state(Timeline)
    step = whole.grain
    while last // step >= _MOST_BARS:
        step *= 2
    stretches = [whole.between(start, start + step) for start in range(0, last + 1, step)]
    history = game.run.state(TickHistory)
    seconds = [each.seconds for each in history.times]
    summary = summarise(seconds) if seconds else None
    slow = slow_above(summary.median) if summary else math.inf
    marks = filter(None, (each.mark(slow) for each in stretches))
    return {
        "lastTick": last,
        "step": step,
        "bars": [each.slowest and (each.slowest.seconds, each.slowest.work) for each in stretches],
        "summary": summary and summary._asdict() | {"fps": summary.fps, "slow": slow},
        "note": "" if summary else NO_TIMES if game.run.is_past else why_no_times(history),
        "marks": [{"kind": kind, "tick": tick} for kind, tick in marks],
        "plots": _plots(session, game, step),
        "displays": [_display(debugger, game, each) for each in settings_of(debugger).displays],
    }


@request("hitstop/dropPlot")
async def drop(session: Session, arguments: Arguments) -> None:
    drop_plot(session.debugger, session.debugger.game_or_ended, arguments.text("expression"))


def _plots(session: Session, game: Game, step: int) -> list[Json]:
    drawn, tick = session.state(_DrawnPlots), studied_tick(game)
    before, drawn.by_expression, described = drawn.by_expression, {}, []
    for expression, values in game.run.state(Plots).by_expression.items():
        plot = before.get(expression)
        if not plot or plot.values is not values or plot.step != step:
            plot = _plot(values, step)
        drawn.by_expression[expression] = plot
        now = values[max(bisect_right(values, tick, key=lambda each: each.tick) - 1, 0)]
        described.append(_reading(expression, now) | {"spans": plot.spans, "changes": plot.changes})
    return described


def _plot(values: list[DisplayValue], step: int) -> _Plot:
    spans: list[tuple[float, float] | None] = [None] * min(values[-1].tick // step + 1, _MOST_BARS)
    changes: dict[int, int] = {}
    for before, value in zip([values[0], *values], values, strict=False):
        if not 0 <= (bar := value.tick // step) < len(spans):
            continue
        if (number := _number(value)) is not None:
            low, high = spans[bar] or (number, number)
            spans[bar] = min(low, number), max(high, number)
        elif value.text != before.text:
            changes.setdefault(bar, value.tick)
    return _Plot(values, step, spans, list(changes.values()))


def _display(debugger: Debugger, game: Game, expression: str) -> Json:
    values = viewed_values(debugger, game, expression)[-_DISPLAYED_TICKS:]
    return _reading(expression, values[-1] if values else None) | {"numbers": list(map(_number, values))}


def _reading(expression: str, value: DisplayValue | None) -> Json:
    text = value and shortened(safe_line(value.text), _LONGEST_VALUE)
    return {"expression": expression, "value": text, "tick": value and value.tick}


def _number(value: DisplayValue) -> float | None:
    """JSON has no NaN."""
    return value.number if value.number is not None and math.isfinite(value.number) else None
