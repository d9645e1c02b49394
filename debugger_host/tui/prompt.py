"""The line at the foot of the screen: commands, and the questions that panes ask."""

import codeop
import textwrap
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import platformdirs
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import ConditionalCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory

from ..model.debugger import Debugger
from .completion import CommandCompleter, PythonCompleter

_MOST_REMEMBERED = 2000


@dataclass(frozen=True)
class Question:
    label: str
    on_answer: Callable[[str], object]
    on_change: Callable[[str], object]
    on_cancel: Callable[[], object]
    is_python: bool


class _History(FileHistory):
    """A folder that cannot be written costs the history, and nothing else."""

    def __init__(self) -> None:
        self._folder = platformdirs.user_state_path("hitstop", appauthor=False)
        super().__init__(self._folder / "history")

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            return list(islice(super().load_history_strings(), _MOST_REMEMBERED))
        return []

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            super().store_string(string)


class Prompt:
    def __init__(self, debugger: Debugger, on_command: Callable[[str], None]) -> None:
        self._on_command = on_command
        self.question: Question | None = None
        self.command = Buffer(history=_History(), completer=CommandCompleter(debugger))
        wants_python = Condition(lambda: bool(self.question and self.question.is_python))
        self.reply = Buffer(
            completer=ConditionalCompleter(PythonCompleter(debugger), wants_python),
            multiline=False,
            on_text_changed=self._on_reply_changed,
        )
        self.on_switch: Callable[[Buffer], None] = lambda _: None

    def start(self, text: str) -> None:
        self.command.document = Document(text)

    def enter(self) -> None:
        """Gives the command, or opens another line of an unfinished statement."""
        buffer = self.command
        if is_unfinished(buffer.text):
            line = buffer.document.current_line_before_cursor
            margin = buffer.document.leading_whitespace_in_current_line
            buffer.insert_text("\n" + margin + "    " * line.rstrip().endswith(":"))
            return
        if line := buffer.text:
            buffer.text = line.rstrip()
            buffer.reset(append_to_history=True)
        self._on_command(line.rstrip())

    def ask(self, question: Question, text: str) -> None:
        self.reply.reset(Document(text))
        self.question = question
        self.on_switch(self.reply)

    def answer(self) -> object:
        question = self._close()
        return question and question.on_answer(self.reply.text)

    def withdraw(self) -> None:
        if question := self._close():
            question.on_cancel()

    def _close(self) -> Question | None:
        question, self.question = self.question, None
        if question:
            self.on_switch(self.command)
        return question

    def _on_reply_changed(self, buffer: Buffer) -> None:
        if self.question:
            self.question.on_change(buffer.text)


def is_unfinished(text: str) -> bool:
    """As at Python's own prompt, an empty line ends a block."""
    if not text.startswith("!") or not text.rpartition("\n")[2].strip():
        return False
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, OverflowError):
        is_in_block = text.rpartition("\n")[2][0].isspace()
        return codeop.compile_command(textwrap.dedent(text[1:]), symbol="exec") is None or is_in_block
    return False
