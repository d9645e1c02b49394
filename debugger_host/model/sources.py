"""The text that a game runs, and the host's own copy of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from ...breakpoints.lines import split_lines
from ...breakpoints.matching import split_path
from ...breakpoints.syntax import BAD_SOURCE
from ...protocol.messages.sources import RequestFiles, RequestSource, SendFiles, SendSource, SourceFile
from ..errors import CommandError
from .game import Game

_LONGEST_PATH = 1024


@dataclass(frozen=True)
class Source:
    file: str  # as the game spells it
    name: str  # as a breakpoint would
    script: int
    text: str
    local_path: Path | None  # the host's copy
    is_unchecked: bool = False  # the game has no text, as when it is frozen, so `text` is that copy's

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text.removesuffix("\n"))

    def differs_from_disk(self) -> bool:
        return self.local_path is not None and read_text(self.local_path) not in (None, self.text)


@dataclass
class _Cache:
    by_script: dict[int, Source] = field(default_factory=dict)


def read_text(path: Path) -> str | None:
    with suppress(OSError, LookupError, *BAD_SOURCE):
        return decode_source(path.read_bytes())
    return None


class Sources:
    def __init__(self, roots: list[Path]) -> None:
        self.roots = roots  # the folders in which the user keeps the project

    async def of_script(self, game: Game, script: int) -> Source:
        """`script` comes from a frame or from `files`. It stays readable after the game's end."""
        cache = game.state(_Cache).by_script
        if script not in cache:
            cache[script] = self._source(game, await game.ask(RequestSource(script), SendSource))
        return cache[script]

    def forget(self, game: Game) -> None:
        game.forget_state(_Cache)

    async def of_file(self, game: Game, file: str) -> Source:
        """The newest text of a file, whose name is matched as a breakpoint's is."""
        return self._source(game, await game.ask(RequestSource(file=file), SendSource))

    async def files(self, game: Game) -> list[SourceFile]:
        return (await game.ask(RequestFiles(), SendFiles)).files

    def _source(self, game: Game, sent: SendSource) -> Source:
        local = self.local_copy(game, sent.file)
        text = sent.text if sent.text is not None else local and read_text(local)
        if not isinstance(text, str):
            raise CommandError(f"neither the game nor this folder has the source of {sent.name}")
        return Source(sent.file, sent.name, sent.script, text, local, sent.text is None)

    def local_copy(self, game: Game, file: str) -> Path | None:
        """A game names the file, so only Python source in the project's folders is ever read.

        The exception is a game of the same user on this machine, which could read the file itself.
        """
        if not file.endswith((".py", ".pyw")) or "\0" in file or len(file) > _LONGEST_PATH:
            return None
        with suppress(OSError, ValueError):
            if game.is_local and Path(file).is_file():
                return Path(file)
            parts, shortest = split_path(file), max(len(split_path(game.short_name(file))), 1)
            for length in range(len(parts), shortest - 1, -1):
                for root in self.roots:
                    path = root.joinpath(*parts[-length:])
                    if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                        return path
        return None
