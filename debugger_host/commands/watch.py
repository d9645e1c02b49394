"""Commands for watchpoints."""

import re

from ...breakpoints.syntax import expression_problem
from ..errors import CommandError
from ..features.watch import add_watch, remove_watch, watchpoints
from ..model.debugger import Debugger
from ..model.events import Result
from ..text import safe_line
from .table import Takes, command


def _parse(text: str) -> tuple[str, str, bool]:
    def split(rest: str) -> tuple[str, str] | None:
        cuts = [(found.start(), found.end()) for found in re.finditer(r"\sif\s", rest)]
        for start, end in [*cuts, (len(rest), len(rest))]:
            expression, condition = rest[:start].strip(), rest[end:].strip()
            if not expression_problem(expression) and not (condition and expression_problem(condition)):
                return expression, condition
        return None

    if plain := split(text):
        return *plain, False
    if (log := re.search(r"\slog$", text)) and (logged := split(text[: log.start()])):
        return *logged, True
    raise CommandError("usage: watch [all] OBJ.ATTR [if COND] [log], where both parts are Python expressions")


@command("watch", "[[all] OBJ.ATTR [if COND] [log]]", takes=Takes.PYTHON)
async def watch(debugger: Debugger, argument: str) -> Result | str:
    """Stop where a value changes; alone, list the watches.

    watch player.hp              watch player.hp if new < old
    watch player.rect            watch scores["boss"] log
    watch all Enemy.hp           watch all Enemy.hp if obj.is_boss
    A condition sees `old`, `new` and the writer's variables. `log` records the writers without stopping.
    """
    game = debugger.game
    if not argument:
        return "\n".join(safe_line(f"{each.number:>2}  {each}") for each in watchpoints(game)) or "no watches"
    word = re.match(r"all\s+(?!if\s|log$)(?=\w)", argument)
    expression, condition, logs = _parse(argument[word.end() if word else 0 :])
    added = await add_watch(game, expression, condition, logs=logs, is_for_all=bool(word))
    text = f"watch {added.number}: {added}" + ("" if added.home else f", now {added.value}")
    if added.slow:
        text += f"; the game runs slower, since {added.slow} and so is looked at after every line"
    if added.cost:
        text += f"; {added.cost}"
    return Result(safe_line(text), {"number": added.number, "slow": bool(added.slow)})


@command("unwatch", "[OBJ.ATTR|NUMBER]", takes=Takes.PYTHON)
async def unwatch(debugger: Debugger, argument: str) -> str:
    """Remove a watch, or all of them."""
    game = debugger.game
    chosen = [
        each
        for each in watchpoints(game)
        if argument in ("", "all", each.expression, each.subject, str(each), str(each.number))
    ]
    if argument and not chosen:
        raise CommandError(f"there is no watch {argument}; `watch` lists them")
    for each in chosen:
        await remove_watch(game, each.number)
    return "\n".join(safe_line(f"no longer watching {each}") for each in chosen)
