"""The breakpoints file: reading it, and edits that keep everything else the user wrote."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from .grammar import BOM, SpecError, parse_commented_entry
from .model import Entry
from .patience import patiently

MAX_FILE_BYTES = 256 * 1024
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class FileError(Exception):
    """The file as a whole cannot be read or written. The message names it and the cause."""


@dataclass(frozen=True)
class _Line:
    text: str
    entry: Entry | None = None
    comment: str = ""
    problem: str = ""

    @classmethod
    def parse(cls, text: str) -> "_Line":
        content = text.replace(BOM, "").strip()
        if not content or content.startswith("#"):
            return cls(text)
        try:
            return cls(text, *parse_commented_entry(content))
        except SpecError as error:
            return cls(text, problem=str(error))

    def rewritten(self, entry: Entry | None) -> str:
        if entry == self.entry:
            return self.text
        content = self.text.rstrip("\r\n")
        indent, ending = content[: len(content) - len(content.lstrip())], self.text[len(content) :]
        if entry is None:
            return indent + self.comment + ending if self.comment else ""
        if self.comment and entry.breakpoint.log:  # a log message runs to the line's end
            return indent + self.comment + (ending or "\n") + indent + str(entry) + ending
        return indent + "  ".join(filter(None, (str(entry), self.comment))) + ending

    def remarked(self, comment: str) -> str:
        if comment in self.comment:
            return self.text
        return replace(self, entry=None, comment=f"{self.comment}  {comment}".lstrip()).rewritten(self.entry)


@dataclass(frozen=True)
class Document:
    """The file's text. Bytes that are not UTF-8 are carried as surrogates, so they survive an edit."""

    text: str = ""

    @cached_property
    def _lines(self) -> list[_Line]:
        return [_Line.parse(line) for line in _LINE.findall(self.text.removeprefix(BOM))]

    @cached_property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(line.entry for line in self._lines if line.entry))

    @cached_property
    def problems(self) -> list[tuple[int, str]]:
        return [(number, line.problem) for number, line in enumerate(self._lines, 1) if line.problem]

    def with_entry(self, entry: Entry, comment: str = "") -> "Document":
        """Adds it at the end. If it is there already, its line only gains the comment."""
        if entry in self.entries:
            return self._of(
                line.remarked(comment) if line.entry == entry else line.text for line in self._lines
            )
        newline = "\r\n" if "\r\n" in self.text else "\n"
        unfinished = self._lines and not self.text.endswith(("\r", "\n"))
        line = _Line(newline, comment=comment).rewritten(entry)
        return Document(self.text + (newline if unfinished else "") + line)

    def edited(self, change: Callable[[Entry], Entry | None]) -> "Document":
        """Pass each entry through `change`; None deletes it."""
        return self._of(
            line.rewritten(change(line.entry)) if line.entry else line.text for line in self._lines
        )

    def _of(self, lines: Iterable[str]) -> "Document":
        return Document((BOM if self.text.startswith(BOM) else "") + "".join(lines))


def read_document(path: Path, *, waits: bool = True) -> Document:
    """A file that does not exist is an empty one. It `waits` a moment for one that is locked."""

    def read() -> bytes:
        with path.open("rb", buffering=0) as file:  # one read, since a second could be of the next save
            return file.read(MAX_FILE_BYTES + 1)

    try:
        check_is_file(path)
        return decode(path, patiently(read) if waits else read())
    except FileNotFoundError:
        return Document()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error


def check_is_file(path: Path) -> None:
    """Opening a pipe or a terminal would wait for ever."""
    if path.exists() and not path.is_file():
        raise FileError(f"{path} is not a regular file")


def decode(path: Path, data: bytes) -> Document:
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    if b"\0" in data:
        raise FileError(f"{path} is not UTF-8 text (it may be UTF-16); save it as UTF-8")
    return Document(data.decode("utf-8", "surrogateescape"))
