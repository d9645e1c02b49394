"""The command that makes games stop together."""

from ..features.together import Together, keep_together
from ..model.debugger import Debugger
from .table import command, on_or_off


@command("together", "on|off", needs_game=False)
async def together(debugger: Debugger, argument: str) -> str:
    """Choose whether a stop in one game pauses all the others, until it goes on."""
    debugger.state(Together).is_on = on = on_or_off(argument)
    keep_together(debugger)
    return "a stop in one game pauses the others" if on else "each game stops alone"
