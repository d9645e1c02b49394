"""Watchpoints: stop, or log, where a value changes.

Each watch has a `Plan` for hearing of writes. A look at each tick's end finds what has gone past it.
"""

import sys
from math import inf
from threading import get_ident
from types import CodeType, FunctionType

from ....breakpoints.syntax import expression_problem
from ....protocol.errors import LocalError
from ....protocol.messages.live import Unwatch, Watch, WatchEnded, Watching
from ...breakpoints.table import BreakpointTable
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...inspection.evaluate import Snippet
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.limits import explain
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.project import Provenance
from ...runtime.threads import InAgent, game_frames, in_agent
from ...tracing.code_index import CodeIndex
from ...tracing.pieces import may_be_in_pieces
from ...tracing.script import Script, walk_codes
from ...world.ticks import ticks
from .arrangement import Arrangement
from .escapes import Escapes
from .every import EveryWatched
from .every_writes import EveryWrites
from .libraries import is_roaming_namespace
from .line_looks import LineLooks
from .looks import Looks, Reporter
from .needs import Need
from .paths import Path
from .plan import Plan
from .tripwires import Tripwires
from .turn import Turn
from .watched import Watched

MOST_WATCHES = 64
_RUN_AT_ONCE = {"<module>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>"}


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
        reporter, turn = Reporter(outbox, index, control), Turn()
        self._every = EveryWrites(reporter.report, outbox.notify, self._end, turn)
        self._set = watches = Arrangement(index, table, control, self._every, turn)
        self._plans, self._lock = watches.plans, watches.lock
        self._looks = looks = Looks(outbox, index, reporter, watches)
        self._lines = LineLooks(index, control, watches, looks)
        self._tripwires = Tripwires(hooks, index, table, watches, looks)
        self._limit_told = ""
        self._escapes = Escapes(index, control, watches, looks)
        dispatcher.handle(Watch, self.add, On.GAME)
        dispatcher.handle(Unwatch, lambda request: self.remove(request.number))
        hooks.poll.add(self._poll)
        hooks.stop_begins.add(looks.note_unreported)
        hooks.stop_ends.add(self._on_stop_end)
        evaluations.begins_in_game.add(guarded(looks.note_unreported))
        evaluations.ends_in_game.add(guarded(looks.on_evaluation_end))
        index.loading.add(guarded(self._on_load))
        table.code_changed.add(self._on_new_code)
        hooks.exiting.add(looks.tell_last_changes)
        hooks.host_left.add(self._end_all)
        hooks.detached.add(self._remove_all)
        self._hear_ticks = Patcher(until=hooks.detached).listen_later(ticks.ended, self._on_tick)

    def add(self, request: Watch) -> Watching:
        if len(self._set.numbers()) >= MOST_WATCHES:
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
        with self._lock, InAgent():
            self._every.add(watch)
            self._escapes.expose_shared(self._every.objects(with_dicts=True))
            self._set.arrange()
            self._set.new_classes -= set(watch.classes_to_hook())
        cost = "each attribute write to such an object now takes longer"
        if lines := self._cost_of_lines(self._set.needs):
            cost += f"; {lines}"
        texts = (it.text or "" for it in self._index.scripts() if it.provenance is Provenance.GAME)
        written = watch.request.expression.rpartition(".")[2]  # a private name has no class in front
        if not any(written in text for text in texts):
            cost += f"; no file that the game has loaded names {watch.name}"
        if limit := self._limit_of_libraries():
            cost, self._limit_told = f"{cost}; {limit}", limit
        return Watching("", "", ticks.count, cost, watch.home)

    def keep(self, watch: Watched) -> Watching:
        self._hear_ticks()
        plan = Plan(watch, self._is_games)
        with self._lock, InAgent():
            self._plans[watch.request.number] = plan
            plan.review_holders()
            self._escapes.expose_shared(plan.attribute_holders())
            self._set.arrange(covers=True)
        self._looks.say_if_partial(watch)
        return Watching(watch.text, plan.slow, ticks.count, self._cost_of(plan))

    def _is_games(self, function: FunctionType) -> bool:
        return self._index.is_game_code(function.__code__)

    def _cost_of(self, plan: Plan) -> str:
        if plan.slow:
            return ""
        if lines := self._cost_of_lines([plan.need, self._set.exposures.need, self._set.foreign]):
            return lines
        if plan.hooked and plan.need.gap and self._set.coverage.depends_on_calls:
            return "writes to objects of its class take longer while code with no check can write it"
        if plan.hooked:
            return "writes to objects of its class now take longer"
        if self._set.library_code.is_wired:
            return "only statements that can write it, and the code of libraries, take longer"
        return "only statements that can write it take longer"

    def _limit_of_libraries(self) -> str:
        """Of `watch all`, which cannot look at every object after every line."""
        names = ", ".join(self._set.coverage.callees.libraries)
        return names and (
            f"the code of {names} takes no checks, so `watch all` hears its assignments, but can miss what "
            "it changes in place or through a `__dict__` and soon undoes"
        )

    def _cost_of_lines(self, needs: list[Need]) -> str:
        place = next((need.traced_at for need in needs if need.traced_at), "")
        if not (place and self._control.lines_slow_all_calls):
            return ""
        return f"with settrace the game runs slower while a call that has begun can write it, as at {place}"

    def remove(self, number: int) -> None:
        with self._lock:
            self._plans.pop(number, None)
            self._every.remove(number)
            self._set.arrange(covers=True)

    def _remove_all(self) -> None:
        for number in self._set.numbers():
            self.remove(number)

    def _end_all(self) -> None:
        for number in self._set.numbers():
            self._end(number, "the host was away")

    def _drop_the_dead(self) -> None:
        for number, plan in list(self._plans.items()):
            if reason := plan.watch.path.why_gone():
                self._end(number, reason)

    def _poll(self, elapsed: float) -> None:
        if self._plans:
            self._set.since_cover += elapsed
        # The link's thread does not wait: a large file takes long to get its checks.
        if self._set.numbers() and self._lock.acquire(blocking=False):
            try:
                self._drop_the_dead()
                self._set.keep_hooked()
            finally:
                self._lock.release()

    def _end(self, number: int, reason: str) -> None:
        self.remove(number)
        self._outbox.send(WatchEnded(number, reason), even_if_away=True)

    def _on_load(self, script: Script, root: CodeType) -> None:
        if self._set.needs and script.provenance is Provenance.GAME:
            with self._lock:
                if self._set.coverage.is_news(script, self._set.needs):
                    self._set.arrange(covers=True, loading=root)
                    self._lines.make_tests()
        elif self._set.needs:
            self._on_library_load(root)

    def _on_library_load(self, root: CodeType) -> None:
        callees = self._set.coverage.callees
        if callees.awaits(name := list(sys.modules)[-1]):
            self._set.since_cover = inf
            if not callees.meet(name):
                self._escapes.lend_to_new_module(name)
        if callees.libraries and _may_bring_functions(root):
            self._tripwires.meet_new_code()

    def _on_new_code(self) -> None:
        if self._set.numbers():
            with self._lock, InAgent():
                for plan in self._plans.values():
                    plan.look_at_classes()
                    plan.follow(plan.watch.path.walk(), has_changed=False)
                self._set.arrange(covers=True)

    def _on_stop_end(self) -> None:
        if self._set.numbers():
            self._looks.accept_changes()
            self._set.cover_after_stop()

    def _on_tick(self) -> None:
        if (self._plans or self._every.watches) and get_ident() not in in_agent:
            self._end_tick()

    @guarded
    def _end_tick(self) -> None:
        with InAgent():
            if self._every.watches:
                self._set.keep_hooked()
                self._set.meet_new_classes()
            self._looks.look_for_unseen(None)
            if self._set.wants_lines and (frame := game_frames().get(get_ident())):
                self._lines.at_tick_end(frame)
            self._tripwires.at_tick_end()
            self._escapes.at_tick_end()
            if self._every.watches:
                self._every.at_tick_end(game_frames().get(get_ident()))
            self._set.weigh_lines()
            if self._set.is_cover_due or ticks.count == 1:
                with self._lock:
                    self._set.arrange(covers=True)
            if self._every.watches and (limit := self._limit_of_libraries()) != self._limit_told:
                self._limit_told = limit
                explain(limit)


def _may_bring_functions(root: CodeType) -> bool:
    """A library's. It may run a mere expression on every tick, and Python runs a text for each dataclass."""
    if not (root.co_filename.startswith("<") or may_be_in_pieces(root.co_filename)):
        return True
    names = {code.co_name for code in walk_codes([root])}
    runner = game_frames().get(get_ident())
    return bool(names - _RUN_AT_ONCE and runner and is_roaming_namespace(runner.f_globals))
