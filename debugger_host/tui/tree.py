"""The callstack and the pinned values as rows. What is open is kept by name, so it outlasts a stop."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from ...protocol.messages.control import Frame, Thread
from ...protocol.messages.inspection import (
    PAGE_SIZE,
    DebugPointerInfo,
    DebugPointerInfoRequest,
    RequestTable,
    SendTable,
    Variable,
)
from ..errors import CommandError
from ..model.game import Game
from .lines import Line
from .picture import draw_picture

_Answer = TypeVar("_Answer")
RowPath = tuple[Any, ...]  # a thread's number, a frame's depth, its function, and then names
_MOST_REMEMBERED = 50_000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class RowKind(Enum):
    THREAD = auto()
    FRAME = auto()
    SCOPE = auto()
    VALUE = auto()
    RETURNED = auto()
    PIN = auto()
    EARLIER = auto()
    LATER = auto()
    TEXT = auto()


@dataclass(slots=True)
class Row:
    kind: RowKind
    path: RowPath
    depth: int
    is_open: bool | None = None  # None where there is nothing to open
    variable: Variable | None = None
    frame: Frame | None = None
    place: tuple[int, int] = (0, 0)  # the indexes of its thread and frame
    text: Line | None = None
    is_changed: bool = False
    is_stale: bool = False


@dataclass(frozen=True)
class Pin:
    expression: str
    title: str
    live_in: Game | None = None  # whose object it is, if it is read while that game runs

    @property
    def path(self) -> RowPath:
        return 0, 0, self.expression


@dataclass
class ContainerView:
    """How the user has left a container."""

    is_open: bool | None = None
    start: int = 0
    filter: str = ""


@dataclass
class Tree:
    pins: list[Pin] = field(default_factory=list)
    picture_size: tuple[int, int] = (40, 8)
    _views: dict[RowPath, ContainerView] = field(default_factory=dict)
    # The properties that the user has asked to run. Each runs only at the stop where it was asked for.
    _requested: set[RowPath] = field(default_factory=set)
    _answers: dict[tuple[RowPath, object], asyncio.Task[Any]] = field(default_factory=dict)
    _game: Game | None = None
    _backend: object = None
    _backend_before: object = None
    _before: dict[RowPath, str] = field(default_factory=dict)
    _now: dict[RowPath, str] = field(default_factory=dict)

    def view(self, path: RowPath) -> ContainerView:
        """A function's variables look the same from whichever call."""
        return self._views.setdefault(path[2:] if len(path) > 3 else path, ContainerView())

    def _peek(self, path: RowPath) -> ContainerView:
        return self._views.get(path[2:] if len(path) > 3 else path, _UNTOUCHED)

    def set_open(self, row: Row, is_open: bool) -> None:
        if row.variable and row.variable.lazy:
            self._requested.add(row.path)
        self.view(row.path).is_open = is_open

    def follow_selection(self) -> None:
        """Threads and frames go back to their default: open where they hold the chosen frame."""
        self._views = {path: view for path, view in self._views.items() if not _is_frame(path)}

    def forget_answers(self, under: list[RowPath] | None = None) -> None:
        for key in [key for key in self._answers if under is None or key[0][:3] in under]:
            self._answers.pop(key).cancel()
        self._requested = {path for path in self._requested if under is not None and path[:3] not in under}

    def reset_changes(self) -> None:
        """From now on, a value is marked as changed if it differs from the one shown now."""
        self._before = self._before | self._now if len(self._before) < _MOST_REMEMBERED else self._now
        self._now, self._backend_before = {}, self._backend

    @property
    def pending(self) -> list[asyncio.Task[Any]]:
        return [task for task in self._answers.values() if not task.done()]

    def rows(self, game: Game) -> list[Row]:
        """Asks the game for whatever is missing. Call it again when nothing is `pending`."""
        self._backend = game.backend
        if game.run is not self._game:
            self._game, self._before, self._now = game.run, {}, {}
        rows = [row for pin in self.pins if pin.live_in in (None, game) for row in self._pin(game, pin)]
        threads = game.callstack.threads if game.callstack else []
        for index, thread in enumerate(threads):
            path = (thread.number,)
            is_open = _either(self._peek(path).is_open, index == game.thread_index)
            if len(threads) > 1:
                name = Variable(thread.name, f"thread {thread.number}")
                rows.append(Row(RowKind.THREAD, path, 0, is_open, name, place=(index, 0)))
            if is_open:
                rows += self._frames(game, index, thread, int(len(threads) > 1))
        return rows

    def _ask(
        self, path: RowPath, what: object, ask: Callable[[], Coroutine[Any, Any, _Answer]]
    ) -> _Answer | str:
        """The answer, or words to show in its place."""

        async def attempt() -> _Answer | str:
            try:
                return await ask()
            except CommandError as error:
                return str(error)

        if not (task := self._answers.get((path, what))):
            task = self._answers[path, what] = asyncio.create_task(attempt())
        return task.result() if task.done() else "…"

    def _evaluated(
        self, game: Game, path: RowPath, name: str, expression: str, frame: Frame | None
    ) -> Variable:
        found = self._ask(
            path, "value", partial(game.evaluate, expression, frame=frame.handle if frame else None)
        )
        return (
            replace(found, name=name)
            if isinstance(found, Variable)
            else Variable(name, found or "", bad=True)
        )

    def _pin(self, game: Game, pin: Pin) -> Iterator[Row]:
        last = self._now.get(pin.path, self._before.get(pin.path))
        is_asked = (pin.path, "value") in self._answers
        if last is not None and not is_asked and not (game.callstack or (pin.live_in and game.is_live)):
            yield Row(RowKind.PIN, pin.path, 0, None, Variable(pin.title, last), is_stale=True)
        else:
            variable = self._evaluated(game, pin.path, pin.title, pin.expression, game.frame)
            yield from self._value(game, Row(RowKind.PIN, pin.path, 0, None, variable, game.frame))

    def _frames(self, game: Game, thread_index: int, thread: Thread, depth: int) -> Iterator[Row]:
        chosen = game.frame_index if thread_index == game.thread_index else -1
        for index, frame in enumerate(thread.frames):
            path = (thread.number, len(thread.frames) - index, (frame.file, frame.function))
            is_open = _either(self._peek(path).is_open, index == chosen)
            yield Row(RowKind.FRAME, path, depth, is_open, None, frame, (thread_index, index))
            if not is_open:
                continue
            if game.callstack and (thread_index, index) == (0, game.callstack.frame):
                for number, value in enumerate(game.callstack.returned):
                    row = Row(RowKind.RETURNED, (*path, number, value.name), depth + 1, None, value, frame)
                    yield from self._value(game, row)
            scopes = frame.scopes or self._ask(path, "scopes", partial(game.scopes, frame))
            if isinstance(scopes, str):
                yield _remark(path, depth + 1, scopes)
                continue
            for scope in scopes:
                row = Row(RowKind.SCOPE, (*path, scope.name), depth + 1, None, scope, frame)
                yield from self._value(game, row, is_open=scope is scopes[0])
        if thread.omitted:
            yield _remark((thread.number,), depth, f"{thread.omitted:,} frames from the middle are left out")

    def _value(self, game: Game, row: Row, *, is_open: bool = False, is_new: bool = False) -> Iterator[Row]:
        variable, path = row.variable, row.path
        assert variable
        if variable.lazy and path in self._requested:
            row.variable = variable = self._property(game, row, variable)
        if row.kind in (RowKind.VALUE, RowKind.PIN) and not variable.lazy and variable.value != "…":
            row.is_changed = is_new or self._differs(self._before.get(path, variable.value), variable.value)
            self._now[path] = variable.value
        if variable.count or variable.native:
            row.is_open = not variable.lazy and _either(self._peek(path).is_open, is_open)
        yield row
        if row.is_open:
            if variable.native:
                yield from self._picture(game, row, variable)
            yield from self._children(game, row, variable)

    def _differs(self, before: str, now: str) -> bool:
        if self._backend is not self._backend_before:  # in another process all addresses are others
            return _ADDRESS.sub("", before) != _ADDRESS.sub("", now)
        return before != now

    def _property(self, game: Game, row: Row, variable: Variable) -> Variable:
        if not variable.handle:
            return self._evaluated(game, row.path, variable.name, variable.expression, row.frame)
        table = self._ask(row.path, "value", partial(game.children, game.stop_number, variable.handle))
        return Variable(variable.name, table, bad=True) if isinstance(table, str) else table.children[0]

    def _picture(self, game: Game, row: Row, variable: Variable) -> Iterator[Row]:
        width, height = max(self.picture_size[0] - row.depth * 2 - 5, 4), self.picture_size[1]

        async def ask() -> list[Line]:
            request = DebugPointerInfoRequest(
                game.stop_number, variable.handle, width, height * 2, variable.expression, _handle(row)
            )
            picture = (await game.ask(request, DebugPointerInfo)).picture
            return draw_picture(picture, width, height) if picture else []

        lines = self._ask(row.path, (width, height), ask)
        if isinstance(lines, str):
            return
        for number, line in enumerate(lines):
            yield Row(RowKind.TEXT, (*row.path, number), row.depth + 1, text=line)

    def _children(self, game: Game, row: Row, variable: Variable) -> Iterator[Row]:
        path, depth, view = row.path, row.depth + 1, self._peek(row.path)
        start = view.start if view.start < variable.count else 0
        table: SendTable | str
        if variable.children and not (start or view.filter):
            table = SendTable(variable.children, variable.count)
        elif variable.handle or variable.expression:
            request = RequestTable(
                game.stop_number,
                variable.handle,
                start,
                PAGE_SIZE,
                view.filter,
                variable.expression,
                _handle(row),
            )
            table = self._ask(path, (start, view.filter), partial(game.ask, request, SendTable))
        else:
            table = "pause the game to look inside"
        if isinstance(table, str):
            yield _remark(path, depth, table)
            return
        if view.filter:
            yield _remark(path, depth, f"{table.total:,} of {variable.count:,} match {view.filter!r}")
        if start:
            yield replace(_remark((*path, None), depth, f"↑ {start:,} before"), kind=RowKind.EARLIER)
        listing = (*path, ...)
        self._now[listing] = f"{start} {view.filter}"
        was_listed = self._before.get(listing) == self._now[listing]
        for child in table.children:
            at = (*path, child.name)
            is_new = was_listed and at not in self._before and not child.lazy
            yield from self._value(game, Row(RowKind.VALUE, at, depth, None, child, row.frame), is_new=is_new)
        if (left := table.total - start - len(table.children)) > 0:
            yield replace(_remark((*path, True), depth, f"↓ {left:,} more"), kind=RowKind.LATER)


_UNTOUCHED = ContainerView()


def _is_frame(path: RowPath) -> bool:
    """True for a thread too. A pin's key starts with 0, and a variable's with its function."""
    return isinstance(path[0], int) and path[0] > 0


def _either(chosen: bool | None, default: bool) -> bool:
    return default if chosen is None else chosen


def _handle(row: Row) -> int:
    return row.frame.handle if row.frame else 0


def _remark(path: RowPath, depth: int, text: str) -> Row:
    return Row(RowKind.TEXT, (*path, None), depth, text=[("class:dim", text)])
