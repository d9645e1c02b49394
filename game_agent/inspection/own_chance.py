"""Looking must not move the game's generators, so an onlooker has chance of its own.

A draw in the user's text goes to a twin of the generator. A draw inside a function cannot be led away, so
the state of `random`'s shared generator is put back afterwards.
"""

import ast
import os
import sys
import threading
from _thread import _count
from functools import lru_cache
from itertools import count
from threading import get_ident
from types import BuiltinFunctionType, MethodType
from typing import Any

from ..runtime.cpython.twister import state_in_place
from ..runtime.limits import explain
from ..runtime.threads import agent_threads, game_frames

TWINS = "__hitstop_twins__"
_DRAWS = frozenset(
    (
        *("random", "randint", "randrange", "randbytes", "getrandbits", "uniform", "triangular", "gauss"),
        *("choice", "choices", "sample", "shuffle", "normalvariate", "expovariate"),
        *("rand", "randn", "random_sample", "integers", "normal", "standard_normal", "permutation"),
        *("binomial", "poisson", "exponential"),
    )
)
_SEEDINGS = frozenset(("seed", "setstate", "set_state", "Random", "RandomState", "Generator", "default_rng"))
_NOT_TAKEN_BACK = (
    "`random` was drawn from while an expression or a `repr` ran. Another thread may have done that, so it "
    "is not taken back. If your expression calls a function that draws, the game's numbers have changed"
)
_seeds = count(int.from_bytes(os.urandom(7)))
_listed_threads = vars(threading)["_active"]
_open: "KeptChance | None" = None  # the outermost, which covers those inside it


def new_seed() -> int:
    return next(_seeds)


def draws_in(tree: ast.AST) -> list[ast.Call]:
    """By their names. A text that seeds, as `Random(5).random()` does, wants that seed's numbers."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = [getattr(call.func, "attr", getattr(call.func, "id", "")) for call in calls]
    draws = [call for call, name in zip(calls, names, strict=True) if name in _DRAWS]
    return draws if _SEEDINGS.isdisjoint(names) else []


def lead_draws_away(tree: ast.AST, twins: ast.expr | None = None) -> None:
    """`twins`, or else the name `TWINS`, is to give a `Twins`."""
    twins = twins or ast.Name(TWINS, ast.Load())
    for call in draws_in(tree):
        call.func = ast.Call(ast.Attribute(twins, "instead_of", ast.Load()), [call.func], [])
    ast.fix_missing_locations(tree)


class Twins:
    """A generator of each kind, for one text. The same seed gives the same numbers."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._by_kind: dict[type, object] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return object, ()  # a frame's code can be copied with its constants

    def instead_of(self, draw: Any) -> Any:
        if type(draw) is not BuiltinFunctionType and type(draw) is not MethodType:
            return draw
        if type(kind := type(draw.__self__)) is not type:
            return draw
        if kind not in self._by_kind:
            self._by_kind[kind] = self._make(kind)
        twin = self._by_kind[kind]
        return draw if twin is None else getattr(twin, draw.__name__)

    def _make(self, kind: Any) -> object:
        if (getattr(kind, "__module__", ""), kind.__name__) == ("random", "Random"):
            return kind(self._seed)
        if (numpy := sys.modules.get("numpy.random")) and kind in (numpy.RandomState, numpy.Generator):
            return kind(numpy.MT19937(self._seed))
        return None


class KeptChance:
    """After its block the shared generator is as before.

    Once a block has drawn, later ones get numbers of their own. Until then they see the game's own state,
    so `random.getstate()` gives the right answer.
    """

    shared: tuple[Any, memoryview] | None = None  # that generator and its state

    def __init__(self) -> None:
        self._own: bytes | None = None
        self._thread = self._depth = 0

    def __reduce__(self) -> tuple[object, ...]:
        return object, ()  # as for `Twins`

    def __enter__(self) -> None:
        global _open
        if _open:
            self._depth += _open is self and self._thread == get_ident()
        elif shared := self.shared or _find_shared():
            self._thread, self._had_company = get_ident(), len(_listed_threads) > 1
            self._generator, self._state = generator, state = shared
            self._gauss, self._games = generator.gauss_next, state.tobytes()
            self._is_swapped = self._own is not None and self._is_alone()
            _open, self._depth = self, 1
            if self._own and self._is_swapped:
                state[:] = self._own

    def __exit__(self, *error: object) -> None:
        global _open
        if _open is not self or self._thread != get_ident():
            return
        self._depth -= 1
        if self._depth:
            return
        try:
            now = self._state.tobytes()
            if now != self._games or self._generator.gauss_next is not self._gauss:
                self._take_back(now)
        finally:
            _open = None

    def _take_back(self, now: bytes) -> None:
        if self._is_swapped or self._is_alone():
            self._state[:], self._generator.gauss_next = self._games, self._gauss
            self._own = now if self._is_swapped else _fresh_state(type(self._generator))
        else:
            explain(_NOT_TAKEN_BACK)

    def _is_alone(self) -> bool:
        """Otherwise a draw may be the game's own."""
        return not self._had_company and _is_only_thread(get_ident(), _count(), len(agent_threads))


def _find_shared() -> tuple[Any, memoryview] | None:
    """The module may be half imported, or a file of the game's."""
    generator = getattr(sys.modules.get("random"), "_inst", None)
    if type(generator).__module__ == "random" and (state := state_in_place(generator)):
        KeptChance.shared = generator, state
    return KeptChance.shared


def _fresh_state(kind: type) -> bytes | None:
    generator = kind(new_seed())
    return state.tobytes() if (state := state_in_place(generator)) else None


@lru_cache(1)
def _is_only_thread(ident: int, *counts: int) -> bool:
    """It sees threads that `threading` does not list. That is slow, so it is asked when the counts change."""
    return game_frames().keys() <= {ident}
