"""Which handler gets a message from the host, and on which thread."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from threading import get_ident
from typing import Any, TypeVar

from ...protocol.errors import LocalError
from ...protocol.messages.base import Done, Failure, Message, Reply, Request
from ..runtime.outbox import Outbox
from .control import Control

_Message = TypeVar("_Message", bound=Message)


class On(Enum):
    LINK = auto()  # at once; it must be quick, and must not run the game's code
    STOP = auto()  # the thread that serves the stop which the message names
    GAME = auto()  # that thread too during a stop; otherwise the game's own, at a tick's end


class Later(Reply):
    """From a handler that will call `reply` itself."""


class Dispatcher:
    def __init__(self, outbox: Outbox, control: Control) -> None:
        self._outbox, self._control = outbox, control
        self._unanswered: dict[int, Message] = {}  # by the thread that is handling it
        self._handlers: dict[type[Message], tuple[Callable[[Any], Reply | None], On]] = {}

    def handle(
        self, kind: type[_Message], handler: Callable[[_Message], Reply | None], on: On = On.LINK
    ) -> None:
        """A request gets the handler's result, `Done` for None, or `Failure` for a `LocalError`."""
        if kind in self._handlers:
            raise ValueError(f"{kind.__name__} has a handler already")
        self._handlers[kind] = handler, on

    def dispatch(self, message: Message) -> None:
        if type(message) not in self._handlers:
            self.reply(message, Failure(f"this game does not take {type(message).__name__}"))
            return
        handler, on = self._handlers[type(message)]
        if on is On.LINK:
            self._run(handler, message, on)
        elif not self._control.submit(partial(self._run_on_its_thread, handler, message, on), on is On.GAME):
            self.reply(message, Failure("the game is not stopped"))

    @property
    def is_answering_at_stop(self) -> bool:
        """Another thread is in a handler, which may take for ever."""
        return bool(self._unanswered.keys() - {get_ident()})

    def give_up_on(self, thread: int, why: str) -> None:
        """Answer for a thread that is stuck in its handler."""
        if message := self._unanswered.pop(thread, None):
            self.reply(message, Failure(why))

    def _run_on_its_thread(self, handler: Callable[[Any], Reply | None], message: Message, on: On) -> None:
        stop, handle = self._control.stop, getattr(message, "handle", 0) or getattr(message, "frame", 0)
        thread = stop.handles.threads.get(handle, 0) if stop and on is On.GAME else 0
        self._control.halting.run_on(thread, partial(self._run, handler, message, on))

    def _run(self, handler: Callable[[Any], Reply | None], message: Message, on: On) -> None:
        stop, number = self._control.stop, getattr(message, "stop", 0)
        self._unanswered[get_ident()] = message
        try:
            if (on is On.STOP or (on is On.GAME and number)) and not (stop and stop.is_on(number)):
                raise LocalError("the game has run since that stop")
            reply = handler(message) or Done()
        except LocalError as error:
            reply = Failure(str(error))
        if self._unanswered.pop(get_ident(), None):
            self.reply(message, reply)

    def reply(self, message: Message, reply: Reply) -> None:
        if isinstance(message, Request) and not isinstance(reply, Later):
            self._outbox.send(replace(reply, request=message.request))
