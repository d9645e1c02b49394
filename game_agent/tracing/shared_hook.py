"""A thread has one trace function. While the game has set one, ours stands in front and passes events on.

So the game's function hears what it would in a plain run, and nothing of ours. `sys.settrace` and
`sys.gettrace` have stand-ins. A function that is set past them, as from C, is found just afterwards.
"""

import _thread
import sys
from collections.abc import Callable
from functools import partial
from itertools import filterfalse
from threading import get_ident
from types import FrameType
from typing import Any

from ..runtime.cpython import threads
from ..runtime.cpython.native_trace import NativeTrace, installed_trace, installed_traces
from ..runtime.cpython.threads import get_trace, set_trace
from ..runtime.faults import guarded
from ..runtime.hooks import Hook
from ..runtime.patcher import Patcher
from ..runtime.threads import game_frames, hide_our_frames, is_agent_frame, stack_of
from .entries import current_operation
from .frame_traces import FrameTraces, Shared
from .other_tools import OtherTools, audited_frame
from .unseen import is_unseen

OnCall = Callable[[FrameType, str, Any], Any]


class _Front(partial[None]):
    """Installed on a thread that the game traces."""


class _Thread(_thread._local):
    games: Any = None  # its trace function


class SharedHook:
    """A tracer that uses the hook itself gives `on_call` and `is_ours`, and replaces `settle`."""

    def __init__(
        self,
        patcher: Patcher,
        others: OtherTools,
        on_call: OnCall | None = None,
        is_ours: Callable[[object], bool] = lambda trace: False,
    ) -> None:
        # Installs what this thread needs, after the game's function has changed.
        self.settle: Callable[[], None] = self._stand_in_front
        # Past the stand-in: whether by a call rather than an error, and whether `settle` will follow.
        self.displaced: Hook[[bool, bool]] = Hook()
        self.frames = FrameTraces(patcher, is_ours, self._on_frame_event)
        self._others, self._our_call, self._is_ours = others, on_call, is_ours
        self._thread = _Thread()
        self._bequests: dict[int, object] = {}  # by thread: its function, as another has set or found it
        self._is_closed = False
        self._after_change = self._after_settrace  # one object, to tell it by
        patcher.on_undo(self._close)
        patcher.stand_in(sys, "settrace", self._set_games)
        patcher.stand_in(sys, "gettrace", self._get_games)
        if hasattr(sys, "_settraceallthreads"):
            patcher.stand_in(sys, "_settraceallthreads", self._set_games_everywhere)
        patcher.audit("sys.settrace", self._on_settrace)

    @property
    def games(self) -> Any:
        if self._bequests and get_ident() in self._bequests:
            self._thread.games = self._bequests.pop(get_ident())
        return self._thread.games

    def new_front(self) -> Any:
        """None if the game does not trace this thread."""
        return None if self.games is None else _Front(self._on_call)

    def adopt(self) -> None:
        """Before ours is installed: whatever else is there is the game's."""
        if self._is_installed() or (games := installed_trace()) is None:
            return
        self._thread.games = games
        self._share_stack(games, sys._getframe())

    def adopt_all(self) -> None:
        """The same for every thread."""
        for thread, games in installed_traces().items():
            if not self._is_own(games):
                self._bequests[thread] = games
                self._share_stack(games, game_frames().get(thread))

    def _share_stack(self, games: object, top: FrameType | None) -> None:
        if type(games) is NativeTrace:  # it hears of every frame
            for frame in filterfalse(is_unseen, stack_of(top)):
                self.frames.shared(frame)

    def _stand_in_front(self) -> None:
        if get_trace() is not None:
            self.adopt()
        if (front := self.new_front()) or self._is_installed():
            set_trace(front)

    def _is_installed(self) -> bool:
        return self._is_own(get_trace())

    def _is_own(self, trace: object) -> bool:
        return type(trace) is _Front or self._is_ours(trace)

    def _close(self) -> None:
        self._is_closed = True
        if type(get_trace()) is _Front:  # other threads do at their next event
            self._step_aside()

    def _step_aside(self) -> None:
        if type(games := self.games) is NativeTrace:
            games.install()
        else:
            set_trace(games)

    # What the game calls.

    def _get_games(self) -> Any:
        if not self._is_installed():
            return get_trace()
        return games.owner if type(games := self.games) is NativeTrace else games

    def _set_games(self, function: Any, /) -> None:
        if self._is_closed:
            return set_trace(function)
        if function is not None:
            self._others.meet()
        if not self._is_installed():
            set_trace(None)
        self._bequests.pop(get_ident(), None)
        self._thread.games = function
        return self.settle()

    def _set_games_everywhere(self, function: Any, /) -> None:
        if self._is_closed:
            return threads.set_trace_everywhere(function)
        self._others.meet()
        self._bequests = dict.fromkeys(game_frames(), function)
        threads.set_trace_everywhere(_Front(self._on_call))
        return self._set_games(function)

    # What goes past the stand-ins.

    def _on_settrace(self) -> None:
        """Before the change. Python raises the same event when it drops a trace function that has raised."""
        caller = audited_frame()
        if caller and caller.f_globals is vars(threads):
            return
        self._bequests.pop(get_ident(), None)
        self._thread.games = None
        by_call = bool(caller and "CALL" in current_operation(caller))
        will_settle = sys.getprofile() is None
        if will_settle:
            threads.set_profile(self._after_change)
        elif by_call and caller and not is_agent_frame(caller):
            self._others.meet(sees_us=True)
        self.displaced(by_call, will_settle)

    def _after_settrace(self, frame: FrameType, event: str, argument: object) -> None:
        """A profile function, as nothing else runs that soon. Our own frames may be amid the change."""
        if not is_unseen(frame):
            threads.set_profile(None)
            if not self._is_closed:
                guarded(self._take_back)()

    def _take_back(self) -> None:
        self.settle()
        if self.games is not None:
            self._others.meet()

    # Events.

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        if self._is_closed:
            self._step_aside()
        elif self.games is None:
            self.settle()
        if (games := self.games) is not None and not is_unseen(frame):
            try:
                local = games(frame, event, argument)
            except BaseException as error:
                hide_our_frames(error)
                raise
            if local is not None:
                self.frames.shared(frame).f_trace = local
            elif type(games) is NativeTrace:
                self.frames.shared(frame)
            self._look_for_change()
        if self._our_call and (ours := self._our_call(frame, event, argument)):
            self.frames.set_ours(frame, ours)

    def _on_frame_event(self, shared: Shared, frame: FrameType, event: str, argument: object) -> None:
        """The game's function hears of a line first, since it may jump or raise, and then that never runs."""
        games = self.games
        is_traced = games is not None or not self._is_installed()
        if event != "line" and shared.ours:
            shared.ours(frame, event, argument)
        trace = games if type(games) is NativeTrace else shared.f_trace
        if is_traced and trace is not None and shared.is_for_game(frame, event):
            if (local := trace(frame, event, argument)) is not None:
                self.frames.shared(frame).f_trace = local
            self._look_for_change()
        if event == "line" and shared.ours:
            shared.ours(frame, event, argument)
        if self._is_closed:
            if type(get_trace()) is _Front:
                self._step_aside()
            self.frames.give_back(frame)

    def _look_for_change(self) -> None:
        """A trace function may set another from C, and no profile function is called within it."""
        if sys.getprofile() is self._after_change:
            threads.set_profile(None)
            guarded(self._take_back)()
