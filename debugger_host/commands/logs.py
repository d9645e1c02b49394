"""Commands about the log and the on-screen log."""

from ...protocol.log_rules import parse_rule
from ..errors import CommandError
from ..features.logs import LogRules, add_log_rule
from ..features.rewind import viewed_hud
from ..model.debugger import Debugger
from ..model.events import Result
from ..text import safe_line
from .table import command


@command("log", "[CATEGORY LEVEL on|off]", needs_game=False)
async def log(debugger: Debugger, argument: str) -> Result:
    """Switch log entries in the game, or list the rules.

    The levels are debug, info, warn, error, fatal and exception, and * stands for all levels or
    all categories. A later rule wins: `log * debug off`, then `log physics * on`.
    """
    if argument:
        try:
            add_log_rule(debugger, parse_rule(argument))
        except ValueError as error:
            raise CommandError(str(error)) from error
    rules = list(map(str, debugger.state(LogRules).rules))
    text = "\n".join(safe_line(f"log {rule}") for rule in rules)
    return Result(text or "the host has no log rules", {"rules": rules})


@command("hud")
async def hud(debugger: Debugger, _: str) -> Result:
    """Show the rows of the on-screen log."""
    rows = viewed_hud(debugger, debugger.game_or_ended)
    text = "\n".join(safe_line("  " * indent + text) for text, indent, _, _ in rows)
    plain = [dict(zip(("text", "indent", "color", "key"), row, strict=True)) for row in rows]
    return Result(text or "the on-screen log is empty", {"rows": plain})
