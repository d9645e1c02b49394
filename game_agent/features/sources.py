"""Answers the host's questions about the game's files."""

import inspect

from ...breakpoints.matching import AmbiguousCase, ends_with, split_path
from ...breakpoints.syntax import BAD_SOURCE
from ...protocol.errors import LocalError
from ...protocol.messages.sources import RequestFiles, RequestSource, SendFiles, SendSource, SourceFile
from ..breakpoints.binding import Binder
from ..control.dispatch import Dispatcher
from ..runtime.project import Project, Provenance
from ..tracing.code_index import CodeIndex
from ..tracing.script import Script, read_file, text_of


def serve_sources(dispatcher: Dispatcher, project: Project, index: CodeIndex, binder: Binder) -> None:
    dispatcher.handle(RequestSource, lambda request: _source(project, index, binder, request))
    dispatcher.handle(RequestFiles, lambda _: _files(project, index))


def _source(project: Project, index: CodeIndex, binder: Binder, request: RequestSource) -> SendSource:
    if request.script:
        scripts = [script for script in index.scripts() if script.number == request.script]
    else:
        try:
            scripts = binder.scripts_at(request.file)
        except AmbiguousCase as error:
            raise LocalError(f"{request.file}: {error}") from error
    if scripts:
        script = scripts[-1]
        return SendSource(script.path, _unique_name(index, script), script.number, script.text)
    wanted = split_path(request.file)
    for path in project.files_on_disk():
        if ends_with(split_path(path), wanted) and (data := read_file(path)) is not None:
            try:
                return SendSource(path, project.short_name(path), 0, text_of(data))
            except (*BAD_SOURCE, LookupError) as error:
                raise LocalError(f"cannot read {path}: {error}") from error
    raise LocalError(
        f"the game has no file {request.file}" if request.file else "the game has dropped that code"
    )


def _unique_name(index: CodeIndex, script: Script) -> str:
    """`player.py` would also mean `enemies/player.py`, so add folders until it means one file."""
    others = [
        split_path(each.path)
        for each in index.scripts_named(script.path)
        if each.path != script.path and each.provenance is Provenance.GAME
    ]
    parts, length = split_path(script.path), len(split_path(script.name))
    while length < len(parts) and any(ends_with(other, parts[-length:]) for other in others):
        length += 1
    return "/".join(parts[-length:])


def _files(project: Project, index: CodeIndex) -> SendFiles:
    files = {
        script.path: SourceFile(script.path, _unique_name(index, script), script.number, _functions(script))
        for script in index.scripts()
        if script.provenance is Provenance.GAME
    }
    for path in project.files_on_disk():
        files.setdefault(path, SourceFile(path, project.short_name(path)))
    return SendFiles(list(files.values()))


def _functions(script: Script) -> list[tuple[str, int]]:
    codes = (code for code in script.codes() if code.co_flags & inspect.CO_OPTIMIZED)
    named = {(code.co_qualname.replace(".<locals>", ""), code.co_firstlineno) for code in codes}
    return sorted(
        (each for each in named if not each[0].endswith((">", "__annotate__"))), key=lambda each: each[1]
    )
