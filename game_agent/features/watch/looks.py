"""Comparing a watched value with the last one, and reporting a change."""

from threading import get_ident
from types import FrameType
from typing import Any, NamedTuple

from ....protocol.messages.control import StopReason
from ....protocol.messages.live import Watch
from ...control.control import Control
from ...control.stop import Stop
from ...runtime.faults import guarded
from ...runtime.limits import explain
from ...runtime.outbox import Outbox
from ...runtime.threads import InAgent, game_frames
from ...tracing.code_index import CodeIndex
from .arrangement import Arrangement
from .plan import Plan
from .snapshots import MOST_ITEMS, is_atom, is_partial
from .watched import EARLIER, Watched


class Reporter:
    def __init__(self, outbox: Outbox, index: CodeIndex, control: Control) -> None:
        self._outbox, self._index, self._control = outbox, index, control

    def report(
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


class _Change(NamedTuple):
    plan: Plan
    message: str
    values: dict[str, str]
    names: dict[str, object]  # for the condition
    has_both: bool


class Looks:
    def __init__(self, outbox: Outbox, index: CodeIndex, reporter: Reporter, watches: Arrangement) -> None:
        self._outbox, self._index, self._reporter, self._watches = outbox, index, reporter, watches
        self._hooks, self._coverage, self._lock = watches.hooks, watches.coverage, watches.lock
        self._unreported: list[Plan] = []  # those that had changed before the user could change them
        self._owed: dict[int, list[_Change]] = {}  # by the thread that has yet to report them
        watches.turn.skipped.add(guarded(self._look_for_another))
        watches.before_write.add(guarded(self.look_for_unseen))
        watches.after_write.add(guarded(self._on_write))

    def look_for_unseen(self, frame: FrameType | None) -> None:
        """For a change that nothing has told of, as when a property reads other objects."""
        with InAgent():
            if self._hooks.agent_has_written:
                self.accept_changes()
            for plan in self._watches.fast:
                watch = plan.watch
                with self._lock:  # a writer on another thread cannot finish without it
                    chain, is_settled = plan.walk()
                    if not watch.differs(chain):
                        if not is_settled:
                            self._follow(plan, chain, has_changed=False)
                        continue
                    if self._hooks.writing.keys() - {get_ident()} or plan not in self._watches.fast:
                        continue
                    if self._is_amid_write(plan):
                        continue
                    if not (writer := self._coverage.writer_for(plan.need)):
                        if not (frame := frame or game_frames().get(get_ident())):
                            continue
                        plan.miss()
                del chain
                if writer:
                    self.look([plan], *writer)
                elif frame:
                    self._outbox.notify(
                        f"{watch.request.expression} changed with no write that Hitstop could hear; "
                        "from now on it is looked at after every line, and the game runs slower"
                    )
                    self.look([plan], frame, self._index.line_of(frame), EARLIER)

    def _look_for_another(self) -> None:
        """Its setter may have written already, and this thread is about to write over that."""
        explain(
            "two threads are in the midst of watched writes at once, one of them in a setter or the like; "
            "their changes may show as one, or out of order"
        )
        with self._lock, InAgent():
            if (aim := self._hooks.writing.get(get_ident())) and (other := self._watches.turn.thread):
                for plan in self._watches.fast:
                    if plan.is_hit_by(aim) and self._is_amid_write(plan):
                        if change := self._compare(plan, ""):
                            self._owed.setdefault(other, []).append(change)

    def _on_write(self, writer: FrameType) -> None:
        with InAgent():
            heard = [it for it in self._watches.slow if it.tries_class and it.watch.differs(it.walk()[0])]
            for plan in heard:
                plan.hear_from_class()
            if aim := self._hooks.writing.get(get_ident()):
                heard += [it for it in self._watches.slow if it.is_heard and it.is_hit_by(aim)]
            self.look(heard + self._watches.fast, writer, self._index.line_of(writer))

    def look(self, plans: list[Plan], writer: FrameType, line: int, when: str = "") -> None:
        with self._lock:
            changes = self._owed.pop(get_ident(), [])
            changes += [change for plan in plans if (change := self._compare(plan, when))]
        self._hooks.end_turn()
        remarks = [it.plan.watch.condition.judge(writer, it.names, has_both=it.has_both) for it in changes]
        for change in changes:
            change.names.clear()  # a stop keeps nothing alive
        for (plan, message, values, _, _), remark in zip(changes, remarks, strict=True):
            if remark is not None and self._is_set(plan):
                self._reporter.report(plan.watch.request, writer, message + remark, values, line)

    def _is_set(self, plan: Plan) -> bool:
        """It may have been removed at another's stop for this write."""
        return self._watches.plans.get(plan.watch.request.number) is plan

    def _compare(self, plan: Plan, when: str) -> _Change | None:
        if not self._is_set(plan):
            return None
        watch = plan.watch
        (chain, is_settled), old, old_text = plan.walk(), watch.old, watch.text
        before, was_set = watch.snapshot, watch.is_set
        has_changed = watch.differs(chain)
        if has_changed and self._is_for_another_to_report(plan):
            return None
        if not is_settled or (has_changed and plan.brings_objects(chain[-1])):
            self._follow(plan, chain, has_changed=has_changed)
        elif has_changed:
            watch.remember_value(chain[-1])
        if not has_changed:
            return None
        if not is_atom(chain[-1]):
            self.say_if_partial(watch)
        message, values = watch.describe_change(old_text, before, when), {"old": old_text, "new": watch.text}
        return _Change(plan, message, values, watch.names_of(old, chain), was_set and watch.is_set)

    def _follow(self, plan: Plan, chain: list[Any], *, has_changed: bool) -> None:
        """Under the lock."""
        watch = plan.watch
        was_slow, has_moved = watch.slow, watch.has_moved(chain)
        if has_changed or has_moved:
            watch.remember(chain)
        elif plan.has_getter:
            watch.slow = watch.why_slow(chain)
        if chain[0] is not None and (
            plan.follow(chain, has_changed=has_changed) or has_moved or was_slow != watch.slow
        ):
            self._watches.arrange()

    def say_if_partial(self, watch: Watched) -> None:
        if not watch.is_known_partial and is_partial(watch.snapshot):
            watch.is_known_partial = True
            self._outbox.notify(
                f"{watch.request.expression} is compared three levels deep and up to {MOST_ITEMS:,} items; "
                "beyond that, only a change of length shows"
            )

    def _is_amid_write(self, plan: Plan) -> bool:
        """Another thread's, or a `sort` that has called the game."""
        return any(map(plan.is_hit_by, self._hooks.unfinished()))

    def _is_for_another_to_report(self, plan: Plan) -> bool:
        own = self._hooks.writing.get(get_ident())
        return self._is_amid_write(plan) and plan.is_heard and not (own and plan.is_hit_by(own))

    # What the user changes is no news.

    def note_unreported(self) -> None:
        with self._lock, InAgent():
            plans = self._watches.plans.values()
            self._unreported = [it for it in plans if it.watch.differs(it.watch.path.walk())]
            self._watches.every.note_unreported()

    def on_evaluation_end(self) -> None:
        """Other threads have run meanwhile, and may be about to report their own writes."""
        if self._watches.numbers() and not (self._hooks.writing.keys() - {get_ident()}):
            with self._lock:
                self._unreported += [
                    it
                    for it in self._watches.plans.values()
                    if it.slow or self._is_amid_write(it) or self._coverage.writer_for(it.need)
                ]
                self.accept_changes()

    def accept_changes(self) -> None:
        with self._lock, InAgent():
            unreported, self._unreported = self._unreported, []
            for plan in self._watches.plans.values():
                watch, chain = plan.watch, plan.watch.path.walk()
                if plan not in unreported and (watch.differs(chain) or watch.has_moved(chain)):
                    watch.remember(chain)
                plan.follow(chain, has_changed=True)
            self._watches.every.accept_changes(self._watches.exposures.objects())
            self._hooks.agent_has_written = False
            self._watches.arrange()

    def tell_last_changes(self) -> None:
        self._watches.every.tell_last_changes()
        self.note_unreported()
        for watch in (plan.watch for plan in self._unreported):
            old_text, before = watch.text, watch.snapshot
            with InAgent():
                watch.remember(watch.path.walk())
            self._outbox.notify(watch.describe_change(old_text, before, ", some time before the game's end"))
