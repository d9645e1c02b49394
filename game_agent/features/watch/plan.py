"""How a live watch hears of writes just now: by checks, through a class, or by a look after every line."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from ...inspection.attributes import address_of
from ...world.ticks import ticks
from .holders import LAZY_WRITER, find_holders, reference_counts
from .needs import Need
from .statements import ANY_KEY, PASSED, How
from .watched import Watched
from .ways import Ways
from .write_hooks import Aim, Target

_TICKS_BETWEEN_SEARCHES = 60  # of the heap, for a holder that is known to let go


class Plan:
    def __init__(self, watch: Watched, is_games: Callable[[FunctionType], bool]) -> None:
        self.watch, self.need = watch, Need()
        self.trusts_checks = True  # until a change has gone past them
        self.tries_class = False  # after that, in case its class hears of the next one
        self.is_exposed = False  # the `__dict__` of an object on its path is out
        self.doubt = ""  # why code with no checks may find its own way to them
        self.is_tripped = False  # so it waits for a look at the game's next line
        self.borrower = ""  # what has an object on its path, and can write with no check
        self.is_known_lent = self._is_lent_briefly = False
        self._is_unleashed = False  # its borrower may not hold the objects yet
        self._counts: dict[int, int] = {}  # of the references to each object, at the last search for holders
        self._usual_count = 1  # that new objects on its path have had, with no borrower
        self._next_search = 0  # the tick, while there is a borrower
        self._collections: list[Target] = []  # and other harmless holders of those objects
        self._ways = Ways(watch.path, is_games)
        self.follow(watch.path.walk(), has_changed=True)

    def walk(self) -> tuple[list[Any], bool]:
        """As its path does. True if the same objects can change it as before, so `follow` has no news."""
        if self.trusts_checks and (chain := self._ways.retrace()):
            return chain, self._ways.hold_for(chain)
        return self.watch.path.walk(), False

    def brings_objects(self, value: object) -> bool:
        return self._ways.brings_objects(value)

    def follow(self, chain: list[Any], *, has_changed: bool) -> bool:
        """Whether other objects can now change it."""
        return self.trusts_checks and self._ways.follow(chain, has_changed=has_changed)

    def look_at_classes(self) -> None:
        """Before the next `follow`, since a reload may have changed them."""
        self._ways.forget()

    @property
    def uses_checks(self) -> bool:
        """They rely on the look at a tick's end, for what they miss."""
        ways = self._ways
        can_serve = ways.are_known and bool(self.watch.slow or not (ways.hooked or self.borrower))
        return can_serve and self.trusts_checks and ticks.count > 0

    def current_need(self, *, prefers_lines: bool) -> Need | None:
        need = self.need
        need.has_class = not self.watch.slow
        # Only a class can put a setter's own writes down to the line that called it.
        need.takes_lines = (prefers_lines and not self._ways.has_property) or not need.has_class
        collections = [(frozenset([PASSED]), each) for each in self._collections]
        need.targets = self._ways.checked + collections if self.uses_checks else []
        return need if self.trusts_checks and (need.targets or need.kinds) else None

    @property
    def slow(self) -> str:
        """Why it has to be looked at after every line, if it has."""
        return self._why_unheard or self.doubt or ("a library may have written it" if self.is_tripped else "")

    @property
    def is_heard(self) -> bool:
        """Checks or its class tell of the writes that they know, though there may be a `doubt`."""
        return not self._why_unheard

    @property
    def goes_by_length(self) -> bool:
        """After each line, since its class tells of each member that comes or goes."""
        return bool(self.announced) and self.is_heard

    def has_changed(self) -> bool:
        if self.is_exposed:
            return self.watch.differs(self.watch.path.walk())
        return self.watch.has_changed(by_length=self.goes_by_length)

    @property
    def _why_unheard(self) -> str:
        if self.is_exposed:
            return "the game holds the __dict__ of its object"
        if not self.uses_checks:
            return self.watch.slow
        return self.watch.slow and (self.need.gap or (self.borrower and f"{self.borrower} can write it"))

    @property
    def hooked(self) -> list[Target]:
        if self.watch.slow and (self.need.gap or not self.uses_checks):
            return self.watch.targets if self.tries_class else []
        are_enough = self.uses_checks and not (self.need.gap or self.doubt)
        return self._ways.hooked if are_enough else self.watch.targets

    @property
    def announced(self) -> list[Target]:
        return self._ways.announced if self.uses_checks else []

    def is_announced_by(self, address: int) -> bool:
        return any(each.address == address for each in self.announced)

    @property
    def has_getter(self) -> bool:
        return self._ways.has_property

    def is_hit_by(self, aim: Aim) -> bool:
        """Whether such a write is one of those that the watch listens for."""
        address, sign = aim
        if sign is None:
            return any(target.address == address for target in self.watch.targets)
        wanted = {sign, ANY_KEY} if sign[0] is How.KEY else {sign}
        return any(it.address == address and not wanted.isdisjoint(signs) for signs, it in self.need.targets)

    def miss(self) -> None:
        """It has changed, and nothing told of that."""
        self.tries_class = self.uses_checks and not (self.watch.slow or self.hooked)
        self.watch.is_elusive, self.trusts_checks = True, False

    def hear_from_class(self) -> None:
        self.watch.is_elusive = self.tries_class = False

    # Who else has its objects.

    @property
    def holders(self) -> list[Target]:
        """The objects whose attributes it goes by."""
        return self.watch.targets + self._ways.read_by_getters + self._ways.native_holders

    def has_holder(self, target: object) -> bool:
        return any(each.is_of(target) for each in self.holders)

    def attribute_holders(self) -> list[object]:
        chain = self.watch.path.walk()
        return list(filter(self.has_holder, chain + self._ways.objects_in(chain)))

    def can_lend(self, target: object) -> bool:
        return any(each.address == address_of(target) for _, each in self.need.targets)

    def lend(self, borrower: str, *, is_brief: bool = False) -> None:
        """Until the tick's end at least. Unless that `is_brief`, an attribute stays with its class."""
        self._is_lent_briefly = is_brief and (self._is_lent_briefly or not self.borrower)
        if not self.borrower:
            self.borrower, self._next_search = borrower, 0
            self.watch.forget_test()

    def unleash(self) -> None:
        """So no count of references tells when its borrower has gone."""
        self._is_unleashed = True

    def reference_counts(self) -> dict[int, int]:
        return reference_counts(self._ways.objects_in(self.watch.path.walk()))

    def has_more_holders_than(self, counts: dict[int, int]) -> bool:
        return any(count > counts.get(key, count) for key, count in self.reference_counts().items())

    def review_holders(self) -> bool:
        """Whether there is news. The heap is read only if a count of references gives cause."""
        if not (self.borrower or self._ways.has_new_objects) or not (
            self.uses_checks or self._is_lent_briefly
        ):
            return False
        if ticks.count < self._next_search:
            return False
        before, counts = self._counts, self.reference_counts()
        self._ways.has_new_objects = False
        if self.borrower:
            shared = {key for key, count in counts.items() if count != before.get(key, 1)}
        else:
            shared = {key for key, count in counts.items() if key not in before and count > self._usual_count}
        if not (shared or self._is_unleashed) and self._next_search:
            return False
        was_lent, self.borrower, self._counts = bool(self.borrower), "", counts
        self._is_lent_briefly = False
        if shared or not before or self._is_unleashed:
            chain = self.watch.path.walk()
            self.borrower, self._collections = find_holders(self._ways.objects_in(chain), chain)
            self._is_unleashed = self.borrower.startswith(LAZY_WRITER)
        if before and not (was_lent or self.borrower):  # or `self.last = self.pos` costs a search a tick
            self._usual_count = max([self._usual_count, *(counts[key] for key in shared)])
        self._next_search = ticks.count + _TICKS_BETWEEN_SEARCHES if self.borrower else 0
        return was_lent or bool(shared) or not before
