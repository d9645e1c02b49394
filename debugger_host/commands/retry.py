"""The command that tries an edit on the recorded input."""

from ..features.retry import retry
from ..model.debugger import Debugger
from .table import command, whole_number


@command("retry", "[TICK]", runs=True)
async def retry_(debugger: Debugger, argument: str) -> None:
    """Start today's code afresh, play it the recorded input up to TICK, and stop there, live.

    By default that is the tick of this stop, or a second before the crash or the end. The old game is ended
    only when the new one has arrived.
    """
    tick = whole_number(argument, "the tick", least=0) if argument else None
    await retry(debugger, tick)
