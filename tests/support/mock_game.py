"""A peer that has the key and speaks the link, but says whatever a test gives it."""

import os
import queue
from dataclasses import replace

from hitstop.game_agent.runtime.link import GameLink
from hitstop.protocol.messages.base import Request
from hitstop.protocol.messages.session import GameInfo

from .host import PATIENCE


class MockGame:
    def __init__(self, port, answer=lambda request: [], **info):
        """`answer` gives the replies to a request."""
        self.heard = queue.SimpleQueue()
        self._info = replace(GameInfo("mock", 0, "3", "settrace"), **info)
        self._answer = answer
        self.link = GameLink("127.0.0.1", port, os.environ["HITSTOP_KEY"])
        self.send = self.link.send
        self.link.start(self)
        assert self.link.answered.wait(PATIENCE)

    def send_bytes(self, data):
        """A message that `encode` would not make."""
        self.link._link._reliable.append(data)
        self.link.wake()

    def wait_for(self, kind):
        while not isinstance(message := self.heard.get(timeout=PATIENCE), kind):
            pass
        return message

    def close(self):
        self.link.has_host = False
        self.link.close(None)
        self.link.wait_closed()

    # What the link calls.

    def describe_game(self):
        return self._info

    def on_message(self, message):
        self.heard.put(message)
        for reply in self._answer(message) if isinstance(message, Request) else ():
            self.send(replace(reply, request=message.request))

    def on_host(self, is_new): ...
    def on_host_gone(self): ...
    def on_poll(self, elapsed): ...
