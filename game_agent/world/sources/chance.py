"""Chance. Only seeds are recorded: every generator then gives the same numbers by itself."""

import _random
import os
from typing import Any
from weakref import WeakValueDictionary

from ...runtime.faults import as_game
from ...runtime.hooks import Hook
from ..gate import gate
from ..looks import real_call
from ..source import Call, Nature, Source
from .kinds import after_library, declare_all, declare_facts, noted
from .machine import NAMES
from .numpy_chance import NumpyChance

_SEED_BYTES = 32
_MADE_UP_NODE = 1 << 40
_FRESH = "fresh chance"
_plain_urandom, _plain_seed, _id = os.urandom, _random.Random.seed, id
_by_chance: WeakValueDictionary[int, Any] = WeakValueDictionary()  # generators without a seed of the game's
_stirring: Hook[[int]] = Hook()


def declare() -> None:
    for name in ("urandom", "getrandom"):
        gate.declare(os, name, Source(f"os.{name}", Nature.STREAM, look=real_call))
    new_seed = gate.through(Source("random.seed", Nature.STREAM, look=real_call), _new_seed)

    def seed(plain: Call, generator: object, /, *given: Any) -> Any:
        """Without a seed, `random` would ask the system for one from C."""
        has_none = not given or (len(given) == 1 and given[0] is None)
        _by_chance.pop(_id(generator), None)
        if has_none and type(generator).__weakrefoffset__:
            _by_chance[_id(generator)] = generator
        return plain(generator, *([as_game(new_seed)] if has_none else given))

    def set_state(plain: Call, generator: object, /, *state: Any) -> None:
        plain(generator, *state)
        _by_chance.pop(_id(generator), None)

    gate.patcher.wrap(_random.Random, "seed", seed)
    if gate.is_replay or gate.retry:  # a replay may be of a retry
        gate.patcher.wrap(_random.Random, "setstate", set_state)
    gate.callbacks[_FRESH] = _stir
    after_library("uuid", _declare_uuid)
    after_library("numpy.random", _declare_numpy)


def seed_shared_generator() -> None:
    """Whether the game or the agent imports `random` first, its numbers come from this seed."""
    seed = gate.read(Source("random.seed", Nature.STREAM), _new_seed)

    def use(random: Any) -> None:
        if isinstance(getattr(random, "_inst", None), _random.Random):  # or it is a file of the game's
            random.seed(seed)
            _by_chance[_id(random._inst)] = random._inst

    gate.patcher.after_import("random", use)


def freshen() -> None:
    """At a retry's arrival, so that the game does not draw the recorded run's numbers again."""
    gate.call_back(_FRESH, seed := _new_seed(), _stir, seed)


def _stir(seed: int) -> None:
    for generator in list(_by_chance.values()):
        _plain_seed(generator, seed ^ _random.Random.getrandbits(generator, _SEED_BYTES * 8))
    _stirring(seed)


def _new_seed() -> int:
    return int.from_bytes(_plain_urandom(_SEED_BYTES))


def _declare_uuid(uuid: Any) -> None:
    def load_node(node: int, call: Call) -> int:
        if uuid._node is None and node & _MADE_UP_NODE:
            uuid._random_getnode()  # some Pythons draw it from the game's generator
        uuid._node = node
        return node

    declare_facts(uuid, "uuid", "getnode", load=load_node, spare=_spare_node, holds=NAMES)
    declare_all(uuid, "uuid", "_generate_time_safe _UuidCreate", Nature.STREAM, holds=NAMES)


def _spare_node(last: object, call: Call) -> int:
    return _MADE_UP_NODE  # the real call may start a program


def _declare_numpy(random: Any) -> None:
    """Its shared generator is seeded at the import, which an expression of the user's may be first to make.

    Every other one takes its seed from `os.urandom`.
    """

    def state() -> object:
        name, key, *rest = random.get_state()
        return name, key.tolist(), *rest

    recorded = noted("numpy.random", state, is_inherited=True)
    if gate.is_replay or gate.retry:
        if recorded:
            random.set_state(recorded)
        _stirring.add(NumpyChance(random).stir)
