"""Questions about the past: who changed a value, when a condition turned true, and what a value was."""

import re
from itertools import groupby

from ...breakpoints.syntax import expression_problem
from ...protocol.messages.ticks import ENTITY_FUNCTION
from ..charts import long_plot
from ..errors import CommandError
from ..features.past import history as readings
from ..features.past.renumbering import as_in_present
from ..features.past.why import why as go_to_write
from ..features.ticks import DisplayValue
from ..model.debugger import Debugger
from ..model.events import Result
from ..text import counted, safe_line, shortened
from .breakpoints import parse_spec
from .table import Takes, command

_MOST_CHARACTERS = 1000
_CHANGES_SHOWN, _HITS_SHOWN, _ROOM = 8, 50, 100


def _expression(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise CommandError(f"a question has at most {_MOST_CHARACTERS} characters")
    if text and (problem := expression_problem(text)):
        raise CommandError(f"that is no expression: {problem}")
    if ENTITY_FUNCTION in text:
        raise CommandError("an entity's number holds only here; name it by a variable, or ask in its method")
    return text


@command("why", "[EXPR]", takes=Takes.PYTHON, runs=True, repeats=True)
async def why(debugger: Debugger, argument: str) -> None:
    """Go back to the write that last changed a value. Given again, or alone, go to the write before.

    why player.hp      why self.rect      why scores["boss"]      why amount
    It follows the object or the call that the expression means here.
    """
    await go_to_write(debugger, _expression(argument))


@command("when", "[CONDITION]", takes=Takes.PYTHON, runs=True, repeats=True)
async def when(debugger: Debugger, argument: str) -> None:
    """Go back to the tick at whose end a condition last turned true. Given again, go to the one before."""
    await readings.when(debugger, _expression(argument))


@command("history", "EXPR|at SPEC", takes=Takes.PYTHON)
async def history(debugger: Debugger, argument: str) -> Result:
    """Show a value at the start of each past tick, or each past hit of a breakpoint that was never set.

    history player.rect.y              history len(bullets)
    history at boss.py:17 if self.hp < 10 log {self.hp} at {self.pos}
    """
    if spec := re.match(r"at\s+(?![-+*/%<>=!&|^\[(])", argument):
        entry, _ = await parse_spec(debugger, argument[spec.end() :])
        if entry.breakpoint.is_when:
            raise CommandError(f"that has no line; `history {entry.breakpoint.condition}` shows each turn")
        values, notes = await readings.hits(debugger, await as_in_present(debugger, entry.breakpoint))
        rows = [f"{entry.breakpoint}: {counted(len(values), 'hit')}", *_last_rows(values, _HITS_SHOWN, "hit")]
    else:
        values, notes = await readings.history(debugger, _expression(argument))
        changes = [next(same) for _, same in groupby(values, lambda each: each.text)]
        rows = [f"{argument}, at the start of ticks {values[0].tick:,} to {values[-1].tick:,}:"]
        rows += long_plot([each.number for each in values]) if len(changes) > 1 else []
        rows += _last_rows(changes, _CHANGES_SHOWN, "value")
    plain = {"values": [[each.tick, each.text] for each in values]} | ({"notes": notes} if notes else {})
    return Result("\n".join(map(safe_line, [*rows, *notes])), plain)


def _last_rows(values: list[DisplayValue], most: int, noun: str) -> list[str]:
    rows = [f"({counted(len(values) - most, f'earlier {noun}')} not shown)"] if len(values) > most else []
    width = len(str(values[-1].tick)) if values else 0
    for tick, text, _ in values[-most:]:
        rows.append(f"tick {tick:>{width}}  {shortened(text, _ROOM)}")
    return rows
