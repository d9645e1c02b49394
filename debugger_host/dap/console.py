"""Hovers, watches and the debug console, where a line that starts with / goes to the command table."""

import textwrap
from contextlib import AsyncExitStack, suppress

from ...breakpoints.syntax import expression_problem
from ...protocol.messages.inspection import Complete, Completions, Variable
from ..commands import COMMANDS, parse
from ..commands.table import Takes
from ..errors import CommandError
from ..text import safe_line, safe_lines
from .arguments import Arguments
from .framing import Json
from .running import choose
from .session import Session, request
from .stack import frame_ref_of
from .turns import turn
from .variables import describe_value


@request("evaluate", supportsEvaluateForHovers=True)
async def evaluate(session: Session, arguments: Arguments) -> Json:
    text, context = textwrap.dedent(arguments.text("expression")).strip(), arguments.text("context", "")
    await session.await_launch()
    # A watch is evaluated again at every stop, so a command there could run the game for ever.
    if text.startswith("/") and context in ("repl", ""):
        return {"result": safe_lines(await _give(session, arguments, text[1:])), "variablesReference": 0}
    ref = frame_ref_of(session, arguments)
    # A statement costs a replay its process, so there an expression counts as `print`.
    statements = context == "repl" and not (ref.game.is_past and expression_problem(text) is None)
    async with turn(session, ref):
        result = await ref.game.evaluate(
            text,
            statements=statements,
            passive=context == "hover",
            is_typed=context == "repl",
            frame=ref.handle,
        )
    return describe_value(session, ref, result or Variable(text), "result")


async def _give(session: Session, arguments: Arguments, line: str) -> str:
    invocation = parse(line or "help")
    async with AsyncExitStack() as stack:
        if invocation.command.takes is Takes.PYTHON:
            await stack.enter_async_context(turn(session, frame_ref_of(session, arguments)))
        if arguments.number("frameId", 0):
            with suppress(CommandError):  # some editors keep naming the frame of an earlier stop
                choose(session, frame_ref_of(session, arguments))
        result = await session.runner.run(invocation)
    return result.value if result else ""


@request("completions", supportsCompletionsRequest=True, completionTriggerCharacters=[".", "/"])
async def completions(session: Session, arguments: Arguments) -> Json:
    lines = arguments.text("text").split("\n")
    line = lines[min(max(session.game_line(arguments.number("line", 0)), 1), len(lines)) - 1]
    column = max(arguments.number("column") - session.first_column, 0)
    typed = _utf16(line)[: 2 * column].decode("utf-16-le", "ignore")
    if typed.startswith("/") and " " not in typed:
        fitting = {each.name: each.summary for each in COMMANDS.values() if each.name.startswith(typed[1:])}
        prefix, targets = typed[1:], [{"label": name, "detail": fitting[name]} for name in sorted(fitting)]
    else:
        ref = frame_ref_of(session, arguments)
        async with turn(session, ref):
            found = await ref.game.ask(Complete(ref.stop, ref.handle, typed), Completions)
        prefix, targets = found.prefix, [{"label": safe_line(name)} for name in found.names]
    length = len(_utf16(prefix)) // 2
    # Editors read `start` from 0, as debugpy gives it, whatever they said of columns.
    span = {"start": len(_utf16(typed)) // 2 - length, "length": length}
    return {"targets": [target | span for target in targets]}


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
