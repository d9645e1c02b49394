"""Everything that goes to the host.

A reply or a stop goes at once. What a game can flood waits in a bounded queue, under a policy for its kind,
so that the link stays short and commands stay quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...protocol.messages.base import Message, record
from ...protocol.messages.session import Notice
from . import forks
from .bounded_queue import BoundedQueue
from .link import GameLink

_Item = TypeVar("_Item")
_FLOOD_BACKLOG_BYTES = 64 * 1024
_LIVE_BACKLOG_BYTES = 256 * 1024


@record
class Policy(Generic[_Item]):
    pack: Callable[[list[_Item]], Message]
    room: int  # of the queue, in the unit of its items' sizes
    batch: int  # in one message, in that unit too
    ranks: int = 1
    is_live: bool = False  # it shows the present, so it goes ahead of floods
    seconds_between: float = 0.0
    host_is_ready: Callable[[], bool] | None = None  # a pause does not wait for a kind that has this


@dataclass
class _Kind:
    policy: Policy[Any]
    queue: BoundedQueue[Any]
    waited: float = 0.0


class Outbox:
    def __init__(self, link: GameLink) -> None:
        self._link = link
        self._kinds: list[_Kind] = []
        self._lock = forks.new_lock()  # two threads that take from one queue must send in its order

    @property
    def has_host(self) -> bool:
        return self._link.has_host

    @property
    def host_reads_output(self) -> bool:
        """The host started the game, and is its console."""
        return self._link.has_host and self._link.host_reads_output

    def send(self, message: Message, *, even_if_away: bool = False) -> None:
        self._link.send(message, even_if_away=even_if_away)

    def notify(self, text: str, *, is_error: bool = False) -> None:
        self.send(Notice(text, is_error))

    def queue(self, policy: Policy[_Item]) -> BoundedQueue[_Item]:
        """What is added to it reaches the host at the next poll, and always before a stop or the exit."""
        self._kinds.append(_Kind(policy, BoundedQueue(policy.room, policy.ranks)))
        return self._kinds[-1].queue

    def poll(self, elapsed: float) -> None:
        for kind in self._kinds:
            kind.waited += elapsed
            if kind.waited >= kind.policy.seconds_between and kind.queue:
                kind.waited = 0.0
                self._send(kind, whole=False)

    def flush(self, *, for_pause: bool = False, live_only: bool = False) -> None:
        for kind in self._kinds:
            if kind.policy.is_live or not live_only:
                self._send(kind, whole=not (for_pause and kind.policy.host_is_ready))

    def clear(self) -> None:
        for kind in self._kinds:
            kind.queue.clear()

    def _send(self, kind: _Kind, *, whole: bool) -> None:
        with self._lock:
            left = len(kind.queue)  # other threads may go on adding
            while left > 0 and self.has_host and (whole or self._has_room(kind.policy)):
                if not (items := kind.queue.take(kind.policy.batch)):
                    return
                left -= len(items)
                self.send(kind.policy.pack(items))

    def _has_room(self, policy: Policy[Any]) -> bool:
        most = _LIVE_BACKLOG_BYTES if policy.is_live else _FLOOD_BACKLOG_BYTES
        return self._link.backlog < most and (not policy.host_is_ready or policy.host_is_ready())
