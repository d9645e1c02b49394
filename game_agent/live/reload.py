"""Loading a file's edited text into the running game. It happens whole, or not at all."""

import ast
import dis
import linecache
import zlib
from dataclasses import replace
from types import CodeType
from typing import TYPE_CHECKING

from ...breakpoints.syntax import BAD_SOURCE, compile_tree, parse_module
from ...protocol.errors import LocalError
from ...protocol.messages.live import Reload, Reloaded, Remark, SendLoaded
from ..inspection.evaluate import describe_error
from ..threads import game_frames, stack_of
from ..tracing.project import Owner
from ..tracing.script import Script, nested_codes
from .functions import FunctionUpdate, Pairs
from .importers import namespaces_by_file, update_importers
from .journal import CannotReload, Journal
from .outline_diff import definitions, new_lines
from .statements import StatementUpdate

if TYPE_CHECKING:
    from ..agent import Agent


def loaded_files(agent: "Agent") -> SendLoaded:
    scripts = (script for script in agent.index.scripts() if script.owner is Owner.GAME)
    texts = {script.path: script.text for script in scripts if not script.path.startswith("<")}
    return SendLoaded(
        [
            (path, zlib.crc32(text.encode(errors="replace")))
            for path, text in texts.items()
            if text is not None
        ]
    )


def reload(agent: "Agent", request: Reload) -> Reloaded:
    scripts = [script for script in agent.index.scripts_named(request.file) if script.path == request.file]
    if not scripts or scripts[-1].text is None:
        raise LocalError("the game has no source of that file to compare with")
    script, old_text, journal = scripts[-1], scripts[-1].text, Journal()
    try:
        old_tree, tree = parse_module(old_text), parse_module(request.text)
        root = _named(compile_tree(tree), script.filename)
    except BAD_SOURCE as error:
        raise CannotReload(getattr(error, "lineno", None) or 1, describe_error(error)) from error
    before, after = definitions(old_tree.body), definitions(tree.body)
    pairs = [(node, after[address]) for address, node in before.items() if address in after]
    lines = new_lines(old_text, request.text, pairs)
    table = agent.breakpoints
    with table.changing_code() as moves:
        try:
            functions = agent.evaluations.run(
                lambda: _apply(agent, script, old_tree, tree, root, pairs, lines, journal)
            )
        except LocalError:
            journal.undo()
            raise
        for point in table.bound_in(script):
            if str(point) not in request.fixed and lines.get(point.line, point.line) != point.line:
                moves[point] = replace(point, line=lines[point.line])
        parents = agent.index.codes_of_file(script)
        agent.index.add_successor(script, request.text, root, lines)
        functions.finish(parents)
    linecache.checkcache(script.filename)
    return Reloaded(
        _tidy(journal.changed),
        _tidy(journal.waiting),
        [lines[n] for n in sorted(lines)],
        list(map(str, moves)),
    )


def _apply(
    agent: "Agent",
    script: Script,
    old_tree: ast.Module,
    tree: ast.Module,
    root: CodeType,
    pairs: Pairs,
    lines: dict[int, int],
    journal: Journal,
) -> FunctionUpdate:
    functions = FunctionUpdate(script.codes(), script.text or "", root, pairs, journal)
    modules = namespaces_by_file().get(script.filename) or functions.namespaces()
    frames = [frame for top in game_frames().values() for frame in stack_of(top)]
    still_used = {
        name
        for frame in frames
        if agent.index.is_game_code(frame.f_code)
        for name in _loaded_names(frame.f_code)
    }
    functions.swap_code()  # first, so that an assignment which runs again calls the new code
    reassigned: set[str] = set()
    for module in {id(each): each for each in modules}.values():
        top = next((f for f in frames if f.f_globals is module and f.f_code.co_name == "<module>"), None)
        reached = None
        if top and top.f_code.co_filename == script.filename:
            line = agent.index.info(top.f_code).script.newest_line(agent.index.line_of(top))
            reached = lines.get(line, line)
        update = StatementUpdate(module, tree, root, journal, still_used)
        update.apply(old_tree.body, tree.body, [], reached)
        update_importers(agent.index, module, update.rebound, journal)
        reassigned |= update.reassigned
    functions.update_signatures(reassigned)
    return functions


def _loaded_names(code: CodeType) -> list[str]:
    """Names that the code reads. A module's top level also has those that it only defines."""
    return [
        each.argval
        for each in dis.get_instructions(code)
        if each.opname.startswith("LOAD_") and each.opcode in dis.hasname
    ]


def _named(code: CodeType, filename: str) -> CodeType:
    if not nested_codes(code):
        return code.replace(co_filename=filename)
    constants = tuple(_named(each, filename) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)


def _tidy(remarks: list[Remark]) -> list[Remark]:
    return sorted(dict.fromkeys(remarks), key=lambda remark: remark.line)
