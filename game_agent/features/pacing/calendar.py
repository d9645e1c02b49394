"""Which clock a call of `time.time` or `datetime.now` gets, once a stop has put game time behind the date."""

import dis
import sys
from collections.abc import Hashable
from contextlib import suppress
from itertools import islice
from types import CodeType, FrameType

from ....breakpoints.syntax import BAD_SOURCE
from ...runtime import forks
from ...runtime.faults import safely
from ...runtime.game_modules import GameModules
from ...runtime.limits import explain
from ...runtime.outbox import Outbox
from ...runtime.project import Provenance
from ...runtime.threads import InAgent
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script
from ...world.clocks import GameClock
from ...world.intervals import Intervals, find_intervals

_MOST_ANSWERS = 2000
_NO_SOURCE = (
    "time.time() and datetime.now() run on through stops in code that has no source; "
    "time.perf_counter() stands still"
)


class Calendar:
    """It outlives the agent, as game time does."""

    def __init__(self, outbox: Outbox, index: CodeIndex, clock: GameClock, game_modules: GameModules) -> None:
        self._outbox, self._index, self._clock, self._game_modules = outbox, index, clock, game_modules
        self._lock = forks.new_lock()
        self._answers: dict[tuple[int, int], tuple[bool, CodeType]] = {}  # with the code, which keeps its id
        self._modules_loaded = 0
        self._scripts: list[Script] = []
        self._intervals = Intervals()
        self._dates: set[Hashable] = set()
        self._blamed: set[str] = set()
        clock.measures_interval = self._answer

    def _answer(self, caller: FrameType) -> bool | None:
        known = self._answers.get((id(caller.f_code), caller.f_lasti))
        if known and self._modules_loaded == len(sys.modules):
            return known[0]
        return safely(self._work_out, caller)

    def _work_out(self, caller: FrameType) -> bool:
        if self._modules_loaded != len(sys.modules) or len(self._answers) > _MOST_ANSWERS:
            self._answers, self._modules_loaded = {}, len(sys.modules)
        with InAgent():
            answer = self._measures_interval(caller)
        self._answers[id(caller.f_code), caller.f_lasti] = answer, caller.f_code
        return answer

    def _measures_interval(self, caller: FrameType) -> bool:
        code = caller.f_code
        line, end_line, _, end_column = next(islice(code.co_positions(), caller.f_lasti // 2, None))
        if code.co_filename.startswith("<") and code.co_name == "__init__":  # a dataclass's default factory
            names = (
                _names_on_line(code, line) if self._game_modules.has_namespace(caller.f_globals) else set()
            )
            if names and names & self._analyse().fields:
                return True
            self._dates |= names
            return False
        script = self._index.info(code).script
        if script.provenance is Provenance.LIBRARY:
            return False
        if script.text is None and not code.co_filename.startswith("<"):
            explain(_NO_SOURCE)
        if code.co_filename.startswith("<") or (line or 0) > len(script.lines):
            # An expression or a condition of the user's, which is to agree with the variables that it names.
            return bool(_names_on_line(code, line) & self._analyse().names)
        intervals, call = self._analyse(), (script, end_line, end_column)
        if call in intervals.calls:
            return True
        self._dates.add(call)
        if call in intervals.doubts and (culprit := _place(*intervals.doubts[call])) not in self._blamed:
            self._blamed.add(culprit)
            clock = "datetime.now()" if call in intervals.datetimes else "time.time()"
            self._outbox.notify(
                f"{clock} at {_place(script, line or 0)} runs on through stops, since {culprit} may need "
                "it as a date; time.perf_counter() stands still"
            )
        return False

    def _analyse(self) -> Intervals:
        scripts = [
            it for it in self._index.scripts() if it.provenance is Provenance.GAME and it.path[0] != "<"
        ]
        with self._lock:
            if scripts != self._scripts:
                self._clock.hold(True)  # a large game takes many frames' time to read
                try:
                    intervals = Intervals()
                    with suppress(*BAD_SOURCE):
                        intervals = find_intervals(scripts, tuple(self._dates))
                    self._scripts, self._intervals, self._answers = scripts, intervals, {}
                finally:
                    self._clock.release()
            return self._intervals


def _place(script: Script, line: int) -> str:
    return f"{script.name}:{script.newest_line(line)}"


def _names_on_line(code: CodeType, line: int | None) -> set[str]:
    steps = [step for step in dis.get_instructions(code) if step.positions and step.positions.lineno == line]
    values = [step.argval for step in steps]
    names = [it for each in values for it in (each if type(each) is tuple else [each]) if type(it) is str]
    if "datetime" in names and "now" in names:  # one is `datetime.now` itself
        names.remove("now")
    return set(names) if names.count("time") > 2 else set(names) - {"time"}  # two are `time.time` itself
