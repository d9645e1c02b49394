"""The values that `history` has found, kept for a face to draw."""

from ..model.debugger import Debugger
from ..model.events import Changed
from ..model.game import Game
from ..model.topics import Topic
from .ticks import DisplayValue

_MOST_PLOTS = 8


class Plots:
    """Kept in `game.state(Plots)` of the live game. The newest plot is last.

    A value's tick is the count of ticks that had ended, as for `goto`.
    """

    def __init__(self) -> None:
        self.by_expression: dict[str, list[DisplayValue]] = {}


def keep_plot(debugger: Debugger, game: Game, expression: str, values: list[DisplayValue]) -> None:
    plots = game.run.state(Plots)
    others = [each for each in plots.by_expression.items() if each[0] != expression]
    plots.by_expression = dict([*others, (expression, values)][-_MOST_PLOTS:])
    debugger.emit(Changed(Topic.TICKS))


def drop_plot(debugger: Debugger, game: Game, expression: str) -> None:
    game.run.state(Plots).by_expression.pop(expression, None)
    debugger.emit(Changed(Topic.TICKS))
