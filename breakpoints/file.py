"""The breakpoints file: reading it, and edits that keep everything else the user wrote."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .grammar import BOM, SpecError, parse_commented_entry
from .model import Entry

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
        indent = self.text[: len(self.text) - len(self.text.lstrip())]
        ending = self.text[len(self.text.rstrip("\r\n")) :]
        if entry is None:
            return indent + self.comment + ending if self.comment else ""
        if self.comment and entry.breakpoint.log:  # a log message runs to the line's end
            return indent + self.comment + (ending or "\n") + indent + str(entry) + ending
        return indent + "  ".join(filter(None, (str(entry), self.comment))) + ending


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

    def with_entry(self, entry: Entry) -> "Document":
        newline = "\r\n" if "\r\n" in self.text else "\n"
        unfinished = self._lines and not self.text.endswith(("\r", "\n"))
        return Document(self.text + (newline if unfinished else "") + str(entry) + newline)

    def edited(self, change: Callable[[Entry], Entry | None]) -> "Document":
        """Pass each entry through `change`; None deletes it."""
        lines = (line.rewritten(change(line.entry)) if line.entry else line.text for line in self._lines)
        return Document((BOM if self.text.startswith(BOM) else "") + "".join(lines))


def read_document(path: Path) -> Document:
    """A file that does not exist is an empty one."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return Document()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    if b"\0" in data:
        raise FileError(f"{path} is not UTF-8 text (it may be UTF-16); save it as UTF-8")
    return Document(data.decode("utf-8", "surrogateescape"))


def write_document(path: Path, document: Document) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    data = document.text.encode("utf-8", "surrogateescape")
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"{path} would be larger than the limit of {MAX_FILE_BYTES // 1024} KiB")
    target = path.resolve()  # a symlink stays one
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error
