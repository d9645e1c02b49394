"""A C library that an engine calls through cffi, in a form that can be patched like a module."""

import gc
import os
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from types import ModuleType, SimpleNamespace
from typing import Any

from ..runtime.faults import as_game, passing_errors
from ..runtime.patcher import BuiltIn, Patcher
from ..world.gate import gate
from ..world.source import Call, Nature, Source
from ..world.sources.files.native import declare_file


class CffiLibrary:
    """`functions` is what every caller gets from `lib`, and `plain` is what they got before we came."""

    def __init__(self, name: str, ffi: Any, lib: Any, patcher: Patcher) -> None:
        self.name, self.ffi, self.lib = name, ffi, lib
        self.plain: Any = SimpleNamespace(**lib.__dict__)
        self.functions: Any = type(name, (), {"__name__": name})()
        # `lib` refuses assignments, but it looks in a dict first.
        self.functions.__dict__ = next(each for each in gc.get_referents(lib) if type(each) is dict)
        self._strings: dict[bytes, Any] = {}
        patcher.stand_in(type(ffi), "typeof", passing_errors(type(ffi).typeof, _type_behind_stand_in))

    def existing(self, names: str | Iterable[str]) -> list[str]:
        """Another release may lack some."""
        return [it for it in (names.split() if isinstance(names, str) else names) if hasattr(self.plain, it)]

    def wrap(self, patcher: Patcher, names: str | Iterable[str], around: Call) -> None:
        for name in self.existing(names):
            patcher.wrap(self.functions, name, around)

    def bytes_of(self, text: Any) -> Any:
        """Of a `char *`, which the game may give in several forms. NULL is None."""
        if isinstance(text, self.ffi.CData):
            return self.ffi.string(text) if text else None
        return text

    def pointer_to(self, text: bytes | None) -> Any:
        """A `char *` that stays good."""
        if text is not None and text not in self._strings:
            self._strings[text] = self.ffi.new("char[]", text)
        return self.ffi.cast("char *", 0 if text is None else self._strings[text])

    # Recording.

    def declare_getters(self, names: str | Iterable[str], **ways: Any) -> None:
        """Each gives a number, a text or a struct of numbers, and may fill in numbers through pointers."""
        for name in self.existing(names):
            ctype = self.ffi.typeof(getattr(self.plain, name))
            outs = [at for at, it in enumerate(ctype.args) if it.cname in ("int *", "float *")]
            own: dict[str, Any] = {"about": self._about} if ctype.args else {}
            if outs or ctype.result.kind in ("struct", "pointer"):
                own |= {"save": partial(self._save, outs), "load": partial(self._load, ctype.result, outs)}
            gate.declare(self.functions, name, Source(f"{self.name}.{name}", **own | ways))

    def declare_effects(self, names: str | Iterable[str], result: object = None) -> None:
        """A replay leaves these out. Where nothing was recorded, they give that result."""
        for name in self.existing(names):
            source = Source(f"{self.name}.{name}", Nature.EFFECT, spare=lambda *_: result)
            gate.declare(self.functions, name, source)

    def declare_loaders(self, names: str, *positions: int) -> None:
        """These arguments name files."""
        self.redirect(names, self.place_to_load, *positions)

    def declare_savers(self, names: str, position: int) -> None:
        self.redirect(names, partial(as_game, self._files.save), position)

    def place_to_load(self, path: bytes) -> bytes:
        """Records that file. In a replay the result may be another, which has the recorded contents."""
        return bytes(as_game(self._files.load, path))

    def redirect(self, names: str, place_of: Callable[[bytes], bytes], *positions: int) -> None:
        """Native code gets `place_of(path)` for each of these arguments."""
        self.wrap(gate.patcher, names, partial(self._with_files, place_of, positions))

    @cached_property
    def _files(self) -> Any:
        """Its two functions give the path that native code is to get in place of the game's."""
        files: Any = ModuleType(self.name)
        files.load = files.save = lambda path: os.fsencode(path)
        declare_file(files, "load")
        declare_file(files, "save", saves=True)
        return files

    def _with_files(self, place_of: Call, positions: tuple[int, ...], call: Call, /, *args: Any) -> Any:
        given = list(args)
        for at in positions:
            if type(path := self.bytes_of(given[at])) is bytes and path and (place := place_of(path)) != path:
                given[at] = place
        return call(*given)

    def refuse(self, names: str | Iterable[str], reason: str) -> None:
        """A call of one ends the recording. `reason` has a `{}` for its name."""
        for name in self.existing(names):
            call = passing_errors(getattr(self.functions, name), partial(_give_up, reason.format(name)))
            gate.patcher.stand_in(self.functions, name, call)

    def _about(self, /, *args: Any) -> list[object]:
        return list(map(self._plain_data, args))

    def _plain_data(self, value: Any) -> object:
        if isinstance(value, self.ffi.CData):
            is_text = self.ffi.typeof(value).cname.startswith(("char *", "char["))
            return self.bytes_of(value) if is_text else None
        plain: Any = next((kind for kind in (int, float, bytes) if isinstance(value, kind)), None)
        return plain and plain(value)

    def _save(self, outs: list[int], result: Any, /, *args: Any) -> object:
        if isinstance(result, self.ffi.CData):
            is_struct = self.ffi.typeof(result).kind == "struct"
            result = self.ffi.buffer(self.ffi.addressof(result))[:] if is_struct else self.bytes_of(result)
        return [result, *(args[at][0] if args[at] else None for at in outs)]

    def _load(self, ctype: Any, outs: list[int], data: Any, call: Call, /, *args: Any) -> Any:
        result, *numbers = data
        for at, number in zip(outs, numbers, strict=True):
            if args[at] and number is not None:
                args[at][0] = number
        if ctype.kind == "struct":
            self.ffi.memmove(made := self.ffi.new(f"{ctype.cname} *"), result, len(result))
            return made[0]
        return self.pointer_to(result) if ctype.kind == "pointer" else result


def _type_behind_stand_in(typeof: Call, ffi: Any, value: Any, /) -> Any:
    while issubclass(type(value), BuiltIn):
        value = value.__wrapped__
    return typeof(ffi, value)


_REFUSED = Source("that function", Nature.EFFECT)


def _give_up(reason: str, call: Call, /, *args: Any) -> Any:
    if gate.is_replay and gate.is_aside:  # the user's expression, which gets an error
        return gate.read(_REFUSED, call, *args)
    if gate.tape:
        gate.tape.give_up(reason)
    return call(*args)
