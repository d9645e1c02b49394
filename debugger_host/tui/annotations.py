"""What the source pane shows at a stop's line: its variables' values, and why the game stopped."""

import asyncio
import re
from contextlib import suppress

from ...protocol.messages.inspection import Variable
from ..errors import CommandError
from ..model.game import Game
from ..text import shortened
from .lines import Line, cut, fit, text_of, wrap

_MOST_VALUES = 64  # more than two rows hold, and those mark their own cut
_MOST_BANNER_ROWS = 3
_DEFINITIONS = {"module", "type", "function", "builtin_function_or_method", "method", "property"}
_CAUSE = re.compile(r"^(\S.*)\n\n(?:The above exception was the direct|During handling of the)", re.MULTILINE)


async def read_values(game: Game, names: list[str]) -> list[Variable]:
    """Without running any of the game's code."""

    async def read(name: str) -> Variable | None:
        with suppress(CommandError):  # unassigned as yet, or a property
            return await game.evaluate(name, passive=True)
        return None

    found = await asyncio.gather(*map(read, names[:_MOST_VALUES]))
    return [each for each in found if each and each.type not in _DEFINITIONS]


def _draw_values(values: list[Variable], width: int) -> Line:
    """The long ones are cut, so that all have a place."""
    pieces = [f"{each.name} = {shortened(each.value, 200)}" for each in values]
    most = max(map(len, pieces), default=0)
    while most > 16 and sum(min(len(piece), most) + 2 for piece in pieces) - 2 > width:
        most -= 1
    parts = (cut([("class:inline", piece)], most) for piece in pieces)
    return [fragment for part in parts for fragment in (("", "  "), *part)][1:]


def draw_value_rows(values: list[Variable], width: int) -> list[Line]:
    """On one row if they fit whole, or else on two."""
    is_crowded = sum(len(each.name) + len(each.value) + 5 for each in values) - 2 > width
    split = (len(values) + 1) // 2 if is_crowded else len(values)
    return [_draw_values(part, width) for part in (values[:split], values[split:]) if part]


def draw_banner(game: Game, width: int) -> list[Line]:
    stop, error = game.callstack, game.error
    if not stop or game.thread_index or game.frame_index != stop.frame:
        return []
    if error:
        causes = [f"caused by {cause}" for cause in reversed(_CAUSE.findall(error.traceback))]
        head = f"{error.type}: {error.message}".removesuffix(": ").splitlines() or [""]
        texts, style = _first(head) + _first(causes, 2), "class:failure"
    elif stop.message:
        texts, style = _first(stop.message.splitlines()), "class:selected"
    else:
        returns = stop.returned[-_MOST_BANNER_ROWS:]
        earlier = len(stop.returned) - len(returns)
        return [[("class:dim", f"… {earlier} more returned")]] * (earlier > 0) + [
            [("class:good", f"{each.name}() returned "), ("class:good bold", each.value)] for each in returns
        ]
    wrapped = (wrap([("", f" {shortened(text, 1000)}")], width - 2, 1) for text in texts)
    return [
        fit([(style, row)], width, (style, " ")) for rows in wrapped for row in _first([*map(text_of, rows)])
    ]


def _first(rows: list[str], most: int = _MOST_BANNER_ROWS) -> list[str]:
    return rows if len(rows) <= most else [*rows[: most - 1], rows[most - 1].rstrip() + " …"]
