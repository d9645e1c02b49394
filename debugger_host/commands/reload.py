"""The command that loads edited source into a running game."""

from ..features.reload import reload, set_auto
from ..model.debugger import Debugger
from .table import Takes, command, on_or_off


@command("reload", "[FILE]", takes=Takes.PLACE)
async def reload_(debugger: Debugger, argument: str) -> str:
    """Load edited source into the running game, which keeps its state."""
    debugger.game.refuse_in_the_past("`reload`")
    return "\n".join(await reload(debugger, argument)) or "the game's own files are loaded already"


@command("reload auto", "[on|off]", needs_game=False)
async def reload_auto(debugger: Debugger, argument: str) -> str:
    """Reload each file as it is saved."""
    on = on_or_off(argument or "on")
    set_auto(debugger, on)
    return f"files are {'' if on else 'no longer '}reloaded as they are saved"
