"""Which of numpy's generators have no seed of the game's, so that a retry can give them new ones."""

import sys
from functools import partial
from typing import Any

from ..gate import gate
from ..source import Call

_FIRST_PRUNING = 256


class NumpyChance:
    def __init__(self, random: Any) -> None:
        self._drawn: set[int] = set()  # as the entropy of a `SeedSequence`
        self._by_chance: dict[int, Any] = {}  # bit generators, which no weak reference can hold
        self._next_pruning = _FIRST_PRUNING
        self._kinds = random.BitGenerator.__subclasses__()
        self._mark(random.mtrand._rand._bit_generator, is_by_chance=True)
        gate.patcher.wrap(random.bit_generator, "randbits", self._draw)
        gate.patcher.wrap(random.BitGenerator, "__init__", self._make)
        gate.patcher.wrap(random.MT19937, "_legacy_seeding", self._seed)
        for kind in self._kinds:
            plain = vars(kind)["state"]
            gate.patcher.replace(kind, "state", property(plain.__get__, partial(self._set_state, plain)))

    def stir(self, seed: int) -> None:
        for generator in list(self._by_chance.values()):
            if type(generator) in self._kinds:
                generator.state = type(generator)([seed, int(generator.random_raw())]).state
                self._mark(generator, is_by_chance=True)

    def _draw(self, plain: Call, /, *args: Any) -> Any:
        self._drawn.add(entropy := plain(*args))
        return entropy

    def _make(self, plain: Call, generator: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(generator, *args, **kwargs)
        entropy = getattr(generator._seed_seq, "entropy", None)
        self._mark(generator, is_by_chance=type(entropy) is int and entropy in self._drawn)

    def _seed(self, plain: Call, generator: Any, /, seed: object) -> None:
        plain(generator, seed)
        self._mark(generator, is_by_chance=seed is None)

    def _set_state(self, plain: Any, generator: Any, state: object) -> None:
        plain.__set__(generator, state)
        self._mark(generator, is_by_chance=False)

    def _mark(self, generator: Any, *, is_by_chance: bool) -> None:
        self._by_chance.pop(object.__hash__(generator), None)
        if len(self._by_chance) >= self._next_pruning:  # some games make one on every frame
            keys = list(self._by_chance)
            for key in [it for it in keys if sys.getrefcount(self._by_chance.get(it)) <= 2]:
                self._by_chance.pop(key, None)
            self._next_pruning = max(2 * len(self._by_chance), _FIRST_PRUNING)
        if is_by_chance:
            self._by_chance[object.__hash__(generator)] = generator
