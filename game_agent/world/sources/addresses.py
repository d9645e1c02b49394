"""Objects' addresses, which a game sees as the order of a set, as `hash()` and as `id()`.

The live game always gets the real ones, and each is written down at the first sight of its object. A replay
then gives that object the recorded one for life. They are facts, by class, so one sighting more or fewer
does not end the replay.
"""

import builtins
import dis
import gc
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from threading import get_ident, main_thread
from types import CodeType, FunctionType, MethodType
from typing import Any
from weakref import WeakSet, ref

from ...runtime.classes import with_subclasses
from ...runtime.cpython.objects import hash_through_method
from ...runtime.game_modules import GameModules
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames, in_agent, is_agent_frame
from ..gate import gate
from ..source import Nature, Source
from .finalizers import hear_ends
from .kinds import after_library, declare_limit
from .known_hashes import KnownHashes

_true_hash: Callable[[object], int] = object.__hash__
_true_id = id
_SET_NAMES = frozenset(("set", "frozenset", "WeakSet", "hash"))
_BUILD_SET = dis.opmap["BUILD_SET"]
# They are often kept in sets, but are written in C or were made before the recording began.
_OLDER_CLASSES = {
    "_asyncio": ("Future",),
    "queue": ("Queue",),
    "socket": ("socket",),
    "subprocess": ("Popen",),
    "threading": ("Thread", "Event"),
}
_SUBINTERPRETER = "what a subinterpreter reads cannot be recorded"
_MOST_MODULES_READ = 64  # a larger game is taken to have sets


class _Sightings:
    """The objects that the game has asked one thing of, for as long as they live."""

    def __init__(self, name: str, true: Callable[[object], int], game_modules: GameModules) -> None:
        self.given: dict[int, int] = {}  # by the true value
        self.early: dict[int, int] = {}  # in a replay: the same, for objects that the game has yet to ask
        self._true, self._game_modules = true, game_modules
        self._source = Source(name, Nature.ORDER, key=_name_of_class, spare=lambda *_: None)
        self._dying: dict[int, int] = {}  # the collector clears weak references before it calls `__del__`
        self._references: dict[int, object] = {}
        self._last: dict[tuple[int, str], int | None] = {}  # by lane and class
        self._finalized: WeakSet[type] = WeakSet()

    def meet(self, thing: object, true: int) -> int:
        lane = gate.lanes.get(get_ident())
        is_ours = get_ident() in in_agent and not (lane and lane.acts_for_user)
        is_games = lane and not (is_ours or lane.is_inside or (lane.is_aside and not lane.acts_for_user))
        if not (lane and is_games) or (gate.in_condition and gate.in_condition(sys._getframe())):
            if true in self._dying and not (lane and lane.is_inside):
                return self._dying[true]
            if (gate.is_replay or gate.is_catching_up) and not is_ours:
                self.pin(thing)  # it may go into a set of the game's, so it has to last
            return true
        self._dying.clear()
        if not self._follow(thing, true):  # an id can be asked afresh each time, but a hash must never waver
            return self._read(lane.number, thing, true) if self._true is _true_id else true
        value = self._read(lane.number, thing, true)
        value = self.given[true] = self.early.pop(true, value)
        return value

    def pin(self, thing: object) -> None:
        """In a replay: it keeps its true value, whatever the recording says later."""
        if (true := self._true(thing)) not in self.given and self._follow(thing, true):
            self.early[true] = true

    def forget_all(self) -> None:
        """A weak reference's callback would swallow what a signal's handler raises in it."""
        self._references.clear()
        self.given.clear()

    def _read(self, lane: int, thing: object, true: int) -> int:
        # A fact is stored only if it changes, and the next object may have this address too. So a bit flips.
        subject = lane, _name_of_class(thing)
        last = self._last.get(subject)
        stored: int | None = gate.read(self._source, lambda _: true * 2 + ((last or 0) + 1) % 2, thing)
        if stored is None or stored == last:  # the recorded run did not ask here
            return true
        self._last[subject] = stored
        return stored >> 1

    def _follow(self, thing: object, true: int) -> bool:
        """False if there is no way to learn of its end, as for a list."""
        kind = type(thing)
        if kind.__weakrefoffset__:
            self._references[true] = ref(thing, partial(self._forget, true))
        elif not self._game_modules.has_class(kind):
            return False
        elif kind not in self._finalized:
            self._finalized.add(kind)
            hear_ends(kind, lambda thing: self._forget(self._true(thing)), gate.patcher)
        return True

    def _forget(self, true: int, reference: object = None) -> None:
        self._references.pop(true, None)
        self._dying[true] = self.given.pop(true, true)
        self.early.pop(true, None)


def _name_of_class(thing: object) -> str:
    name: str = type.__getattribute__(type(thing), "__name__")
    return name


class Addresses:
    """Asking costs the game a call, so it is only done where the game's code shows a need."""

    def __init__(self, game_modules: GameModules) -> None:
        self._game_modules = game_modules
        self._hashes = _Sightings("hash", _true_hash, game_modules)
        self._ids = _Sightings("id", _true_id, game_modules)
        self._has_sets = self._has_id = False
        self._modules_read = 0
        self._spared: list[type] = []
        self._sparing = Patcher()
        self._patcher = Patcher() if gate.retry else gate.patcher  # an older run's addresses have to last
        self._lookups: list[tuple[type, Sequence[tuple[type, str]]]] = []

    def declare(self) -> None:
        given, meet, true_hash = self._hashes.given, self._hashes.meet, _true_hash

        def __hash__(thing: object) -> int:
            true = true_hash(thing)
            if true in given:
                return given[true]
            return meet(thing, true) if gate_.tape else true

        gate_ = gate  # as a global it would be gone at shutdown
        # Each class that is made from now on takes this up, and no class of the game's shows a change.
        __hash__.__module__, __hash__.__qualname__ = "builtins", "object.__hash__"
        self._patcher.replace(object, "__hash__", lru_cache(0)(__hash__))  # to `inspect` that is no function
        for module, names in _OLDER_CLASSES.items():
            gate.patcher.after_import(module, partial(_follow_classes, names))
        if gate.is_replay or gate.retry:
            self._hashes.pin(main_thread())
        else:
            gate.patcher.on_undo(self._hashes.forget_all)
            gate.patcher.on_undo(self._ids.forget_all)
        gate.patcher.after_import("concurrent.futures._base", _order_futures)
        gate.patcher.on_undo(self._sparing.undo)
        gate.patcher.listen(gate.kept_in_dicts, self._spare)
        self._declare_callbacks()

    def _declare_callbacks(self) -> None:
        """The game's own functions and bound methods, as in a set of listeners."""
        given, meet, is_games = self._hashes.given, self._hashes.meet, self._game_modules.has_namespace
        true_hash, hash_of_method, getframe, gate_ = _true_hash, MethodType.__hash__, sys._getframe, gate
        function_type = FunctionType

        def sight(thing: object, function: Any) -> int:
            if (true := true_hash(thing)) in given and type(function) is function_type:
                return given[true] if is_games(function.__globals__) else true
            if not (gate_.tape and type(function) is function_type and is_games(function.__globals__)):
                return true
            caller = getframe(1).f_back
            return true if caller and is_agent_frame(caller) else meet(thing, true)

        def of_function(function: Any) -> int:
            return sight(function, function)

        def of_method(method: Any) -> int:
            owner = method.__self__  # Python takes its address, and never asks it for its hash
            function = method.__func__
            sight(function, function)  # first here, since Python's own call of it would look like ours
            return hash_of_method(method) ^ true_hash(owner) ^ sight(owner, function)

        for kind, own in ((FunctionType, of_function), (MethodType, of_method)):
            self._patcher.replace(kind, "__hash__", own)
            gate.patcher.on_undo(hash_through_method(kind, has_own=True))
        # Every interpreter shares those two classes, and a new one could not start with their slots changed.
        for module in ("_interpreters", "_xxsubinterpreters"):
            after_library(module, partial(declare_limit, name="create", why=_SUBINTERPRETER))

    def _spare(self, kind: type, lookups: Sequence[tuple[type, str]]) -> None:
        self._lookups.append((kind, lookups))
        if self._has_sets:
            self._speed_up_lookups()
        if not self._has_sets and vars(kind).get("__hash__", _true_hash) is _true_hash:
            self._spared.append(kind)
            self._sparing.replace(kind, "__hash__", _true_hash)

    def on_loading(self, codes: list[CodeType], names: set[str]) -> None:
        if not self._has_id and "id" in names and any(map(_loads_id, codes)):
            self._declare_id()
        self._modules_read += 1
        if not self._has_sets and (self._modules_read > _MOST_MODULES_READ or _makes_sets(codes, names)):
            self._end_sparing()

    def _end_sparing(self) -> None:
        self._has_sets = True
        if (gate.is_replay or gate.is_catching_up) and self._spared:  # these may be in dicts already
            spared = tuple(self._spared)
            for thing in gc.get_objects():
                if issubclass(type(thing), spared):
                    self._hashes.pin(thing)
        self._sparing.undo()
        self._speed_up_lookups()

    def _speed_up_lookups(self) -> None:
        while self._lookups and not (gate.is_replay or gate.retry):
            kind, methods = self._lookups.pop()
            around = KnownHashes(kind).around
            for owner, name in methods:
                gate.patcher.wrap(owner, name, around)

    def _declare_id(self) -> None:
        self._has_id = True
        given, meet, is_games = self._ids.given, self._ids.meet, self._game_modules.has_namespace
        getframe, true_id, gate_ = sys._getframe, _true_id, gate

        def id(*args: Any, **kwargs: Any) -> int:
            try:
                true = true_id(*args, **kwargs)
            except TypeError as error:
                hide_our_frames(error)
                raise
            if not (gate_.tape or true in given) or not (caller := getframe().f_back):
                return true
            if not is_games(caller.f_globals) or "ctypes" in caller.f_globals:  # there it may be a pointer
                return true
            return given[true] if true in given else meet(args[0], true)

        self._patcher.stand_in(builtins, "id", id)


def _follow_classes(names: tuple[str, ...], module: Any) -> None:
    for name in names:
        if isinstance(base := getattr(module, name, None), type):
            for kind in with_subclasses(base):
                hash_through_method(kind)


def _order_futures(futures: Any) -> None:
    """It takes their locks in the order of `id`. Their hashes have the same order, and are recorded."""

    def __init__(holder: Any, many: Any) -> None:
        holder.futures = sorted(many, key=object.__hash__)

    gate.patcher.replace(futures._AcquireFutures, "__init__", __init__)


def _makes_sets(codes: list[CodeType], names: set[str]) -> bool:
    return not _SET_NAMES.isdisjoint(names) or any(_BUILD_SET in each.co_code[::2] for each in codes)


def _loads_id(code: CodeType) -> bool:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    steps = dis.get_instructions(code) if "id" in code.co_names else ()
    return any(step.opname in loads and step.argval == "id" for step in steps)
