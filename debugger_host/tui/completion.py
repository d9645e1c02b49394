"""What Tab offers: commands, files, functions, breakpoints, and the game's live names."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from ...protocol.messages.inspection import Complete, Completions
from ..commands import COMMANDS, parse
from ..commands.breakpoints import all_entries
from ..commands.table import Takes
from ..errors import CommandError
from ..model.debugger import Debugger
from ..text import safe_line
from .project_files import project_files

_PATIENCE_SECONDS = 3.0


class PythonCompleter(Completer):
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        raise NotImplementedError("the game is asked, so only the async form exists")

    async def get_completions_async(
        self, document: Document, complete_event: CompleteEvent
    ) -> AsyncGenerator[Completion, None]:
        found: list[Completion] = []
        with suppress(CommandError, TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                found = await self._complete(document.text_before_cursor)
        for completion in found:
            if safe_line(completion.text) == completion.text:
                yield completion

    async def _complete(self, text: str) -> list[Completion]:
        game = self._debugger.game
        reply = await game.ask(Complete(game.stop_number, game.frame_handle(), text), Completions)
        return [Completion(name, -len(reply.prefix)) for name in reply.names]


class CommandCompleter(PythonCompleter):
    async def _complete(self, text: str) -> list[Completion]:
        text = text.lstrip()
        if " " not in text and not text.startswith("!"):
            return _commands(text) or await super()._complete(text)
        invocation = parse(text)
        takes, typed = invocation.command.takes, invocation.argument + " " * text.endswith(" ")
        typed = typed.lstrip()
        if takes is Takes.PYTHON or " if " in f" {typed}":
            return await super()._complete(typed)
        if takes is Takes.COMMAND:
            return _commands(typed)
        if takes is Takes.BREAKPOINT:
            return _fitting(typed, {entry.breakpoint.location: "" for entry in all_entries(self._debugger)})
        if takes is Takes.PLACE:
            files = await project_files(self._debugger)
            functions = {name: file.name for file in files for name, _ in file.functions}
            return _fitting(typed, {file.name: "" for file in files} | functions)
        return []


def _commands(typed: str) -> list[Completion]:
    summaries = {each.name: each.summary for each in COMMANDS.values() if each.name.startswith(typed)}
    return [Completion(name, -len(typed), display_meta=summaries[name]) for name in sorted(summaries)]


def _fitting(typed: str, details: dict[str, str]) -> list[Completion]:
    """Those that start with it; failing that, those that have a later part which does."""
    names = [name for name in details if name.startswith(typed)] or [
        name
        for name in details
        if f"/{typed.lower()}" in "/" + name.lower().replace(".", "/", "/" not in name)
    ]
    return [Completion(name, -len(typed), display_meta=safe_line(details[name])) for name in names]
