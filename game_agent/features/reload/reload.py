"""Loading a file's edited text into the running game. It happens whole, or not at all."""

import ast
import linecache
from dataclasses import replace

from ....breakpoints.renumbering import RELOAD_NOTE
from ....breakpoints.syntax import BAD_SOURCE
from ....protocol.errors import LocalError
from ....protocol.messages.live import Reload, Reloaded, Remark, SendLoaded, checksum
from ...breakpoints.table import BreakpointTable
from ...control.evaluations import Evaluations
from ...runtime.errors import describe_error
from ...runtime.game_modules import main_module
from ...runtime.project import Provenance
from ...tracing.code_index import CodeIndex
from ...tracing.replace import sees_all_functions
from ...tracing.script import Script
from ...world.gate import gate
from .functions import FunctionUpdate
from .importers import namespaces_by_file
from .modules import ModuleUpdate
from .outline_diff import Diff
from .transaction import CannotReload, Transaction


def _game_scripts(index: CodeIndex) -> list[Script]:
    """Each after those that it imports, which is the order in which `sys.modules` holds them."""
    ranks = {file: rank for rank, file in enumerate(namespaces_by_file())}
    ranks.pop(str(main_module.file_of(main_module.namespace())), None)  # it has not finished
    scripts = [it for it in index.scripts() if it.provenance is Provenance.GAME and not it.successor]
    scripts = [script for script in scripts if not script.path.startswith("<")]
    return sorted(scripts, key=lambda script: ranks.get(script.filename, len(ranks) + 1))


def loaded_files(index: CodeIndex) -> SendLoaded:
    texts = {script.path: script.text for script in _game_scripts(index)}
    return SendLoaded([(path, checksum(text)) for path, text in texts.items() if text is not None])


def reload(index: CodeIndex, table: BreakpointTable, evaluations: Evaluations, request: Reload) -> Reloaded:
    scripts = [script for script in index.scripts_named(request.file) if script.path == request.file]
    if not scripts or scripts[-1].text is None:
        raise LocalError("the game has no source of that file to compare with")
    if scripts[-1].is_in_pieces or scripts[-1].has_own_lines:
        raise LocalError(f"{scripts[-1].name} is not run as one Python file, so it cannot be reloaded")
    if not sees_all_functions():
        raise LocalError("`gc.freeze()` hides the game's functions; `!import gc; gc.unfreeze()` shows them")
    script, old_text, others = scripts[-1], scripts[-1].text, _game_scripts(index)
    files = {each.filename for each in others}
    transaction = Transaction(lambda module: main_module.file_of(module) in files)
    try:
        diff = Diff(old_text, request.text, script.filename)
        root = diff.root
    except BAD_SOURCE as error:
        raise CannotReload(getattr(error, "lineno", None) or 1, describe_error(error)) from error
    lines = diff.lines
    with table.changing_code() as moves:
        try:
            functions = evaluations.run(
                lambda: _apply(index, script, others, diff, request.text, transaction)
            )
        except BaseException as error:
            transaction.undo()
            if transaction.ran and isinstance(error, LocalError):
                raise LocalError(f"{error}; {transaction.what_stays()}") from error
            raise
        for point in () if table.binder.reloads else table.bound_in(script):
            if str(point) not in request.fixed and lines.get(point.line, point.line) != point.line:
                moves[point] = replace(point, line=lines[point.line])
        parents = index.codes_of_file(script)
        _skip_over(script, index.add_successor(script, request.text, root, lines), scripts)
        transaction.commit()
        functions.finish(parents)
    linecache.checkcache(script.filename)
    new_lines = [lines[n] for n in sorted(lines)]
    if gate.tape:
        gate.tape.note(RELOAD_NOTE, [request.file, checksum(old_text), new_lines])
    return Reloaded(_tidy(transaction.changed), _tidy(transaction.waiting), new_lines, list(map(str, moves)))


def _apply(
    index: CodeIndex, script: Script, others: list[Script], diff: Diff, text: str, transaction: Transaction
) -> FunctionUpdate:
    live, namespaces = script.codes(), namespaces_by_file()
    current = set(map(id, live))
    older = [code for code in index.codes_of_file(script) if id(code) not in current]
    functions = FunctionUpdate(live, older, diff, transaction)
    modules = namespaces.get(script.filename) or functions.namespaces()
    functions.swap_code()  # first, so that an assignment which runs again calls the new code
    update = ModuleUpdate(index, functions.signatures, transaction)
    for module in {id(each): each for each in modules}.values():
        update.apply(script, module, diff, text)
        if (docstring := ast.get_docstring(diff.tree, False)) != ast.get_docstring(diff.old_tree, False):
            transaction.bind(module, "__doc__", docstring)
    functions.update_signatures()
    for other in {each.filename: each for each in others if each.filename != script.filename}.values():
        for module in namespaces.get(other.filename, ()):
            update.follow(other, module)
    functions.update_signatures()
    return functions


def _skip_over(old: Script, new: Script, texts: list[Script]) -> None:
    """A main loop keeps its first text for good, which must not keep every text since."""
    for script in texts:
        if script.successor is old and script.codes():
            script.new_lines = {line: old.new_lines.get(at, at) for line, at in script.new_lines.items()}
            script.successor = new


def _tidy(remarks: list[Remark]) -> list[Remark]:
    return sorted(dict.fromkeys(remarks), key=lambda remark: remark.line)
