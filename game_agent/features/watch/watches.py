"""Watchpoints: stop, or log, where a value changes.

Where only attribute writes can change it, their class tells us. Otherwise we look after every line.
"""

import re
from threading import get_ident
from types import FrameType

from ....breakpoints.syntax import expression_problem
from ....protocol.errors import LocalError
from ....protocol.messages.control import StopReason
from ....protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ...breakpoints.hits import CONDITION_ERRORS, TookTooLong, describe_failure, within_time
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...control.stop import Stop
from ...inspection.evaluate import Snippet
from ...runtime import forks
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, game_frames, in_agent, stack_of
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from ...world.ticks import ticks
from .paths import Path
from .snapshots import MOST_ITEMS, is_partial
from .watched import Watched
from .write_hooks import WriteHooks

MOST_WATCHES = 64


class Watches:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        outbox: Outbox,
        index: CodeIndex,
        control: Control,
        evaluations: Evaluations,
    ) -> None:
        self._outbox, self._index, self._control, self._evaluations = outbox, index, control, evaluations
        self._lock = forks.new_lock()
        self._watches: dict[int, Watched] = {}
        self._slow: list[Watched] = []
        self._hooks = WriteHooks(guarded(self._look_for_unseen), guarded(self._on_write))
        self._last_lines: dict[int, tuple[FrameType, int]] = {}  # what each thread is running
        dispatcher.handle(Watch, self.add, On.GAME)
        dispatcher.handle(Unwatch, lambda request: self.remove(request.number))
        hooks.poll.add(lambda _: self.drop_the_dead())
        hooks.poll.add(lambda _: self._put_hooks_back())
        hooks.stop_ends.add(self._accept_changes)
        hooks.host_left.add(self._end_all)
        hooks.detached.add(self._remove_all)
        self._hear_ticks = Patcher(until=hooks.detached).listen_later(ticks.ended, self._on_tick)

    def add(self, request: Watch) -> Watching:
        if len(self._watches) >= MOST_WATCHES:
            raise LocalError(f"a game takes at most {MOST_WATCHES} watches")
        if request.condition and (problem := expression_problem(request.condition)):
            raise LocalError(f"the condition is not a Python expression: {problem}")
        scope = self._evaluations.scope_of(request.stop, request.frame, Snippet(request.expression).names)
        frame, names = scope.frame, scope.names
        watch = self._evaluations.run(lambda: Watched(request, Path(request.expression, frame, names)))
        return self.keep(watch)

    def keep(self, watch: Watched) -> Watching:
        self._hear_ticks()
        with self._lock:
            self._watches[watch.request.number] = watch
            self._arrange()
        self._say_if_partial(watch)
        return Watching(watch.text, watch.slow, ticks.count)

    def _say_if_partial(self, watch: Watched) -> None:
        if not watch.is_known_partial and is_partial(watch.snapshot):
            watch.is_known_partial = True
            self._outbox.notify(
                f"{watch.request.expression} is compared three levels deep and up to {MOST_ITEMS:,} items; "
                "beyond that, only a change of length shows"
            )

    def remove(self, number: int) -> None:
        with self._lock:
            self._watches.pop(number, None)
            self._arrange()

    def _remove_all(self) -> None:
        for number in list(self._watches):
            self.remove(number)

    def _end_all(self) -> None:
        for number in list(self._watches):
            self._end(number, "the host was away")

    def drop_the_dead(self) -> None:
        for number, watch in list(self._watches.items()):
            if reason := watch.path.why_gone():
                self._end(number, reason)

    def _put_hooks_back(self) -> None:
        if self._watches:
            with self._lock:
                if self._hooks.displaced():
                    self._arrange()

    def _end(self, number: int, reason: str) -> None:
        self.remove(number)
        self._outbox.send(WatchEnded(number, reason), even_if_away=True)

    def _arrange(self) -> None:
        """The link's thread calls it too, so it runs none of the game's code."""
        watches = list(self._watches.values())
        self._hooks.listen_to(target for watch in watches if not watch.slow for target in watch.targets)
        was_slow, self._slow = bool(self._slow), [watch for watch in watches if watch.slow]
        if was_slow != bool(self._slow):
            self._last_lines = {}
            if self._slow:
                for ident, top in game_frames().items():
                    self._note_line(ident, top)
            self._control.observe(self, bool(self._slow))

    def _accept_changes(self) -> None:
        """What the user changed at a stop is no news."""
        with self._lock:
            for watch in self._watches.values():
                if watch.differs(chain := watch.path.walk()) or watch.has_moved(chain):
                    watch.remember(chain)
            self._hooks.agent_has_written = False
            self._arrange()

    def _on_tick(self) -> None:
        if self._watches and get_ident() not in in_agent and (frame := game_frames().get(get_ident())):
            guarded(self._look_for_unseen)(frame)

    def _look_for_unseen(self, frame: FrameType) -> None:
        """A property may read other objects, and a write to `__dict__` goes past the class."""
        with InAgent():
            if self._hooks.agent_has_written:
                self._accept_changes()
            for watch in [watch for watch in list(self._watches.values()) if not watch.slow]:
                with self._lock:  # a writer on another thread cannot finish without it
                    if not watch.differs(watch.path.walk()) or self._hooks.writing - {get_ident()}:
                        continue
                    watch.is_elusive = True
                self._outbox.notify(
                    f"{watch.request.expression} changed with no write to its object; "
                    "from now on it is looked at after every line, and the game runs slower"
                )
                self._look(watch, frame, self._index.line_of(frame), ", some time before this line")

    def _on_write(self, writer: FrameType) -> None:
        with InAgent():
            for watch in list(self._watches.values()):
                if not watch.slow:
                    self._look(watch, writer, self._index.line_of(writer))

    def on_line(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._last_lines[get_ident()] = frame, self._index.line_of(frame)

    def on_exit(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._note_line(get_ident(), frame.f_back)  # the rest of the caller's line runs with no event

    def _note_line(self, ident: int, top: FrameType | None) -> None:
        index = self._index
        if frame := next((each for each in stack_of(top) if index.is_game_code(each.f_code)), None):
            self._last_lines[ident] = frame, index.line_of(frame)
        else:
            self._last_lines.pop(ident, None)

    def _look_back(self, frame: FrameType) -> None:
        for watch in self._slow:
            if watch.differs(watch.path.walk()) and not is_in_trigger(frame):
                lines = dict(self._last_lines)
                mine = lines.pop(get_ident(), (frame, self._index.line_of(frame)))
                # Another thread may have written it just before it lost the GIL. Its line would name it.
                named = (each for each in (mine, *lines.values()) if self._names(watch, *each))
                self._look(watch, *next(named, mine))

    def _names(self, watch: Watched, frame: FrameType, line: int) -> bool:
        text = self._index.info(frame.f_code).script.lines[line - 1 : line]
        return not watch.words.isdisjoint(re.findall(r"\w+", "".join(text)))

    def _look(self, watch: Watched, writer: FrameType, line: int, when: str = "") -> None:
        with self._lock:
            chain, old, old_text = watch.path.walk(), watch.old, watch.text
            before, was_set = watch.snapshot, watch.is_set
            has_changed, has_moved = watch.differs(chain), watch.has_moved(chain)
            if not (has_changed or has_moved):
                return
            was_slow = watch.slow
            watch.remember(chain)
            if has_moved or was_slow != watch.slow:
                self._arrange()
        self._say_if_partial(watch)
        message = watch.describe_change(old_text, before, when)
        try:
            if not has_changed or watch.is_endless or not within_time(watch.is_wanted, writer, old, chain):
                return
        except CONDITION_ERRORS as error:
            watch.is_endless = isinstance(error, TookTooLong)
            # `new < old` is not wrong just because one of the two is not there.
            if not watch.is_endless and (watch.has_failed or not (was_set and watch.is_set)):
                return
            watch.has_failed = True
            message += f"; {describe_failure(watch.request.condition, error)}"
        del chain
        self._report(watch, writer, line, message, {"old": old_text, "new": watch.text})

    def _report(
        self, watch: Watched, writer: FrameType, line: int, message: str, values: dict[str, str]
    ) -> None:
        control, script = self._control, self._index.info(writer.f_code).script
        if watch.request.logs:
            control.logged(
                f"{message} in {writer.f_code.co_qualname} at {script.name}:{line}", script.path, line
            )
        elif self._outbox.has_host:
            stack = [(writer, line), *control.stack_at(writer.f_back)]
            details = values | {"watch": str(watch.request.number)}
            control.halt(Stop(StopReason.WATCH, get_ident(), stack, message, details=details))
