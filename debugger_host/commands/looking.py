"""Commands that look around a stop."""

import re

from ...protocol.messages.control import Frame, SendCallstack
from ...protocol.messages.inspection import (
    PAGE_SIZE,
    RequestTable,
    RequestTasks,
    SendTable,
    SendTasks,
    Variable,
)
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Result
from ..model.game import Game
from ..text import safe_line
from .table import Takes, bare_expression, command, unknown_command, whole_number

_LISTED_LINES = 5  # on each side


def stopped(debugger: Debugger) -> tuple[Game, SendCallstack, Frame]:
    game = debugger.game
    if not (game.callstack and game.frame):
        raise CommandError(f"the game is {game.phase.value}; pause it first")
    return game, game.callstack, game.frame


def _frame_row(game: Game, number: int, frame: Frame) -> str:
    return safe_line(f"#{number} {frame.function} at {game.short_name(frame.file)}:{frame.line}")


def _frame_json(frame: Frame) -> dict[str, object]:
    return {"function": frame.function, "file": frame.file, "line": frame.line, "library": frame.library}


def _variables(children: list[Variable], left: int, indent: str = "") -> list[str]:
    rows = [f"{each.name} = {each.value}" for each in children] + [f"… {left:,} more"] * (left > 0)
    return [
        f"{indent}{'└─' if number == len(rows) else '├─'} {safe_line(row)}"
        for number, row in enumerate(rows, 1)
    ]


def _table(children: list[Variable], total: int, start: int = 0) -> Result:
    plain = [{"name": each.name, "value": each.value, "type": each.type} for each in children]
    return Result(
        "\n".join(_variables(children, total - start - len(children))), {"children": plain, "total": total}
    )


@command("where", "[full]", aliases=("bt", "w", "backtrace"))
async def where(debugger: Debugger, argument: str) -> Result:
    """Show the callstack as a tree, with the chosen frame's variables; `where full` with every frame's."""
    game, callstack, chosen = stopped(debugger)
    thread, rows = callstack.threads[game.thread_index], []
    for number, frame in enumerate(thread.frames):
        rows.append(("> " if frame.handle == chosen.handle else "  ") + _frame_row(game, number, frame))
        if frame.handle == chosen.handle or (argument and not frame.library):
            scope = (await game.scopes(frame))[0]
            rows += _variables(scope.children, scope.count - len(scope.children), "     ")
    rows += [f"  ({thread.omitted:,} frames from the middle are left out)"] if thread.omitted else []
    plain = {"frames": [_frame_json(frame) for frame in thread.frames], "omitted": thread.omitted}
    return Result("\n".join(rows), plain)


def _choose(game: Game, thread_index: int, frame_index: int) -> Result:
    game.select(thread_index, frame_index)
    assert game.frame
    return Result(_frame_row(game, frame_index, game.frame), _frame_json(game.frame))


def _move(debugger: Debugger, steps: int) -> Result:
    game, callstack, _ = stopped(debugger)
    index = min(max(game.frame_index + steps, 0), len(callstack.threads[game.thread_index].frames) - 1)
    if index == game.frame_index:
        raise CommandError(f"this is the {'outermost' if steps > 0 else 'innermost'} frame")
    return _choose(game, game.thread_index, index)


@command("up", "[N]", aliases=("u",), repeats=True)
async def up(debugger: Debugger, argument: str) -> Result:
    """Choose the caller's frame."""
    return _move(debugger, whole_number(argument, "the count", 1))


@command("down", "[N]", repeats=True)
async def down(debugger: Debugger, argument: str) -> Result:
    """Choose the frame that this one called."""
    return _move(debugger, -whole_number(argument, "the count", 1))


@command("frame", "N", aliases=("f",))
async def frame_(debugger: Debugger, argument: str) -> Result:
    """Choose a frame by its number in `where`."""
    game, callstack, _ = stopped(debugger)
    number = whole_number(argument, "the frame", least=0)
    if number >= len(callstack.threads[game.thread_index].frames):
        raise CommandError(f"there is no frame {number}")
    return _choose(game, game.thread_index, number)


def _own_frame_index(frames: list[Frame]) -> int:
    return next((number for number, frame in enumerate(frames) if not frame.library), 0)


@command("threads")
async def threads(debugger: Debugger, _: str) -> Result:
    """List the game's threads and asyncio's tasks, and where each is."""
    game, callstack, _frame = stopped(debugger)
    rows, plain = [], []
    for thread in sorted((each for each in callstack.threads if each.frames), key=lambda each: each.number):
        at = thread.frames[_own_frame_index(thread.frames)]
        place = f"{at.function} at {game.short_name(at.file)}:{at.line}"
        rows.append(
            safe_line(f"{'>' if thread is game.thread else ' '} {thread.number} {thread.name}: {place}")
        )
        plain.append({"number": thread.number, "name": thread.name, **_frame_json(at)})
    found, tasks = await game.ask(RequestTasks(game.stop_number), SendTasks), []
    for name, function, file, line, is_running in found.tasks:
        how = "runs" if is_running else "waits"
        rows.append(safe_line(f"  task {name}: {how} in {function} at {game.short_name(file)}:{line}"))
        tasks.append({"name": name, "function": function, "file": file, "line": line, "running": is_running})
    rows += [f"  … {found.total - len(tasks):,} more tasks"] * (found.total > len(tasks))
    return Result("\n".join(rows), {"threads": plain, "tasks": tasks})


@command("thread", "N")
async def thread_(debugger: Debugger, argument: str) -> Result:
    """Choose a thread, to look at or to step."""
    game, callstack, _ = stopped(debugger)
    number = whole_number(argument, "the thread")
    for index, thread in enumerate(callstack.threads):
        if thread.number == number and thread.frames:
            return _choose(game, index, _own_frame_index(thread.frames))
    raise CommandError(f"there is no thread {number}; `threads` lists them")


@command("print", "EXPR", aliases=("p",), takes=Takes.PYTHON)
async def print_(debugger: Debugger, argument: str) -> Result:
    """Show an expression's value in the chosen frame; while the game runs, in `__main__`.

    An expression alone does the same, unless it starts with a command. `_` is the last value.
    """
    result = await debugger.game.evaluate(argument, is_typed=True) or Variable(argument)
    return Result(result.value, {"type": result.type})


@bare_expression
async def print_bare(debugger: Debugger, line: str) -> Result | str | None:
    """A word that the game does not know either is most likely a mistyped command."""
    word = re.split(r"[\s&]", line)[0]
    if word.isidentifier() and not (debugger.current and debugger.current.is_live):
        raise unknown_command(word)
    try:
        return await print_(debugger, line)
    except CommandError as error:
        if str(error).startswith(f"NameError: name {word.partition('-')[0]!r}"):
            raise unknown_command(word) from None
        raise


@command("!", "STATEMENT", takes=Takes.PYTHON)
async def run_statement(debugger: Debugger, argument: str) -> str:
    """Run Python in the chosen frame. An assignment holds when the game goes on."""
    result = await debugger.game.evaluate(argument, statements=True, is_typed=True)
    return result.value if result else ""


@command("expand", "EXPR [@START]", aliases=("x",), takes=Takes.PYTHON)
async def expand(debugger: Debugger, argument: str) -> Result:
    """List a value's attributes and items, a page at a time, without running its properties."""
    game, paged = debugger.game, re.fullmatch(r"(.+)\s@([0-9]{1,9})", argument)
    expression, start = (paged[1], int(paged[2])) if paged else (argument, 0)
    request = RequestTable(
        game.stop_number, 0, start, PAGE_SIZE, expression=expression, frame=game.frame_handle()
    )
    table = await game.ask(request, SendTable)
    return _table(table.children, table.total, start)


@command("locals")
async def locals_(debugger: Debugger, _: str) -> Result:
    """List the chosen frame's variables."""
    game, _callstack, frame = stopped(debugger)
    scope = (await game.scopes(frame))[0]
    return _table(scope.children, scope.count)


@command("list", "[[FILE:]LINE]", aliases=("l",), takes=Takes.PLACE)
async def list_(debugger: Debugger, argument: str) -> Result:
    """Show the source that the game runs, around this line or another."""
    file, _, number = argument.rpartition(":") if re.search(r"(^|:)[0-9]+$", argument) else (argument, "", "")
    if file:
        source, current = await debugger.sources.of_file(debugger.game, file), 0
    else:
        game, _callstack, frame = stopped(debugger)
        source, current = await debugger.sources.of_script(game, frame.script), frame.line
    centre = whole_number(number, "the line", current or 1)
    numbers = range(max(centre - _LISTED_LINES, 1), min(centre + _LISTED_LINES, len(source.lines)) + 1)
    if not numbers:
        raise CommandError(f"{source.name} has only {len(source.lines)} lines")
    rows = [f"{'>' if each == current else ' '}{each:>5}  {source.lines[each - 1]}" for each in numbers]
    rows += ["(the file on disk differs from what the game runs)"] * source.differs_from_disk()
    rows += ["(the game has no source, so this is your copy, which may differ)"] * source.is_unchecked
    return Result("\n".join(rows), {"file": source.file})
