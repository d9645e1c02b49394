"""Loading a file's edited text into the running game. It happens whole, or not at all."""

import dis
import linecache
import sys
from dataclasses import replace
from functools import cache
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from ...breakpoints.syntax import BAD_SOURCE
from ...protocol.errors import LocalError
from ...protocol.messages.live import Reload, Reloaded, Remark, SendLoaded, checksum
from ..inspection.evaluate import describe_error
from ..threads import game_frames, stack_of
from ..tracing.project import Owner
from ..tracing.script import Script
from .execution import Executor
from .functions import FunctionUpdate
from .importers import namespaces_by_file, update_importers
from .journal import CannotReload, Journal
from .outline_diff import Diff
from .statements import StatementUpdate

if TYPE_CHECKING:
    from ..agent import Agent


def loaded_files(agent: "Agent") -> SendLoaded:
    """Each after those that it imports, which is the order in which `sys.modules` holds them."""
    ranks = {file: rank for rank, file in enumerate(namespaces_by_file())}
    ranks.pop(getattr(sys.modules.get("__main__"), "__file__", ""), None)  # it has not finished
    scripts = [it for it in agent.index.scripts() if it.owner is Owner.GAME and not it.path.startswith("<")]
    scripts.sort(key=lambda script: ranks.get(script.filename, len(ranks) + 1))
    texts = {script.path: script.text for script in scripts if not script.successor}
    return SendLoaded([(path, checksum(text)) for path, text in texts.items() if text is not None])


def reload(agent: "Agent", request: Reload) -> Reloaded:
    scripts = [script for script in agent.index.scripts_named(request.file) if script.path == request.file]
    if not scripts or scripts[-1].text is None:
        raise LocalError("the game has no source of that file to compare with")
    script, old_text, journal = scripts[-1], scripts[-1].text, Journal()
    try:
        diff = Diff(old_text, request.text, script.filename)
    except BAD_SOURCE as error:
        raise CannotReload(getattr(error, "lineno", None) or 1, describe_error(error)) from error
    table, lines = agent.breakpoints, diff.lines
    with table.changing_code() as moves:
        try:
            functions = agent.evaluations.run(lambda: _apply(agent, script, diff, journal))
        except LocalError:
            journal.undo()
            raise
        for point in table.bound_in(script):
            if str(point) not in request.fixed and lines.get(point.line, point.line) != point.line:
                moves[point] = replace(point, line=lines[point.line])
        parents = agent.index.codes_of_file(script)
        _skip_over(script, agent.index.add_successor(script, request.text, diff.root, lines), scripts)
        functions.finish(parents)
    linecache.checkcache(script.filename)
    return Reloaded(
        _tidy(journal.changed),
        _tidy(journal.waiting),
        [lines[n] for n in sorted(lines)],
        list(map(str, moves)),
    )


def _apply(agent: "Agent", script: Script, diff: Diff, journal: Journal) -> FunctionUpdate:
    functions = FunctionUpdate(script.codes(), diff, journal)
    modules = namespaces_by_file().get(script.filename) or functions.namespaces()
    frames = [frame for top in game_frames().values() for frame in stack_of(top)]
    running = [frame.f_code for frame in frames if agent.index.is_game_code(frame.f_code)]
    used = cache(lambda: {name for code in running for name in _loaded_names(code)})
    functions.swap_code()  # first, so that an assignment which runs again calls the new code
    reassigned: set[str] = set()
    for module in {id(each): each for each in modules}.values():
        executor, line = Executor(module, diff, journal), _line_reached(agent, script, module, frames)
        update = StatementUpdate(executor, diff, journal, diff.lines.get(line, line), lambda it: it in used())
        update.apply(diff.old_tree.body, diff.tree.body, [])
        update_importers(agent.index, module, executor.rebound, journal)
        reassigned |= executor.reassigned
    functions.update_signatures(reassigned)
    return functions


def _line_reached(agent: "Agent", script: Script, module: dict[str, Any], frames: list[FrameType]) -> int:
    """By the module's top level, or 0 if that has finished."""
    for frame in frames:
        code = frame.f_code
        if frame.f_globals is module and (code.co_name, code.co_filename) == ("<module>", script.filename):
            return agent.index.info(code).script.newest_line(agent.index.line_of(frame))
    return 0


def _skip_over(old: Script, new: Script, texts: list[Script]) -> None:
    """A main loop keeps its first text for good, which must not keep every text since."""
    for script in texts:
        if script.successor is old and script.codes():
            script.new_lines = {line: old.new_lines.get(at, at) for line, at in script.new_lines.items()}
            script.successor = new


def _loaded_names(code: CodeType) -> list[str]:
    """Names that the code reads. A module's top level also has those that it only defines."""
    return [
        each.argval
        for each in dis.get_instructions(code)
        if each.opname.startswith("LOAD_") and each.opcode in dis.hasname
    ]


def _tidy(remarks: list[Remark]) -> list[Remark]:
    return sorted(dict.fromkeys(remarks), key=lambda remark: remark.line)
