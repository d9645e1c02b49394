"""Samples the thread that ticks. It sets no trace or profile function, so the game runs as it does."""

import sys
from collections import Counter, defaultdict
from threading import Event, main_thread
from types import CodeType

from ....protocol.errors import LocalError
from ....protocol.messages.ticks import EndProfile, Profile, Share, StartProfile
from ...control.dispatch import Dispatcher
from ...runtime import forks
from ...runtime.faults import guarded
from ...runtime.glimpses import glimpses
from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher
from ...runtime.threads import in_agent, spawn, stack_of
from ...tracing.code_index import CodeIndex
from ...world.clocks import GameClock
from ...world.ticks import ticks

_SAMPLE_SECONDS = 0.002
# Python's own 5 ms would let a short tick finish first, and we would see the game only where it sleeps.
_SWITCH_SECONDS = 0.0001
_MOST_SHARES = 200

_Function = tuple[str, str, int]  # name, file, first line


class _Run:
    def __init__(self) -> None:
        self.samples = self.waiting = 0
        self.own: Counter[_Function] = Counter()
        self.lines: dict[_Function, Counter[int]] = defaultdict(Counter)
        self.games_own: set[_Function] = set()
        self.is_over, self.has_ended = Event(), Event()


class Profiler:
    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, index: CodeIndex, clock: GameClock) -> None:
        self._index, self._clock = index, clock
        self._run: _Run | None = None
        dispatcher.handle(StartProfile, lambda _: self._start())
        dispatcher.handle(EndProfile, lambda _: self._result())
        hooks.host_left.add(self._end)
        hooks.detached.add(self._end)
        Patcher(until=hooks.detached).listen(forks.repair, lambda: setattr(self, "_run", None))

    def _start(self) -> None:
        self._end()
        self._run = run = _Run()
        spawn(guarded(lambda: self._sample_until_over(run)))

    def _end(self) -> _Run | None:
        run, self._run = self._run, None
        if run:
            run.is_over.set()
            run.has_ended.wait()
        return run

    def _result(self) -> Profile:
        if not (run := self._end()):
            raise LocalError("no profile is being taken")
        shares = [
            Share(
                function[0], function[1], max(lines, key=lines.__getitem__), run.own[function], lines.total()
            )
            for function, lines in run.lines.items()
            if run.own[function] or function in run.games_own  # an engine's chain of callers says nothing
        ]
        shares.sort(key=lambda share: (-share.own, -share.total))
        return Profile(run.samples, run.waiting, shares[:_MOST_SHARES])

    def _sample_until_over(self, run: _Run) -> None:
        before = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        ours = sys.getswitchinterval()
        try:
            while not run.is_over.wait(_SAMPLE_SECONDS):
                self._sample(run)
        finally:
            if sys.getswitchinterval() == ours:
                sys.setswitchinterval(before)
            run.has_ended.set()

    def _sample(self, run: _Run) -> None:
        thread, index = ticks.thread or main_thread().ident or 0, self._index
        if self._clock.is_held or thread in in_agent:
            return
        is_waiting = self._clock.is_waiting
        places = [(frame.f_code, index.line_of(frame)) for frame in stack_of(glimpses().get(thread))]
        places = [(code, line) for code, line in places if not index.is_hidden(code)]
        run.samples += 1
        if is_waiting:
            run.waiting += 1
        elif places:
            run.games_own.update(_function(code) for code, _ in places if index.is_game_code(code))
            run.own[_function(places[0][0])] += 1
            for function, line in {_function(code): line for code, line in reversed(places)}.items():
                run.lines[function][line] += 1


def _function(code: CodeType) -> _Function:
    return code.co_qualname, code.co_filename, code.co_firstlineno
