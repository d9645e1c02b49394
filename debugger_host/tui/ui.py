"""What a pane can ask of the screen around it."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from ...protocol.messages.control import SendCallstack, StopReason
from ..commands import Runner, parse
from ..errors import CommandError
from ..features.picking import Chosen
from ..model.debugger import Debugger
from ..model.events import (
    Changed,
    Event,
    Exited,
    Joined,
    Logged,
    Printed,
    Rejoined,
    Result,
    Searching,
    Stopped,
)
from ..model.game import Game
from ..model.topics import Topic
from .keys import Key, works_at_prompt
from .layout import PaneLayout
from .lines import Fragment, Line
from .overlays import Choice, Picker, Sheet
from .pacing import Pacer
from .pane_base import Place
from .prompt import Prompt, Question

_OUTPUT = (Logged, Printed)
# These come steadily, so the pane that shows one asks for the redraw.
_STREAMS = [Changed(topic) for topic in (Topic.TICKS, Topic.MINIMAP, Topic.HUD, Topic.BREAKPOINTS)]
# These bring the source and the stack to the front, where a step leaves the panes as they are.
_UNEXPECTED_STOPS = (StopReason.BREAKPOINT, StopReason.WATCH, StopReason.ERROR)
_MESSAGE_SECONDS = 5.0
# How long the next command waits for a stop, so that keys typed ahead of a step's end still count.
_STEP_SECONDS, _CONTINUE_SECONDS = 2.0, 0.1
_MOST_MOVES_BACK = 4  # that wait their turn; a key that is held repeats faster than a replay starts
_LEADING_PAST_KEYS = 2


# What one pane wants of another travels as an event, so that none imports another.


@dataclass(frozen=True)
class OpenValue(Event):
    expression: str
    title: str
    is_live: bool


@dataclass(frozen=True)
class OpenSource(Event):
    file: str
    line: int
    game: Game | None


@dataclass(frozen=True)
class Asked(Event):
    line: str


@dataclass(frozen=True)
class Answered(Event):
    line: str
    text: str
    is_error: bool


class Ui:
    def __init__(self, debugger: Debugger, draw: Callable[[], None]) -> None:
        self.debugger = debugger
        self.layout = PaneLayout(debugger, lambda: self.is_between_stops)
        self.pacer = Pacer(draw)
        self.runner = Runner(debugger)
        self.repeatable = ""  # the command that Enter gives again
        self.prompt = Prompt(debugger, self.give)
        self.overlay: Sheet | Picker | None = None
        self.message: Fragment | None = None
        self.ending: Exited | None = None
        self.last_stop: SendCallstack | None = None  # that the user was told of
        self.progress = ""  # of a long way through the past
        self.global_keys: list[Key] = []  # the application fills them in, as it does the panes
        self.past_keys: list[Key] = []
        self._going_back: set[asyncio.Task[object]] = set()

    @property
    def is_between_stops(self) -> bool:
        """A replay is on its way, and what it shows meanwhile is not for the user."""
        game = self.debugger.current
        return bool(self.debugger.search and game and game.is_past and game.callstack is not self.last_stop)

    # For panes.

    def redraw(self) -> None:
        """Cheap, and at most 30 times a second. A key or a click is followed by one anyway."""
        self.pacer.soon()

    def load(self, work: Coroutine[Any, Any, object], *, holds_screen: bool = True) -> asyncio.Task[object]:
        """Runs `work`, and holds the next redraw a moment for it. A CommandError shows in the status line."""

        async def guarded() -> None:
            try:
                await work
            except CommandError as error:
                self._on_failure(error)

        task = self.debugger.spawn(guarded())
        task.add_done_callback(lambda _: work.close())  # it may be cancelled before it starts
        if holds_screen:
            self.pacer.after(task)
        return task

    def give(self, line: str) -> None:
        """As if typed at the prompt."""
        self.overlay = self.message = None
        if line.strip():
            self.tell_panes(Asked(line))
            self._submit(line, lambda *answer: self.tell_panes(Answered(line, *answer)))
        elif self.repeatable:
            self.run(self.repeatable)
        self.pacer.now()

    def run(self, command: str) -> None:
        """A command whose answer is short, and shows in the status line."""
        if command.startswith(("reverse-", "tick -")):
            self._go_back(command)
        else:
            self._submit(command, lambda text, is_error: self.say(text, is_error=is_error))

    def _go_back(self, command: str) -> None:
        def on_answer(text: str, is_error: bool) -> None:
            self.say(text, is_error=is_error)
            if is_error:  # those that wait would meet it too
                for job in self._going_back - {asyncio.current_task()}:
                    job.cancel()

        if len(self._going_back) < _MOST_MOVES_BACK and (job := self._submit(command, on_answer)):
            self._going_back.add(job)
            job.add_done_callback(self._going_back.discard)

    def _submit(self, line: str, on_answer: Callable[[str, bool], None]) -> asyncio.Task[object] | None:
        """`on_answer` gets the command's text, and whether that is an error."""
        try:
            invocation = parse(line)
        except CommandError as error:
            on_answer(str(error), True)
            return None
        if invocation.command.repeats:
            self.repeatable = line

        def on_result(result: Result) -> None:
            if result.value:
                on_answer(result.value, False)

        seconds = _CONTINUE_SECONDS if invocation.command.name == "continue" else _STEP_SECONDS
        job = self.runner.submit(
            invocation, on_result, lambda text: on_answer(text, True), stop_seconds=seconds
        )
        self.pacer.after(job)
        return job

    def say(self, text: str, *, is_error: bool = False) -> None:
        """In the status line, until the next key."""

        def expire() -> None:
            if self.message is message:
                self.message = None
                self.redraw()

        self.message = message = ("class:error" if is_error else "bold", text.partition("\n")[0])
        asyncio.get_running_loop().call_later(_MESSAGE_SECONDS, expire)
        self.redraw()

    def show_sheet(self, title: str, lines: list[Line]) -> None:
        """Text over the panes, until Esc."""
        if not self.prompt.question:
            self.overlay = Sheet(title, lines)
            self.redraw()

    def ask(
        self,
        label: str,
        on_answer: Callable[[str], object],
        text: str = "",
        *,
        on_change: Callable[[str], object] = lambda _: None,
        on_cancel: Callable[[], object] = lambda: None,
        is_python: bool = False,
    ) -> None:
        """One line of input in the prompt's place. `on_answer` may be async."""
        self.dismiss()
        self.prompt.ask(Question(label, on_answer, on_change, on_cancel, is_python), text)

    def choose(
        self,
        title: str,
        choices: Callable[[], Awaitable[list[Choice]]],
        takes_text: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """A list that typing narrows. `takes_text` gets the typed text first, and says if it has used it."""

        async def fill() -> None:
            picker.offer(await choices())

        async def take(text: str) -> None:
            await asyncio.wait([filling])
            if not picker.chosen:
                raise CommandError(f"nothing matches {text!r}")
            self.call(picker.chosen.take)

        picker, filling = Picker(title, self.answer), self.load(fill())
        self.ask(title.lower(), lambda text: takes_text(text) or take(text), on_change=picker.narrow)
        self.overlay = picker

    def inspect(self, expression: str, title: str = "", *, is_live: bool = True) -> None:
        """Opens it in the tree. A live one is read again twice a second while the game runs."""
        self.tell_panes(OpenValue(expression, title or expression, is_live))

    def open_source(self, file: str, line: int = 0, game: Game | None = None) -> None:
        self.tell_panes(OpenSource(file, line, game))

    # For the application.

    def on_event(self, event: Event) -> None:
        if isinstance(event, Searching):
            self.progress = event.text
            self.redraw()
            return
        if isinstance(event, Rejoined):
            return
        if isinstance(event, Chosen):
            self._open_chosen(event)
        if isinstance(event, Stopped):
            self.message = None
            if event.game is self.debugger.current:
                self.last_stop = event.callstack
            if isinstance(self.overlay, Sheet) and not self.overlay.is_long:  # a long one is being read
                self.overlay = None
            if event.callstack.reason in _UNEXPECTED_STOPS:
                for place in (Place.SIDE, Place.MAIN):
                    self.layout.show(next(pane for pane in self.layout.panes if pane.place is place))
            self.pacer.now()
        elif not (isinstance(event, _OUTPUT) or event in _STREAMS):
            self.redraw()
            if isinstance(event, Exited | Joined):
                self.ending = event if isinstance(event, Exited) else None
        self.tell_panes(event)

    def _open_chosen(self, event: Chosen) -> None:
        if line := event.picked.by or event.picked.covered_by:
            self.open_source(line.file, line.line, event.game)
        if found := event.picked.found:
            self.inspect(found.entity.expression, found.entity.name)

    def tell_panes(self, event: Event) -> None:
        is_output = isinstance(event, _OUTPUT)
        for pane in self.layout.panes:
            if pane.wants_output or not is_output:
                self.debugger.faults.guard(pane.on_event, event)

    def call(self, action: Callable[[], object]) -> None:
        """Does what a key or a click asks for."""
        try:
            if inspect.iscoroutine(outcome := action()):
                self.load(outcome)
        except Exception as error:
            self._on_failure(error)
        self.pacer.now()

    def active_keys(self) -> list[tuple[str, Key]]:
        """The keys that work now, each with its name. Where two share a name, the first wins."""
        focus = self.layout.focus
        shared = [key for pane in self.layout.panes for key in pane.keys if key.everywhere]
        own = [key for key in focus.keys if not key.everywhere] if focus else []
        game = self.debugger.current
        if game and (game.is_past or game.error or not game.is_live):  # then the hints for going back lead
            keys = [*own, *self.past_keys[:_LEADING_PAST_KEYS], *self.global_keys, *self.past_keys, *shared]
        else:
            keys = [*own, *self.global_keys, *shared, *self.past_keys]
        is_typing = self.prompt.question or not focus
        return [(name, key) for key in keys for name in key.names if not is_typing or works_at_prompt(name)]

    def hints(self) -> list[tuple[str, str]]:
        """Key names and what they do, the most useful first. The last is the way out or to help."""
        if self.prompt.question:
            return [("enter", "accept"), ("escape", "cancel")]
        if isinstance(self.overlay, Sheet):
            return [*([("pagedown", "more"), ("pageup", "back")] * self.overlay.is_long), ("escape", "close")]
        if self.runner.is_busy:
            return [("c-c", "cancel")]
        keys, focus = self.active_keys(), self.layout.focus
        winners = dict(reversed(keys))
        if focus and focus.place is Place.MAIN:  # in the source, the hints for stepping come first
            keys.sort(key=lambda each: each[1].declared_by is focus and not each[1].everywhere)
        hints: dict[str, str] = {}
        for name, key in keys:
            if key.hint and winners[name] is key and key.applies:
                hints.setdefault(key.hint, name)
        found = [(name, hint) for hint, name in hints.items()]
        return [*found, ("?" if self.layout.focus else "f1", "help")]

    def press(self, name: str) -> None:
        self.message = None
        self.call(lambda: self._press(name))

    def _press(self, name: str) -> object:
        overlay, is_asking = self.overlay, bool(self.prompt.question)
        if overlay and name in ("up", "down", "pageup", "pagedown"):
            overlay.on_scroll((overlay.page if "page" in name else 1) * (-1 if "up" in name else 1))
        elif name in ("escape", "c-c") and (is_asking or (overlay and name == "escape")):
            self.dismiss()
        elif name == "enter" and is_asking:
            self.answer()
        elif name == "enter" and overlay:
            self.dismiss()
        else:
            self.dismiss()
            keys = self.active_keys() + [(name, key) for key in self.global_keys if name in key.names]
            if found := next((key for each, key in keys if each == name), None):
                return found.action()
            if pane := next((pane for pane in self.layout.panes if self.layout.digit(pane) == name), None):
                self.layout.show(pane, focus=True)
        return None

    def answer(self) -> None:
        self.overlay = None
        self.call(self.prompt.answer)

    def dismiss(self) -> None:
        self.overlay = None
        self.prompt.withdraw()

    def _on_failure(self, error: BaseException) -> None:
        if isinstance(error, CommandError):
            self.say(str(error), is_error=True)
        else:
            self.debugger.faults.report(error)
