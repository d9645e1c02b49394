"""Tells of a wait that goes on in a stop, because game time cannot reach it."""

from collections import defaultdict
from types import FrameType

from ...runtime import forks
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.standstill import Standstill, instruction_of
from ...runtime.threads import game_frames, in_agent, is_agent_frame, stack_of
from ...tracing.code_index import CodeIndex
from ...world.clocks import GameClock

_WAITING_SECONDS = 0.2  # at one instruction


class NativeWaits:
    """A wait on game time has a frame of ours on top. Any other is native, or began before we came."""

    def __init__(self, hooks: Hooks, outbox: Outbox, index: CodeIndex, clock: GameClock) -> None:
        self._outbox, self._index, self._clock = outbox, index, clock
        self._threads: dict[int, Standstill] = defaultdict(Standstill)
        self._lines: dict[int, str] = {}  # of the game's, at which each thread waits
        self._told: set[str] = set()
        self._is_stopped = False
        # A look holds the game's frames. If the game ran on meanwhile, their values would die late.
        self._looking = forks.new_lock()
        hooks.stop_begins.add(lambda: self._note_stop(True))
        hooks.stop_ends.add(lambda: self._note_stop(False))
        hooks.poll.add(self._poll)

    def _note_stop(self, is_stopped: bool) -> None:
        with self._looking:
            self._is_stopped, waiting = is_stopped, self._lines
            self._threads, self._lines = defaultdict(Standstill), {}
        for line in list(waiting.values()):
            self._tell(line, "went on through")

    def _poll(self, elapsed: float) -> None:
        with self._looking:
            if self._is_stopped and self._clock.is_frozen:
                self._look(elapsed)

    def _look(self, elapsed: float) -> None:
        threads, lines, tops = self._threads, self._lines, game_frames()
        for ident in tops.keys() | lines.keys():
            top, standstill = tops.get(ident), threads[ident]
            if top and ident not in in_agent and not is_agent_frame(top):
                standstill.see(instruction_of(top), elapsed)
            else:
                standstill.see(None, elapsed)
            if not standstill.seconds and ident in lines:
                self._tell(lines.pop(ident), "returned during")
            elif standstill.seconds > _WAITING_SECONDS and ident not in lines:
                lines[ident] = self._line_under(top)

    def _line_under(self, top: FrameType | None) -> str:
        """Empty for a library's own thread, whose waits are none of the game's."""
        for frame in stack_of(top):
            if self._index.is_game_code(frame.f_code):
                script = self._index.info(frame.f_code).script
                return f"{script.name}:{script.newest_line(self._index.line_of(frame))}"
        return ""

    def _tell(self, line: str, how: str) -> None:
        if line and line not in self._told:
            self._told.add(line)
            self._outbox.notify(
                f"the call at {line} {how} this stop; if it has a timeout, that ran on, "
                "as it does in native code and in a wait that began before attach()"
            )
