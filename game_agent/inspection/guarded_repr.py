"""Calling a `repr` that may never return. It runs on the game's own thread, where SQLite, OpenGL and
thread-local values give it what they give the game."""

from contextlib import suppress
from contextvars import copy_context
from threading import Event
from typing import Any

from ...protocol.errors import LocalError
from ..runtime.cpython.threads import raise_in_thread
from ..runtime.threads import InAgent, Interrupted, spawn
from .cancellable import Cancellable, TooSlow, can_be_woken
from .interrupts import NAP_SECONDS
from .own_chance import KeptChance

_kept_chance = KeptChance()


def guarded_repr(value: object, seconds: float) -> tuple[str, bool]:
    """The text, and whether it is an error's. Raises TooSlow."""
    if not can_be_woken():
        with _kept_chance:
            _try_elsewhere([value], seconds)
    try:
        with InAgent(), _kept_chance:
            return Cancellable().run(lambda: str.__str__(repr(value)), seconds), False
    except TooSlow:
        raise
    except LocalError as error:
        return f"its repr raised {error}", True


def _try_elsewhere(box: list[Any], seconds: float) -> None:
    """This thread could not be freed from a lock, so first try the `repr` on one that we can leave."""
    context, has_ended = copy_context(), Event()

    def call() -> None:
        with suppress(Exception, SystemExit):
            context.run(repr, box.pop())  # popped, so that this thread keeps nothing alive
        has_ended.set()

    thread = spawn(call)
    naps = range(round(seconds / NAP_SECONDS))  # so that a busy machine's delay costs only one
    if not any(has_ended.wait(NAP_SECONDS) for _ in naps):
        raise_in_thread(thread, Interrupted)
        raise TooSlow
