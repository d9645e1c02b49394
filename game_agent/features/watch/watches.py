"""Watchpoints: stop, or log, where a value changes.

Each watch has a `Plan` for hearing of writes. A look at each tick's end finds what has gone past it.
"""

import re
from math import inf
from threading import get_ident
from types import CodeType, FrameType, FunctionType
from typing import Any

from ....breakpoints.syntax import expression_problem
from ....protocol.errors import LocalError
from ....protocol.messages.control import StopReason
from ....protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ...breakpoints.table import BreakpointTable
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...control.stop import Stop
from ...inspection.attributes import address_of
from ...inspection.evaluate import Snippet
from ...runtime import forks
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.project import Provenance
from ...runtime.threads import InAgent, game_frames, in_agent, stack_of
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from ...tracing.script import Script
from ...world.ticks import ticks
from .coverage import Coverage, Need
from .every import EveryWatched
from .every_writes import EveryWrites
from .paths import Path
from .plan import Plan
from .snapshots import MOST_ITEMS, is_atom, is_partial
from .watched import Watched
from .write_hooks import Around, WriteHooks

MOST_WATCHES = 64
_SECONDS_BETWEEN_COVERS = 0.5


class Watches:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        outbox: Outbox,
        index: CodeIndex,
        table: BreakpointTable,
        control: Control,
        evaluations: Evaluations,
    ) -> None:
        self._outbox, self._index, self._control, self._evaluations = outbox, index, control, evaluations
        self._lock = forks.new_lock()
        self._plans: dict[int, Plan] = {}
        self._needs: list[Need] = []
        self._slow: list[Plan] = []
        self._fast: list[Plan] = []
        self._unreported: list[Plan] = []  # those that had changed before the user could change them
        self._hooks = WriteHooks(guarded(self._look_for_unseen), guarded(self._on_write))
        self._coverage = Coverage(index, table, control, self._hooks)
        self._every = EveryWrites(self._report, outbox.notify, self._end)
        self._whole: dict[type, Around] = {}
        self._since_cover = 0.0
        self._last_lines: dict[int, tuple[FrameType, int]] = {}  # what each thread is running
        dispatcher.handle(Watch, self.add, On.GAME)
        dispatcher.handle(Unwatch, lambda request: self.remove(request.number))
        hooks.poll.add(self._poll)
        hooks.stop_begins.add(self._note_unreported)
        hooks.stop_ends.add(self._on_stop_end)
        evaluations.begins_in_game.add(guarded(self._note_unreported))
        evaluations.ends_in_game.add(guarded(self._on_evaluation_end))
        index.loading.add(guarded(self._on_load))
        table.code_changed.add(self._on_new_code)
        control.line_reported.add(self._on_reported_line)
        hooks.exiting.add(self._tell_last_changes)
        hooks.host_left.add(self._end_all)
        hooks.detached.add(self._remove_all)
        self._hear_ticks = Patcher(until=hooks.detached).listen_later(ticks.ended, self._on_tick)

    def add(self, request: Watch) -> Watching:
        if len(self._numbers()) >= MOST_WATCHES:
            raise LocalError(f"a game takes at most {MOST_WATCHES} watches")
        if request.condition and (problem := expression_problem(request.condition)):
            raise LocalError(f"the condition is not a Python expression: {problem}")
        if request.home:
            return self._keep_every(EveryWatched.at_home(request))
        scope = self._evaluations.scope_of(request.stop, request.frame, Snippet(request.expression).names)
        frame, names = scope.frame, scope.names

        def read() -> Watched | EveryWatched:
            path = Path(request.expression, frame, names)
            return EveryWatched.if_meant(request, path) or Watched(request, path)

        watch = self._evaluations.run(read)
        return self.keep(watch) if isinstance(watch, Watched) else self._keep_every(watch)

    def _keep_every(self, watch: EveryWatched) -> Watching:
        self._hear_ticks()
        with self._lock:
            self._every.watches[watch.request.number] = watch
            self._arrange()
        cost = "it hears of assignments, and each attribute write to such an object now takes longer"
        texts = (it.text or "" for it in self._index.scripts() if it.provenance is Provenance.GAME)
        written = watch.request.expression.rpartition(".")[2]  # a private name has no class in front
        if not any(written in text for text in texts):
            cost += f"; no file that the game has loaded names {watch.name}"
        return Watching("", "", ticks.count, cost, watch.home)

    def _numbers(self) -> list[int]:
        return [*self._plans, *self._every.watches]

    def keep(self, watch: Watched) -> Watching:
        self._hear_ticks()
        plan = Plan(watch, self._is_games)
        with self._lock:
            self._plans[watch.request.number] = plan
            self._arrange(covers=True)
        self._say_if_partial(watch)
        return Watching(watch.text, plan.slow, ticks.count, self._cost_of(plan))

    def _is_games(self, function: FunctionType) -> bool:
        return self._index.is_game_code(function.__code__)

    def _cost_of(self, plan: Plan) -> str:
        if plan.need.has_lines and self._control.lines_slow_all_calls:
            return "with settrace the game runs slower while a call that has begun can write it"
        if plan.hooked and plan.need.gap and self._coverage.depends_on_calls:
            return "writes to objects of its class take longer while code with no check can write it"
        if plan.hooked:
            return "writes to objects of its class now take longer"
        return "only statements that can write it take longer"

    def _say_if_partial(self, watch: Watched) -> None:
        if not watch.is_known_partial and is_partial(watch.snapshot):
            watch.is_known_partial = True
            self._outbox.notify(
                f"{watch.request.expression} is compared three levels deep and up to {MOST_ITEMS:,} items; "
                "beyond that, only a change of length shows"
            )

    def remove(self, number: int) -> None:
        with self._lock:
            self._plans.pop(number, None)
            self._every.watches.pop(number, None)
            self._arrange(covers=True)

    def _remove_all(self) -> None:
        for number in self._numbers():
            self.remove(number)

    def _end_all(self) -> None:
        for number in self._numbers():
            self._end(number, "the host was away")

    def _drop_the_dead(self) -> None:
        for number, plan in list(self._plans.items()):
            if reason := plan.watch.path.why_gone():
                self._end(number, reason)

    def _poll(self, elapsed: float) -> None:
        if self._plans:
            self._since_cover += elapsed
            self._drop_the_dead()
        if self._numbers():
            self._keep_hooked()

    def _keep_hooked(self) -> None:
        with self._lock:
            if self._hooks.displaced() or self._every.hooks().keys() != self._whole.keys():
                self._arrange()

    def _end(self, number: int, reason: str) -> None:
        self.remove(number)
        self._outbox.send(WatchEnded(number, reason), even_if_away=True)

    # Keeping the plans in force.

    def _arrange(self, *, covers: bool = False, loading: CodeType | None = None) -> None:
        """The link's thread calls it too, so it runs none of the game's code."""
        plans = list(self._plans.values())
        before = [(need, need.takes_lines) for need in self._needs]
        self._needs = needs = [need for plan in plans if (need := plan.current_need())]
        if self._coverage.aim(needs) or covers or before != [(need, need.takes_lines) for need in needs]:
            self._since_cover = 0.0
            with InAgent():
                self._coverage.cover(needs, loading)
        self._whole = self._every.hooks()
        self._hooks.listen_to((target for plan in plans for target in plan.hooked), self._whole)
        self._fast = [plan for plan in plans if not plan.slow]
        was_slow, self._slow = bool(self._slow), [plan for plan in plans if plan.slow]
        if was_slow != bool(self._slow):
            self._last_lines = {}
            if self._slow:
                for ident, top in game_frames().items():
                    self._note_line(ident, top)
            self._control.observe(self, bool(self._slow))

    def _on_load(self, script: Script, root: CodeType) -> None:
        if self._needs and script.provenance is Provenance.GAME:
            with self._lock:
                self._arrange(covers=True, loading=root)

    def _on_new_code(self) -> None:
        if self._numbers():
            with self._lock, InAgent():
                for plan in self._plans.values():
                    plan.look_at_classes()
                    plan.follow(plan.watch.path.walk(), has_changed=False)
                self._arrange(covers=True)

    def _on_tick(self) -> None:
        if (self._plans or self._whole) and get_ident() not in in_agent:
            self._end_tick()

    @guarded
    def _end_tick(self) -> None:
        if self._whole:
            with InAgent():
                self._keep_hooked()
        self._look_for_unseen(None)
        is_due = self._coverage.depends_on_calls and self._since_cover > _SECONDS_BETWEEN_COVERS
        if (is_due or ticks.count == 1) and (frame := game_frames().get(get_ident())):
            with InAgent():
                self._look_back(frame)
                with self._lock:
                    self._arrange(covers=True)

    # What the user changes is no news.

    def _note_unreported(self) -> None:
        with self._lock, InAgent():
            self._unreported = [it for it in self._plans.values() if it.watch.differs(it.watch.path.walk())]

    def _on_evaluation_end(self) -> None:
        """Other threads have run meanwhile, and may be about to report their own writes."""
        if self._plans and not (self._hooks.writing.keys() - {get_ident()}):
            with self._lock:
                self._unreported += [
                    it
                    for it in self._plans.values()
                    if it.slow or self._is_amid_write(it) or self._coverage.writer_for(it.need)
                ]
                self._accept_changes()

    def _on_stop_end(self) -> None:
        if self._plans:
            self._accept_changes()
            if self._coverage.depends_on_calls:  # one may have jumped, or have other variables
                with self._lock:
                    self._arrange(covers=True)
                    self._since_cover = inf  # the calls that were stopped in will most likely end soon

    def _accept_changes(self) -> None:
        with self._lock, InAgent():
            unreported, self._unreported = self._unreported, []
            for plan in self._plans.values():
                watch, chain = plan.watch, plan.watch.path.walk()
                if plan not in unreported and (watch.differs(chain) or watch.has_moved(chain)):
                    watch.remember(chain)
                plan.follow(chain, has_changed=True)
            self._hooks.agent_has_written = False
            self._arrange()

    def _tell_last_changes(self) -> None:
        self._note_unreported()
        for watch in (plan.watch for plan in self._unreported):
            old_text, before = watch.text, watch.snapshot
            with InAgent():
                watch.remember(watch.path.walk())
            self._outbox.notify(watch.describe_change(old_text, before, ", some time before the game's end"))

    # Looking.

    def _look_for_unseen(self, frame: FrameType | None) -> None:
        """A library may write, a property may read other objects, and `__dict__` goes past the class."""
        with InAgent():
            if self._hooks.agent_has_written:
                self._accept_changes()
            for plan in self._fast:
                watch = plan.watch
                with self._lock:  # a writer on another thread cannot finish without it
                    chain, is_settled = plan.walk()
                    if not watch.differs(chain):
                        if not is_settled:
                            self._follow(plan, chain, has_changed=False)
                        continue
                    if self._hooks.writing.keys() - {get_ident()} or plan not in self._fast:
                        continue
                    if self._is_amid_write(plan):
                        continue
                    if not (writer := self._coverage.writer_for(plan.need)):
                        if not (frame := frame or game_frames().get(get_ident())):
                            continue
                        plan.miss()
                del chain
                if writer:
                    self._look(plan, *writer)
                elif frame:
                    self._outbox.notify(
                        f"{watch.request.expression} changed with no write that Hitstop could hear; "
                        "from now on it is looked at after every line, and the game runs slower"
                    )
                    self._look(plan, frame, self._index.line_of(frame), ", some time before this line")

    def _follow(self, plan: Plan, chain: list[Any], *, has_changed: bool) -> None:
        """Under the lock."""
        watch = plan.watch
        was_slow, has_moved = watch.slow, watch.has_moved(chain)
        if has_changed or has_moved:
            watch.remember(chain)
        if chain[0] is not None and (
            plan.follow(chain, has_changed=has_changed) or has_moved or was_slow != watch.slow
        ):
            self._arrange()

    def _on_write(self, writer: FrameType) -> None:
        with InAgent():
            for plan in self._slow:
                if plan.tries_class and plan.watch.differs(plan.watch.path.walk()):
                    plan.hear_from_class()
                    self._look(plan, writer, self._index.line_of(writer))
            for plan in self._fast:
                self._look(plan, writer, self._index.line_of(writer))

    def _is_amid_write(self, plan: Plan) -> bool:
        """Another thread's, or a `sort` that has called the game."""
        return any(map(plan.is_hit_by, self._hooks.unfinished()))

    def _is_for_another_to_report(self, plan: Plan) -> bool:
        own = self._hooks.writing.get(get_ident())
        return not plan.slow and self._is_amid_write(plan) and not (own and plan.is_hit_by(own))

    def _on_reported_line(self, frame: FrameType, line: int) -> None:
        """A statement with no check is about to run, or has run."""
        coverage = self._coverage
        if address_of(frame) in coverage.under_way:
            self._look_for_unseen(frame)
            coverage.under_way.pop(address_of(frame), None)
        if (writes := coverage.about_to_write(frame, line)) and not is_in_trigger(frame):
            self._look_for_unseen(frame)
            with self._lock:
                if not coverage.begin(self._needs, frame, line, writes):
                    self._arrange()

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
        for plan in self._slow:
            watch = plan.watch
            if watch.differs(watch.path.walk()) and not is_in_trigger(frame):
                lines = dict(self._last_lines)
                mine = lines.pop(get_ident(), (frame, self._index.line_of(frame)))
                # Another thread may have written it just before it lost the GIL. Its line would name it.
                named = (each for each in (mine, *lines.values()) if self._names(watch, *each))
                self._look(plan, *next(named, mine))

    def _names(self, watch: Watched, frame: FrameType, line: int) -> bool:
        text = self._index.info(frame.f_code).script.lines[line - 1 : line]
        return not watch.words.isdisjoint(re.findall(r"\w+", "".join(text)))

    def _look(self, plan: Plan, writer: FrameType, line: int, when: str = "") -> None:
        watch = plan.watch
        with self._lock:
            if self._plans.get(watch.request.number) is not plan:  # removed at another's stop for this write
                return
            (chain, is_settled), old, old_text = plan.walk(), watch.old, watch.text
            before, was_set = watch.snapshot, watch.is_set
            has_changed = watch.differs(chain)
            if has_changed and self._is_for_another_to_report(plan):
                return
            if not is_settled or (has_changed and plan.has_items):
                self._follow(plan, chain, has_changed=has_changed)
            elif has_changed:
                watch.remember_value(chain[-1])
        if not has_changed:
            return
        if not is_atom(chain[-1]):
            self._say_if_partial(watch)
        message = watch.describe_change(old_text, before, when)
        remark = watch.condition.judge(writer, watch.names_of(old, chain), has_both=was_set and watch.is_set)
        del chain
        if remark is not None:
            self._report(watch.request, writer, message + remark, {"old": old_text, "new": watch.text}, line)

    def _report(
        self, request: Watch, writer: FrameType, message: str, values: dict[str, str], line: int = 0
    ) -> None:
        line = line or self._index.line_of(writer)
        control, script = self._control, self._index.info(writer.f_code).script
        if request.logs:
            control.logged(
                f"{message} in {writer.f_code.co_qualname} at {script.name}:{line}", script.path, line
            )
        elif self._outbox.has_host:
            stack = [(writer, line), *control.stack_at(writer.f_back)]
            details = values | {"watch": str(request.number)}
            control.halt(Stop(StopReason.WATCH, get_ident(), stack, message, details=details))
