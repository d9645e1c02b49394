"""Agents that serve no game of the user's: a spawner, and the replays that are not shown yet, or ever."""

from collections.abc import Callable

from ...protocol.messages.base import Message
from .server import RemoteAgent

Listener = Callable[[Message], object]


class HiddenAgents:
    def __init__(self) -> None:
        self._expected: dict[str, Callable[[RemoteAgent], Listener]] = {}  # by launch
        self._listeners: dict[RemoteAgent, Listener] = {}

    def expect(self, launch: str, on_join: Callable[[RemoteAgent], Listener]) -> None:
        self._expected[launch] = on_join

    def forget(self, launch: str) -> None:
        self._expected.pop(launch, None)
        self._listeners = {key: each for key, each in self._listeners.items() if key.info.launch != launch}

    def takes(self, remote: RemoteAgent) -> bool:
        if on_join := self._expected.pop(remote.info.launch, None):
            self._listeners[remote] = on_join(remote)
        elif remote.info.is_replay:  # it was called off as it joined
            remote.drop()
        return bool(on_join or remote.info.is_replay)

    def on_message(self, remote: RemoteAgent, message: Message) -> None:
        if listener := self._listeners.get(remote):
            listener(message)
