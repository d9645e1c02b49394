"""What follows when a watched object goes where no check can tell of a write.

It may be handed to a library, one of its methods may be stored, or its `__dict__` may be taken.
"""

from threading import get_ident
from types import FrameType

from ...control.control import Control
from ...inspection.attributes import MISSING, address_of
from ...runtime.faults import guarded
from ...runtime.limits import explain
from ...runtime.threads import InAgent, game_frames, in_agent, stack_of
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from .arrangement import Arrangement
from .coverage import receiver_of
from .exposures import shares_its_dict
from .looks import Looks
from .plan import Plan
from .statements import RAW, How


class Escapes:
    def __init__(self, index: CodeIndex, control: Control, watches: Arrangement, looks: Looks) -> None:
        self._index, self._watches, self._looks = index, watches, looks
        self._lenders: set[tuple[int, object]] = set()  # frames, with their statements
        self._coverage, self._exposures, self._lock = watches.coverage, watches.exposures, watches.lock
        self._counts: dict[int, dict[Plan, dict[int, int]]] = {}  # by frame, as its statement began
        watches.hooks.lent.add(guarded(self._on_lent))
        watches.hooks.exposed.add(guarded(self._on_exposed))
        control.line_reported.add(self._on_reported_line)
        control.statement_begins.add(lambda frame, _: self._settle(frame, has_left=False))
        control.call_ends.add(lambda frame, _: self._settle(frame, has_left=True))

    # Libraries and stored methods.

    def _on_lent(self, frame: FrameType, target: object, holder: str) -> None:
        if get_ident() not in in_agent and not is_in_trigger(frame):
            plans = [plan for plan in self._watches.plans.values() if plan.can_lend(target)]
            self._lend(frame, plans, holder)

    def _lend(self, frame: FrameType, plans: list[Plan], holder: str) -> None:
        if not plans:
            return
        with InAgent():
            self._looks.look_for_unseen(frame)
            with self._lock:
                self._lenders.add(self._statement_of(frame))
                is_news = not all(plan.borrower for plan in plans)
                for plan in plans:
                    plan.lend(holder)
                    _say_lent(plan)
                if is_news:
                    self._watches.arrange()

    def _statement_of(self, frame: FrameType) -> tuple[int, object]:
        return address_of(frame), self._index.info(frame.f_code).statement_at(self._index.line_of(frame))

    def at_tick_end(self) -> None:
        """After a look."""
        with self._lock:
            if self._lenders:  # another thread may still be in its call
                others = (top for ident, top in game_frames().items() if ident != get_ident())
                self._lenders &= {self._statement_of(frame) for top in others for frame in stack_of(top)}
            plans = () if self._lenders else self._watches.plans.values()
            if changed := [plan for plan in plans if plan.review_holders()]:
                self._watches.arrange()
        for plan in changed:
            _say_lent(plan)
        if self._exposures.by_address:
            explain("the game holds a watched object's __dict__; while it does, it runs many times slower")

    # `__dict__`.

    def expose_shared(self) -> None:
        """Under the lock: those whose `__dict__` was taken before the watch was set."""
        objects = [it for plan in self._watches.plans.values() for it in plan.attribute_holders()]
        for target in filter(shares_its_dict, objects + self._watches.every.objects(with_dicts=True)):
            self._expose(target, None)

    def _on_exposed(self, frame: FrameType, target: object, name: str) -> None:
        if get_ident() not in in_agent:
            with InAgent():
                self._expose_if_watched(frame, [target], name)

    def _expose_if_watched(self, frame: FrameType, objects: list[object], name: str) -> None:
        plans, every = list(self._watches.plans.values()), self._watches.every
        is_in_setter = get_ident() in self._watches.hooks.writing
        watched = [
            it
            for it in objects
            if every.may_change(it, name) or (not is_in_setter and any(plan.has_holder(it) for plan in plans))
        ]
        if watched and not is_in_trigger(frame):
            self._looks.look_for_unseen(frame)
            with self._lock:
                for target in watched:
                    self._expose(target, frame)
                self._watches.arrange()

    def _expose(self, target: object, frame: FrameType | None) -> None:
        self._exposures.add(target, frame)
        self._watches.every.expose(target, frame)

    def _settle(self, frame: FrameType, *, has_left: bool) -> None:
        if self._exposures.by_address:
            with self._lock:
                if self._exposures.settle(frame, has_left=has_left):
                    self._watches.arrange()

    # Statements with no check.

    def _on_reported_line(self, frame: FrameType, line: int) -> None:
        """One is about to run, or has run."""
        coverage, key = self._coverage, address_of(frame)
        self._watches.lines_this_tick += 1
        if key in coverage.under_way:
            self._looks.look_for_unseen(frame)
            coverage.under_way.pop(key, None)
        if before := self._counts.pop(key, None):
            kept = [plan for plan, counts in before.items() if plan.has_more_holders_than(counts)]
            self._lend(frame, kept, "a library or a stored method")
        if not (writes := coverage.about_to_write(frame, line)) or is_in_trigger(frame):
            return
        for write in (each for each in writes if each.sign == RAW):
            target = receiver_of(write, frame)
            self._expose_if_watched(frame, self._all() if target is MISSING else [target], write.name)
        if writes := [each for each in writes if each.sign != RAW]:
            self._looks.look_for_unseen(frame)
            with self._lock:
                if not coverage.begin(self._watches.needs, frame, line, writes):
                    self._watches.arrange()
                elif any(each.sign[0] in (How.PASSED, How.TAKEN) for each in writes):
                    self._counts[key] = {it: it.reference_counts() for it in self._watches.fast}

    def _all(self) -> list[object]:
        plans = list(self._watches.plans.values())
        return [it for plan in plans for it in plan.attribute_holders()] + self._watches.every.objects()


def _say_lent(plan: Plan) -> None:
    if plan.borrower and not plan.is_known_lent:
        plan.is_known_lent = True
        cost = "is looked at after every line while that lasts, and the game runs slower"
        explain(
            f"{plan.watch.request.expression} can be written by {plan.borrower}, which takes no check; so it "
            + (cost if plan.watch.slow else "is heard of through its class, whose writes now take longer")
        )
