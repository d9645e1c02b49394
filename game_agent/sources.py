"""Answers the host's questions about the game's files."""

import inspect
from importlib.util import decode_source
from typing import TYPE_CHECKING

from ..breakpoints.matching import AmbiguousCase, ends_with, split_path
from ..breakpoints.syntax import BAD_SOURCE
from ..protocol.errors import LocalError
from ..protocol.messages.sources import RequestFiles, RequestSource, SendFiles, SendSource, SourceFile
from .tracing.project import Owner
from .tracing.script import Script, read_file

if TYPE_CHECKING:
    from .agent import Agent


def install(agent: "Agent") -> None:
    agent.handle(RequestSource, lambda request: _source(agent, request))
    agent.handle(RequestFiles, lambda _: _files(agent))


def _source(agent: "Agent", request: RequestSource) -> SendSource:
    if request.script:
        scripts = [script for script in agent.index.scripts() if script.number == request.script]
    else:
        try:
            scripts = agent.breakpoints.binder.scripts_at(request.file)
        except AmbiguousCase as error:
            raise LocalError(f"{request.file}: {error}") from error
    if scripts:
        script = scripts[-1]
        return SendSource(script.path, _unique_name(agent, script), script.number, script.text)
    wanted = split_path(request.file)
    for path in agent.project.files_on_disk():
        if ends_with(split_path(path), wanted) and (data := read_file(path)) is not None:
            try:
                return SendSource(path, agent.project.short_name(path), 0, decode_source(data))
            except (*BAD_SOURCE, LookupError) as error:
                raise LocalError(f"cannot read {path}: {error}") from error
    raise LocalError(
        f"the game has no file {request.file}" if request.file else "the game has dropped that code"
    )


def _unique_name(agent: "Agent", script: Script) -> str:
    """`player.py` would also mean `enemies/player.py`, so add folders until it means one file."""
    others = [
        split_path(each.path)
        for each in agent.index.scripts_named(script.path)
        if each.path != script.path and each.owner is Owner.GAME
    ]
    parts, length = split_path(script.path), len(split_path(script.name))
    while length < len(parts) and any(ends_with(other, parts[-length:]) for other in others):
        length += 1
    return "/".join(parts[-length:])


def _files(agent: "Agent") -> SendFiles:
    files = {
        script.path: SourceFile(script.path, _unique_name(agent, script), script.number, _functions(script))
        for script in agent.index.scripts()
        if script.owner is Owner.GAME
    }
    for path in agent.project.files_on_disk():
        files.setdefault(path, SourceFile(path, agent.project.short_name(path)))
    return SendFiles(list(files.values()))


def _functions(script: Script) -> list[tuple[str, int]]:
    codes = (code for code in script.codes() if code.co_flags & inspect.CO_OPTIMIZED)
    named = {(code.co_qualname.replace(".<locals>", ""), code.co_firstlineno) for code in codes}
    return sorted(
        (each for each in named if not each[0].endswith((">", "__annotate__"))), key=lambda each: each[1]
    )
