"""The one way to change anything that is not ours, so that it can be undone in any order."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, update_wrapper
from operator import getitem
from threading import get_ident
from types import FunctionType, MethodType, ModuleType
from typing import Any, Self

from . import audit, faults
from .classes import address_of
from .cpython.objects import set_on_class
from .game_modules import GameModules
from .hooks import Hook
from .import_hook import import_hook

_MISSING = object()
replaced_functions: set[object] = set()  # the qualified names of those that are written in Python


class _Layer:
    """One replacement of an attribute. A later one lies on top of it."""

    def __init__(self, owner: Any, name: str, value: object) -> None:
        self.owner, self.name, self.value = owner, name, value
        self.below = vars(owner).get(name, _MISSING)
        self.is_wanted = True
        if type(self.below) in (FunctionType, MethodType, classmethod, staticmethod):
            replaced_functions.add(getattr(self.below, "__qualname__", None))


_layers: dict[tuple[int, str], list[_Layer]] = {}

Guard = Callable[[Callable[[], object]], object]  # runs a step, and deals with its fault
_guards: dict[int, Guard | None] = {}  # by thread


@contextmanager
def guarding_listeners(guard: Guard | None) -> Iterator[None]:
    """What this block leaves to `after_import`, of any patcher, runs through `guard`."""
    outer, _guards[get_ident()] = _guards.get(get_ident()), guard
    try:
        yield
    finally:
        _guards[get_ident()] = outer


def _tell(guard: Guard | None, listener: Callable[..., object], *module: object) -> None:
    with guarding_listeners(None):  # the import may be part of another's block
        if guard:
            faults.safely(partial(guard, partial(listener, *module)))
        else:
            faults.safely(listener, *module)


class Patcher:
    """The changes of one part. They end together: at `undo`, or when the hook `until` is called."""

    def __init__(self, until: Hook[[]] | None = None) -> None:
        self._undo: list[Callable[[], object]] = []
        # By the original's identity: that, its stand-in, and the patches that put it under other names.
        self._stand_ins: dict[int, tuple[object, object, Patcher]] = {}
        if until:
            until.add(self.undo)

    def on_undo(self, step: Callable[[], object]) -> None:
        self._undo.append(step)

    def undo(self) -> None:
        self._stand_ins.clear()
        while self._undo:
            self._undo.pop()()

    @contextmanager
    def gathering(self, part: "Patcher") -> Iterator[None]:
        """The changes of this block can also be undone by themselves, through `part`."""
        first, older = len(self._undo), set(self._stand_ins)
        try:
            yield
        finally:
            part._undo += self._undo[first:]
            part._undo += [partial(self._stand_ins.pop, key, None) for key in self._stand_ins.keys() - older]
            self._undo[first:] = [part.undo]

    def replace(self, owner: Any, name: str, value: object) -> None:
        """Set an attribute. If the game has replaced it again by the time of `undo`, the game's stays."""
        layer = _Layer(owner, name, value)
        _assign(owner, name, value)
        _layers.setdefault((id(owner), name), []).append(layer)
        self.on_undo(partial(_peel, layer))

    def wrap(self, owner: Any, name: str, around: faults.Around) -> None:
        """Calls of a module's function, or of a class's method, go to `around(original, ...)`."""
        wanted = [True]  # the game may keep the wrapper past `undo`
        self.on_undo(wanted.clear)
        self.stand_in(owner, name, faults.wrapper(getattr(owner, name), around, wanted.__len__))

    def stand_in(self, owner: Any, name: str, function: Callable[..., Any]) -> None:
        """As `replace`, for a function that is to pass for the one that it replaces."""
        original = getattr(owner, name)
        if not isinstance(owner, type) and type(original) is not FunctionType:
            function = type("builtin_function", (BuiltIn,), {"__call__": staticmethod(function)})()
        self.on_undo((copies := Patcher()).undo)
        self._stand_ins[address_of(original)] = original, update_wrapper(function, original), copies
        if isinstance(owner, type) and not getattr(original, "__module__", None):  # a method written in C
            function.__module__ = owner.__module__  # where `pickle` looks for it
        if hasattr(original, "__text_signature__"):
            vars(function)["__text_signature__"] = original.__text_signature__
        self.replace(owner, name, function)
        if type(original) is FunctionType:  # `pickle` finds it by its own name, which may be another
            self._stand_in_at_home(original, function)

    def _stand_in_at_home(self, original: Any, function: object) -> None:
        home, name = sys.modules.get(original.__module__), original.__qualname__
        if home and vars(home).get(name) is original:
            self.replace(home, name, function)

    def catch_up(self, game_modules: GameModules) -> None:
        """Put the stand-ins where the game has already imported the originals by name."""
        for module in game_modules.modules():
            classes = [
                it for it in list(vars(module).values()) if type(it) is type and game_modules.has_class(it)
            ]
            for holder in (module, *classes):
                self.catch_up_in(holder)

    def catch_up_everywhere(self) -> None:
        """The same in every module but ours, the libraries' too."""
        for name, module in list(sys.modules.items()):
            if type(module) is ModuleType and name.partition(".")[0] != "hitstop":
                self.catch_up_in(module)

    def catch_up_in(self, holder: object) -> None:
        attributes = vars(holder).copy()
        if self._stand_ins.keys().isdisjoint(map(address_of, attributes.values())):
            return
        for name, value in attributes.items():
            while found := self._stand_ins.get(address_of(value)):
                _, value, copies = found
                copies.replace(holder, name, value)

    def listen(self, hook: Hook[...], listener: Callable[..., object]) -> None:
        """For a hook that outlives the part."""
        hook.add(listener)
        self.on_undo(partial(hook.remove, listener))

    def listen_later(self, hook: Hook[...], listener: Callable[..., object]) -> Callable[[], None]:
        """The same from the first call of the result on, for a part that is idle in most runs."""
        self.on_undo(partial(hook.remove, listener))
        return hook.add_asleep(listener)

    def audit(self, event: str, listener: Callable[..., object]) -> None:
        audit.listen(event, listener := faults.guarded(listener))
        self.on_undo(partial(audit.forget, event, listener))

    def after_import(self, name: str, listener: Callable[[Any], object]) -> None:
        tell = partial(_tell, _guards.get(get_ident()), listener)
        self.on_undo(partial(import_hook.forget, name, tell))
        import_hook.listen(name, tell)

    def before_import(self, name: str, listener: Callable[[], object]) -> None:
        self.on_undo(partial(import_hook.forget, name, warn := partial(_tell, None, listener)))
        import_hook.listen_before(name, warn)

    def on_immediate_exit(self, listener: Callable[[int], object]) -> None:
        """`os._exit` skips `atexit`, and ends every child of `multiprocessing`. It tells the status."""

        def exit_now(plain_exit: Callable[[int], None], status: int) -> None:
            try:
                listener(status)
            finally:
                plain_exit(status)

        self.wrap(os, "_exit", exit_now)


class BuiltIn:
    """Like a built-in function it is no descriptor, so no class binds it and it can be an enum member."""

    __name__: str
    __wrapped__: Any

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For `isinstance`, and so for `inspect.isroutine`."""
        return self.__wrapped__.__class__

    @property
    def __self__(self) -> object:
        return self.__wrapped__.__self__

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> Any:
        """Its own module may have another under that name, as `posix` has for a function of `os`."""
        at_home = getattr(sys.modules.get(self.__module__), self.__name__, self)
        return self.__name__ if at_home is self else (getitem, ((at_home,), 0))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _peel(layer: _Layer) -> None:
    """A layer below another stays in place until that one goes too."""
    layer.is_wanted, key = False, (id(layer.owner), layer.name)
    stack = _layers[key]
    while stack and not stack[-1].is_wanted:
        top = stack.pop()
        if vars(top.owner).get(top.name) is top.value:
            _assign(top.owner, top.name, top.below)
    if not stack:
        del _layers[key]


def _assign(owner: Any, name: str, value: object) -> None:
    if isinstance(owner, type):
        set_on_class(owner, name, value, delete=value is _MISSING)
    elif value is _MISSING:
        delattr(owner, name)
    else:
        setattr(owner, name, value)
