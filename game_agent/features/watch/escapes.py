"""What follows when a watched object goes where no check can tell of a write.

It may be handed to a library, one of its methods may be stored, or its `__dict__` may be taken.
"""

import sys
from threading import get_ident
from types import FrameType

from ...control.control import Control
from ...inspection.attributes import MISSING, address_of
from ...runtime.faults import guarded
from ...runtime.glimpses import address_of_frame, other_tops
from ...runtime.limits import explain
from ...runtime.threads import AnyFrame, InAgent, game_frames, in_agent, stack_of
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from .arrangement import Arrangement
from .coverage import receiver_of
from .every_touches import EveryTouches
from .exposures import shares_its_dict
from .looks import Looks
from .plan import Plan
from .statements import GLOBALS, HANDED, RAW, How


class Escapes:
    def __init__(self, index: CodeIndex, control: Control, watches: Arrangement, looks: Looks) -> None:
        self._index, self._watches, self._looks = index, watches, looks
        self._lenders: set[tuple[int, object]] = set()  # frames, with their statements
        self._coverage, self._exposures, self._lock = watches.coverage, watches.exposures, watches.lock
        self._counts: dict[int, dict[Plan, dict[int, int]]] = {}  # by frame, as its statement began
        watches.hooks.lent.add(guarded(self._on_lent))
        watches.hooks.exposed.add(guarded(self._on_exposed))
        watches.hooks.unleashed.add(guarded(self._on_unleashed))
        self._touches = EveryTouches(index, watches)
        watches.announcers.announced.add(guarded(self._on_announced))
        watches.every.eludes.add(self._on_eluding)
        watches.every.has_grown.add(self._arrange)
        control.line_reported.add(self._on_reported_line)
        control.statement_begins.add(lambda frame, _: self._settle(frame, has_left=False))
        control.call_ends.add(lambda frame, _: self._settle(frame, has_left=True))

    # Libraries and stored methods.

    def _on_lent(self, frame: FrameType, target: object, holder: str) -> None:
        if get_ident() not in in_agent and not is_in_trigger(frame):
            plans = [plan for plan in self._watches.plans.values() if plan.can_lend(target)]
            self._lend(frame, plans, holder)
            self._lend_belonging(frame, address_of(target), holder)

    def _on_unleashed(self, frame: FrameType, holder: str) -> None:
        if get_ident() not in in_agent and not is_in_trigger(frame):
            self._lend_to_all(frame, holder)

    def _lend_to_all(self, frame: FrameType, holder: str) -> None:
        plans = [plan for plan in list(self._watches.plans.values()) if plan.uses_checks]
        for plan in plans:
            plan.unleash()
        self._lend(frame, plans, holder)
        if self._watches.every.watches:
            explain(f"`watch all` cannot follow {holder}, and misses a change in place that it soon undoes")

    def lend_to_new_module(self, name: str) -> None:
        """Of Python's own, and until the tick's end, when it is known by which names it is called."""
        if get_ident() not in in_agent and (frame := self._game_frame()):
            plans = [plan for plan in list(self._watches.plans.values()) if plan.uses_checks]
            self._lend(frame, plans, f"`{name}`", is_brief=True)

    def _game_frame(self) -> FrameType | None:
        frame = sys._getframe().f_back
        while frame and not self._index.is_game_code(frame.f_code):
            frame = frame.f_back
        return frame

    def _lend(self, frame: FrameType, plans: list[Plan], holder: str, *, is_brief: bool = False) -> None:
        if not plans:
            return
        with InAgent():
            self._looks.look_for_unseen(frame)
            with self._lock:
                self._lenders.add(self._statement_of(frame))
                is_news = not all(plan.borrower for plan in plans)
                for plan in plans:
                    plan.lend(holder, is_brief=is_brief)
                    if not is_brief:
                        _say_lent(plan)
                if is_news:
                    self._watches.arrange()

    def _statement_of(self, frame: AnyFrame) -> tuple[int, int]:
        line = self._index.info(frame.f_code).statement_at(self._index.line_of(frame))
        return address_of_frame(frame), line

    def at_tick_end(self) -> None:
        """After a look."""
        with self._lock:
            if self._lenders:  # another thread may still be in its call
                self._lenders &= {self._statement_of(it) for top in other_tops() for it in stack_of(top)}
            plans = () if self._lenders else self._watches.plans.values()
            changed = [it for it in plans if it.review_holders()]
            if self._end_statements() or changed:
                self._watches.arrange()
        for plan in changed:
            _say_lent(plan)
        if any(map(shares_its_dict, self._exposures.objects())):
            explain("the game holds a watched object's __dict__; while it does, it runs many times slower")

    def _end_statements(self) -> bool:
        """One that runs an engine's loop never ends by itself. Whether any object is covered again."""
        every, has_news = self._watches.every, False
        if self._exposures.by_address or every.touched:
            others = {it.address for top in other_tops() for it in stack_of(top)}
            every.touched = {key: own for key, own in every.touched.copy().items() if key in others}
            for frame in stack_of(game_frames().get(get_ident())):
                has_news |= self._exposures.settle(frame, every.is_elusive, has_left=True)
        return has_news

    def _arrange(self) -> None:
        with self._lock:
            self._watches.arrange()

    # Groups and defaultdicts.

    def _on_announced(self, address: int) -> None:
        if get_ident() in in_agent:
            return
        with InAgent():
            frame = self._game_frame()
            plans = [it for it in list(self._watches.plans.values()) if it.is_announced_by(address)]
            if frame and plans and not is_in_trigger(frame):
                self._looks.look_for_unseen(frame)
                with self._lock:
                    self._exposures.add_address(address, frame)
                    if not all(plan.is_exposed for plan in plans):
                        self._watches.arrange()

    # What the objects of a whole class hold.

    def _lend_belonging(self, frame: FrameType, address: int, holder: str) -> None:
        every = self._watches.every
        if not every.belongings.is_value(address):
            self._touches.touch(frame, address)
            return
        explain(f"`watch all` follows {holder} for one statement, and later misses what it soon undoes")
        with InAgent():
            self._expose_all(frame, every.objects_of(every.belongings.owners_of(address)))

    def _on_eluding(self, target: object) -> None:
        with self._lock:
            self._exposures.add(target, None)
            self._watches.arrange()

    # `__dict__`.

    def expose_shared(self, objects: list[object]) -> None:
        """Under the lock: those whose `__dict__` was taken before the watch was set."""
        for target in filter(shares_its_dict, objects):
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
            self._expose_all(frame, watched)

    def _expose_all(self, frame: FrameType, objects: list[object]) -> None:
        self._looks.look_for_unseen(frame)
        for target in objects:
            self._watches.every.look_before_exposing(target, frame)
        with self._lock:
            for target in objects:
                self._expose(target, frame)
            self._watches.arrange()

    def _expose(self, target: object, frame: FrameType | None) -> None:
        self._exposures.add(target, frame)
        self._watches.every.expose(target, frame)

    def _settle(self, frame: FrameType, *, has_left: bool) -> None:
        if self._exposures.by_address:
            with self._lock:
                if self._exposures.settle(frame, self._watches.every.is_elusive, has_left=has_left):
                    self._watches.arrange()

    # Statements with no check.

    def _on_reported_line(self, frame: FrameType, line: int) -> None:
        """One is about to run, or has run."""
        coverage, key = self._coverage, address_of(frame)
        self._watches.lines_this_tick += 1
        if key in coverage.under_way:
            self._looks.look_for_unseen(frame)
            if ended := coverage.under_way.pop(key, None):
                self._watches.every.look_at_touched(frame, ended[1], ended[1])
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
            for write in writes:
                if write.sign == HANDED:
                    self._lend_to_all(frame, f"a function that `{write.taker}` calls")
                elif write.sign == GLOBALS:
                    self._lend(
                        frame,
                        [it for it in self._watches.fast if it.can_lend(frame.f_globals)],
                        "`globals()`",
                    )
            self._touches.touch_by_line(frame, line, writes)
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
