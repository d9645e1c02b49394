"""The functions of `tcod.event.add_watch`, which SDL calls as it queues an event."""

import sys
from contextlib import suppress
from threading import get_ident
from typing import Any

from ...kit import CffiLibrary, Nature, Source, as_game, gate, give_up
from ..event import Event
from ..frames import Call

FUNCTIONS = "SDL_AddEventWatch", "SDL_RemoveEventWatch"
_CALL = "an event for a watch of tcod's"
_OPENED = Source("tcod's window has opened", Nature.STREAM, spare=lambda *_: None)


class Watches:
    def __init__(self, library: CffiLibrary) -> None:
        self._library = library
        self._handles: list[Any] = []  # a watch is known by its place here
        self._tell: Call = sys.modules["tcod.event"]._sdl_event_watcher
        library.ffi.def_extern(name="_sdl_event_watcher")(self._hear)
        library.wrap(gate.patcher, FUNCTIONS[:1], self._add)
        library.wrap(gate.patcher, FUNCTIONS[1:], self._remove)
        library.wrap(gate.patcher, "TCOD_context_new SDL_CreateWindowWithProperties", self._open)
        gate.callbacks[_CALL] = self._tell_again

    def _add(self, add: Call, function: Any, handle: Any) -> Any:
        if function != self._library.lib._sdl_event_watcher:
            give_up("the game gives SDL a watch of its own, not through `tcod.event.add_watch`")
        self._handles.append(handle)
        return gate.is_replay or add(function, handle)

    def _remove(self, remove: Call, function: Any, handle: Any) -> None:
        self._handles[:] = [None if it == handle else it for it in self._handles]
        remove(function, handle)

    def _open(self, open_window: Call, /, *args: Any) -> Any:
        result = open_window(*args)
        if self._handles:  # a replay makes the calls that came meanwhile before its next reading
            gate.read(_OPENED, lambda: None)
        return result

    def _hear(self, handle: Any, native: Any) -> Any:
        if gate.is_catching_up:
            return 0
        if gate.tape and get_ident() not in gate.lanes:
            gate.tape.give_up("SDL has called a function of `tcod.event.add_watch` on a thread of its own")
        if not gate.tape or handle not in self._handles:
            return self._tell(handle, native)
        data = [self._handles.index(handle), Event.copy_of(self._library, native).save()]
        return gate.call_back(_CALL, data, self._tell, handle, native)

    def _tell_again(self, data: list[Any]) -> None:
        for handle in filter(None, self._handles[data[0] : data[0] + 1]):
            event = Event.load(self._library, data[1])
            with suppress(Exception):  # cffi has only printed it
                as_game(self._tell, handle, event.whole)
