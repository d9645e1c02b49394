"""Commands for values that are shown live."""

from ...breakpoints.syntax import expression_problem
from ...protocol.messages.ticks import MOST_DISPLAYS
from ..charts import sparkline
from ..errors import CommandError
from ..features.rewind import viewed_values
from ..features.ticks import change_settings, settings_of
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.viewpoint import Viewpoint
from ..text import safe_line
from .table import Takes, command
from .ticks import SPARKLINE_TICKS, current_history

_MOST_CHARACTERS = 1000


@command("display", "[EXPR]", takes=Takes.PYTHON)
async def display(debugger: Debugger, argument: str) -> Result | str:
    """Read an expression at each tick's end, with no stop. Alone, it shows them all with their history.

    It sees `__main__`, and the variables of the game's loop.
    """
    if not argument:
        return await _show(debugger)
    wanted = settings_of(debugger).displays
    if len(argument) > _MOST_CHARACTERS:
        raise CommandError(f"a display has at most {_MOST_CHARACTERS} characters")
    if problem := expression_problem(argument):
        raise CommandError(f"that is no expression: {problem}")
    if argument not in wanted:
        if len(wanted) >= MOST_DISPLAYS:
            raise CommandError(f"there can be {MOST_DISPLAYS} displays; undisplay one first")
        change_settings(debugger, displays=(wanted := [*wanted, argument]))
    return f"display {wanted.index(argument) + 1}: {argument}"


async def _show(debugger: Debugger) -> Result:
    game, _, _ = await current_history(debugger)
    viewed = debugger.state(Viewpoint).tick
    rows, plain = [], []
    for number, expression in enumerate(settings_of(debugger).displays, 1):
        readings = viewed_values(debugger, game, expression)
        numbers = [each.number for each in readings]
        tick, text = readings[-1][:2] if readings else (None, None)
        unread = "(no tick has ended since)" if viewed is None else "(it was set after that tick)"
        value = f"= {text}  {sparkline(numbers[-SPARKLINE_TICKS:])}" if readings else unread
        rows.append(safe_line(f"{number}: {expression} {value}").rstrip())
        plain.append({"expression": expression, "value": text, "tick": tick, "history": numbers})
    return Result("\n".join(rows) or "no displays", {"displays": plain})


@command("undisplay", "[N|EXPR]", needs_game=False)
async def undisplay(debugger: Debugger, argument: str) -> str:
    """Take down one display, or all."""
    wanted = settings_of(debugger).displays
    numbered = {str(number): expression for number, expression in enumerate(wanted, 1)}
    if argument and (argument := numbered.get(argument, argument)) not in wanted:
        raise CommandError(f"there is no display {argument!r}; `display` lists them")
    change_settings(debugger, displays=[each for each in wanted if argument and each != argument])
    return f"no longer displaying {argument or 'anything'}"
