"""The errand that counts objects at several ticks' ends, to tell what keeps growing."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from itertools import compress, pairwise
from typing import Any

from ....protocol.messages.base import Reply
from ....protocol.messages.costs import MOST_GROWERS, CountObjects, Grower, Growth
from ....protocol.messages.past import END_OF_TICK, Spot
from ...control.errands import Errands
from ...inspection.attributes import type_name
from ...runtime.classes import address_of
from ...runtime.faults import guarded
from ...runtime.game_modules import GameModules
from ...runtime.threads import InAgent
from ...world.gate import gate
from ...world.ticks import ticks
from .references import References, is_root

_COLLECTIONS: tuple[Any, ...] = (list, dict, set, deque)
_LEAST_LENGTH = 2


class CountingObjects:
    """Between two counts it keeps only numbers, so that no object lives longer than it did."""

    def __init__(self, request: CountObjects, errands: Errands, game_modules: GameModules) -> None:
        self._request, self._errands, self._game_modules = request, errands, game_modules
        self._types: list[Counter[str]] = []
        self._lengths: list[dict[int, int]] = []  # by a collection's address

    def begin(self) -> Reply:
        until = Spot(self._request.ticks[-1] - 1, event=END_OF_TICK)
        later = self._errands.begin(self._request, until, lambda _: self._conclude())
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        self._on_tick()
        return later

    def _on_tick(self) -> None:
        if ticks.count in self._request.ticks:
            with InAgent():
                self._count(References(self._game_modules))

    def _count(self, references: References) -> dict[int, object]:
        """Returns the collections."""
        types: Counter[str] = Counter()
        collections: dict[int, Any] = {}
        lengths: dict[int, int] = {}
        for batch in references.walk():
            for key, count in Counter(batch.kinds).items():
                if not is_root(kind := batch.types[key]):
                    types[type_name(kind)] += count
                if base := next((base for base in _COLLECTIONS if issubclass(kind, base)), None):
                    some = list(compress(batch.objects, map(key.__eq__, batch.kinds)))
                    some = list(compress(some, map(_LEAST_LENGTH.__le__, map(base.__len__, some))))
                    collections.update(zip(addresses := list(map(address_of, some)), some, strict=True))
                    lengths.update(zip(addresses, map(base.__len__, some), strict=True))
        self._types.append(types)
        self._lengths.append(lengths)
        return collections

    def _conclude(self) -> Growth:
        references = References(self._game_modules)
        collections = self._count(references)
        return Growth(
            [Grower(*each) for each in _growing(self._types)],
            [Grower(references.way_to(collections[key]), *ends) for key, *ends in _growing(self._lengths)],
            self._types[-1].total(),
            references.is_cut_short,
        )


def _growing(tables: Sequence[Mapping[Any, int]]) -> list[tuple[Any, int, int]]:
    """Those that had more at each count than at the one before, with their first and last number."""
    keys = list(tables[-1])
    for before, after in pairwise(tables):
        keys = [key for key in keys if before.get(key, 0) < after.get(key, 0)]
    ends = [(key, tables[0].get(key, 0), tables[-1][key]) for key in keys]
    return sorted(ends, key=lambda each: each[1] - each[2])[:MOST_GROWERS]
