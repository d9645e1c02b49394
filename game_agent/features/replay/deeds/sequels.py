"""Tells whether a replay has done a deed in the right turn of a loop.

A replay takes the first place that fits, while the game may have passed several without a stop. Then more
turns follow in the replay than did in the game. So the game notes a *sequel*: the statements that the
functions on its stack run from the deed to the next reading. A replay departs at the first that differs.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import get_ident
from types import FrameType

from ....control.control import Control
from ....runtime.hooks import Hook, Hooks
from ....tracing.code_index import CodeIndex
from ....tracing.entries import is_in_trigger
from ....world.gate import gate
from ....world.tape import Lane
from ..recorder import Recorder

SEQUEL = "deed's sequel"  # the name of a note: [its number, a byte for each statement]. The last one holds.
_ANY, _END = 0, 255  # no statement has these bytes
_MOST_STATEMENTS = 250_000  # about a second of tracing


@dataclass(eq=False)
class Sequel:
    number: int  # of the deed
    lane: Lane
    readings: int
    functions: set[str]
    is_at_own_event: bool  # the deed's line is yet to run, and only one side hears of that
    own_line: int  # of a deed within a statement, which a replay may do at its start
    lines: bytearray = field(default_factory=bytearray)
    statements: int = 0  # of any function

    @property
    def has_ended(self) -> bool:
        return bool(self.lines and self.lines[-1] == _END)


class Sequels:
    """Follows them, in the live game and in a replay alike."""

    def __init__(self, index: CodeIndex, control: Control) -> None:
        self.open: dict[Sequel, int] = {}  # each with its thread
        self.went_on: Hook[[Sequel]] = Hook()  # at each statement of its thread, and at its end
        self._index, self._control = index, control
        self._listen = [
            control.statement_begins.add_asleep(self._on_statement),
            control.event_passed.add_asleep(self._on_event_passed),
        ]

    def begin(self, number: int, frames: list[FrameType], within: int | None) -> Sequel:
        """`within` is the line of a deed that is not at a line's start."""
        lane, functions = gate.lanes[get_ident()], {frame.f_code.co_qualname for frame in frames}
        own_line = self._index.info(frames[0].f_code).statement_at(within) if within else 0
        sequel = Sequel(number, lane, lane.readings, functions, not within, own_line)
        self.open[sequel] = get_ident()
        while self._listen:
            self._listen.pop()()
        self._control.observe(self, True)
        return sequel

    def end(self, sequel: Sequel) -> None:
        if self.drop(sequel):
            sequel.lines.append(_END)
            self.went_on(sequel)

    def drop(self, sequel: Sequel) -> bool:
        """True for one caller alone."""
        was_open = self.open.pop(sequel, None) is not None
        self._control.observe(self, bool(self.open))
        if self.open:  # another thread may have begun one meanwhile
            self._control.observe(self, True)
        return was_open

    def own(self) -> list[Sequel]:
        return [sequel for sequel, thread in list(self.open.items()) if thread == get_ident()]

    def on_line(self, frame: FrameType) -> None:
        """As an observer it only has the tracer report every line."""

    on_exit = on_line

    def _on_statement(self, frame: FrameType, line: int) -> None:
        for sequel in self.own() if self.open else ():
            if sequel.lane.is_aside or sequel.is_at_own_event:
                continue
            if sequel.lane.readings != sequel.readings:
                self.end(sequel)
                continue
            sequel.statements += 1
            if frame.f_code.co_qualname in sequel.functions and line != sequel.own_line:
                if not is_in_trigger(frame):
                    sequel.own_line = 0
                    sequel.lines.append(1 + line % (_END - 1))
            self.went_on(sequel)

    def _on_event_passed(self) -> None:
        for sequel in self.own() if self.open else ():
            sequel.is_at_own_event = False


class SequelRecording(Sequels):
    def __init__(self, hooks: Hooks, index: CodeIndex, control: Control, recorder: Recorder) -> None:
        super().__init__(index, control)
        self._recorder = recorder
        self._noted: dict[Sequel, bytes] = {}  # until its end has been
        self.went_on.add(self._on_going)
        hooks.poll.add(self._poll)
        recorder.flushing.add(self._note_news)

    def note_jump(self) -> None:
        """A replay never begins the statement that the jump has left."""
        for sequel in self.own():
            if sequel.lines:
                sequel.lines[-1] = _ANY

    def begin(self, number: int, frames: list[FrameType], within: int | None) -> Sequel:
        sequel = super().begin(number, frames, within)
        self._noted[sequel] = b""
        return sequel

    def _on_going(self, sequel: Sequel) -> None:
        if not sequel.has_ended and sequel.statements > _MOST_STATEMENTS:
            self.drop(sequel)
            self._recorder.give_up(
                "a replay could not tell in which turn of a loop your change was made, since the game "
                f"has run {_MOST_STATEMENTS:,} statements after it without reading anything"
            )

    def _poll(self, elapsed: float) -> None:
        """Its thread may come to no more statement."""
        for sequel, thread in list(self.open.items()):
            if gate.lanes.get(thread) is not sequel.lane or sequel.lane.readings != sequel.readings:
                self.end(sequel)

    def _note_news(self) -> None:
        """With each flush, so that no reading is in the file without the statements before it."""
        for sequel, noted in list(self._noted.items()):
            is_over = sequel.has_ended or sequel.lane.readings != sequel.readings
            lines = bytes(sequel.lines).removesuffix(bytes([_END])) + bytes([_END] * is_over)
            if lines != noted:
                self._noted[sequel] = lines
                self._recorder.note(SEQUEL, [sequel.number, lines])
            if is_over:
                del self._noted[sequel]


class SequelChecking(Sequels):
    def __init__(self, index: CodeIndex, control: Control, depart: Callable[[str], None]) -> None:
        super().__init__(index, control)
        self.recorded: dict[int, bytes] = {}  # by the deed's number
        self._depart = depart
        self.went_on.add(self._compare)

    def _compare(self, sequel: Sequel) -> None:
        recorded, count = self.recorded.get(sequel.number, b""), len(sequel.lines)
        differs = 0 < count <= len(recorded) and recorded[count - 1] not in (_ANY, sequel.lines[-1])
        if differs or count >= len(recorded):
            self.drop(sequel)
        if differs:
            self._depart(
                "it cannot know in which turn of a loop the user changed the game, since several have "
                "the same variables; it took the first, and the recorded run went on in another way"
            )
