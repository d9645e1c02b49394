"""Loading a file's edited text into the running game. It happens whole, or not at all."""

import dis
import linecache
import sys
from dataclasses import replace
from functools import cache
from types import CodeType, FrameType
from typing import Any

from ....breakpoints.syntax import BAD_SOURCE
from ....protocol.errors import LocalError
from ....protocol.messages.live import Reload, Reloaded, Remark, RequestLoaded, SendLoaded, checksum
from ...breakpoints.table import BreakpointTable
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...runtime.errors import describe_error
from ...runtime.project import Provenance
from ...runtime.threads import running_frames
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script
from .execution import Executor
from .functions import FunctionUpdate
from .importers import namespaces_by_file, update_importers
from .outline_diff import Diff
from .statements import StatementUpdate
from .transaction import CannotReload, Transaction


def serve_reloads(
    dispatcher: Dispatcher, index: CodeIndex, table: BreakpointTable, evaluations: Evaluations
) -> None:
    dispatcher.handle(RequestLoaded, lambda _: _loaded_files(index))
    dispatcher.handle(Reload, lambda request: _reload(index, table, evaluations, request), On.GAME)


def _loaded_files(index: CodeIndex) -> SendLoaded:
    """Each after those that it imports, which is the order in which `sys.modules` holds them."""
    ranks = {file: rank for rank, file in enumerate(namespaces_by_file())}
    ranks.pop(getattr(sys.modules.get("__main__"), "__file__", ""), None)  # it has not finished
    scripts = [
        it for it in index.scripts() if it.provenance is Provenance.GAME and not it.path.startswith("<")
    ]
    scripts.sort(key=lambda script: ranks.get(script.filename, len(ranks) + 1))
    texts = {script.path: script.text for script in scripts if not script.successor}
    return SendLoaded([(path, checksum(text)) for path, text in texts.items() if text is not None])


def _reload(index: CodeIndex, table: BreakpointTable, evaluations: Evaluations, request: Reload) -> Reloaded:
    scripts = [script for script in index.scripts_named(request.file) if script.path == request.file]
    if not scripts or scripts[-1].text is None:
        raise LocalError("the game has no source of that file to compare with")
    script, old_text, transaction = scripts[-1], scripts[-1].text, Transaction()
    try:
        diff = Diff(old_text, request.text, script.filename)
    except BAD_SOURCE as error:
        raise CannotReload(getattr(error, "lineno", None) or 1, describe_error(error)) from error
    lines = diff.lines
    with table.changing_code() as moves:
        try:
            functions = evaluations.run(lambda: _apply(index, script, diff, transaction))
        except LocalError:
            transaction.undo()
            raise
        for point in table.bound_in(script):
            if str(point) not in request.fixed and lines.get(point.line, point.line) != point.line:
                moves[point] = replace(point, line=lines[point.line])
        parents = index.codes_of_file(script)
        _skip_over(script, index.add_successor(script, request.text, diff.root, lines), scripts)
        functions.finish(parents)
    linecache.checkcache(script.filename)
    return Reloaded(
        _tidy(transaction.changed),
        _tidy(transaction.waiting),
        [lines[n] for n in sorted(lines)],
        list(map(str, moves)),
    )


def _apply(index: CodeIndex, script: Script, diff: Diff, transaction: Transaction) -> FunctionUpdate:
    functions = FunctionUpdate(script.codes(), diff, transaction)
    modules = namespaces_by_file().get(script.filename) or functions.namespaces()
    frames = running_frames()
    running = [frame.f_code for frame in frames if index.is_game_code(frame.f_code)]
    used = cache(lambda: {name for code in running for name in _loaded_names(code)})
    functions.swap_code()  # first, so that an assignment which runs again calls the new code
    reassigned: set[str] = set()
    for module in {id(each): each for each in modules}.values():
        executor, line = Executor(module, diff, transaction), _line_reached(index, script, module, frames)
        update = StatementUpdate(
            executor, diff, transaction, diff.lines.get(line, line), lambda it: it in used()
        )
        update.apply(diff.old_tree.body, diff.tree.body, [])
        update_importers(index, module, executor.rebound, transaction)
        reassigned |= executor.reassigned
    functions.update_signatures(reassigned)
    return functions


def _line_reached(index: CodeIndex, script: Script, module: dict[str, Any], frames: list[FrameType]) -> int:
    """By the module's top level, or 0 if that has finished."""
    for frame in frames:
        code = frame.f_code
        if frame.f_globals is module and (code.co_name, code.co_filename) == ("<module>", script.filename):
            return index.info(code).script.newest_line(index.line_of(frame))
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
