"""The process that starts replays for a host. It runs on the game's machine, and never runs the game."""

import os
import shutil
import signal
import sys
import tempfile
from contextlib import closing, suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import NoReturn

from .....protocol.key import load_key
from .....protocol.messages.base import Failure, Message, Request
from .....protocol.messages.past import EndReplay, ReplayEnded, ReplayProgress, ReplayStarting, StartReplay
from .....protocol.messages.session import LAUNCH_VARIABLE, Disconnect, GameInfo
from .....recording.header import Header
from .....recording.outcome import read_progress
from .....recording.reader import open_recording
from ....runtime.flags import Flags
from ....runtime.link import HOST_GONE_SECONDS, GameLink
from .processes import Order, Processes

_POLL_SECONDS = 0.1


def read_header(flags: Flags) -> Header:
    """Raises LocalError."""
    with closing(open_recording(flags.replay_file or "")) as recording:
        return recording.header


class Spawner:
    def __init__(self, flags: Flags, header: Header) -> None:
        """Raises LocalError."""
        self._header, self._launch = header, os.environ.pop(LAUNCH_VARIABLE, "")
        self._is_alone = not flags.replay_folder  # no host on this machine ends it, and tidies up
        self._home = flags.replay_folder or tempfile.mkdtemp(prefix="hitstop-replay-")
        self._link = GameLink(flags.hostname, flags.port, load_key())
        self._processes = Processes(flags, header)
        self._messages: SimpleQueue[Message] = SimpleQueue()
        self._folders = (os.path.join(self._home, str(number)) for number in count())
        self._orders: dict[str, Order] = {}  # of the replays that are running, by launch
        self._without_host = 0.0

    def serve(self) -> Order:
        """It returns only in a fork, which is then to be that replay."""
        self._link.start(self)
        while True:
            with suppress(Empty):
                message = self._messages.get(timeout=_POLL_SECONDS if self._orders else None)
                if order := self._handle(message):
                    self._link.reset()
                    return order
            self._report()

    def _handle(self, message: Message) -> Order | None:
        match message:
            case StartReplay():
                return self._start(message)
            case EndReplay(launch):
                self._processes.end(launch)
            case Disconnect():
                self._exit()
            case Request():
                self._link.send(Failure("the spawner does not take that", request=message.request))
        return None

    def _start(self, request: StartReplay) -> Order | None:
        if self._processes.start_for(request.tick) <= request.unless_at:
            self._link.send(ReplayStarting(False, request=request.request))
            return None
        order = Order(request.launch, request.tick, next(self._folders))
        try:
            os.mkdir(order.folder)
            if self._processes.start(order):
                return order
        except OSError as error:
            self._link.send(Failure(f"cannot start a replay: {error}", request=request.request))
        else:
            self._orders[order.launch] = order
            self._link.send(ReplayStarting(True, request=request.request))
        return None

    def _report(self) -> None:
        for launch, returncode in self._processes.ended():
            shutil.rmtree(self._orders.pop(launch).folder, ignore_errors=True)
            self._link.send(ReplayEnded(launch, returncode), even_if_away=True)
        for order in self._orders.values():
            if progress := read_progress(order.folder):
                self._link.send(ReplayProgress(order.launch, progress.tick))

    def _exit(self) -> NoReturn:
        for launch in self._orders:
            self._processes.end(launch)
        if self._is_alone:
            shutil.rmtree(self._home, ignore_errors=True)
            if sys.platform != "win32":
                os.killpg(0, signal.SIGKILL)
        os._exit(0)

    # What the link calls, on its thread.

    def describe_game(self) -> GameInfo:
        python = sys.version.split()[0]
        return GameInfo(self._header.name, os.getpid(), python, "", launch=self._launch, is_replay=True)

    def on_host(self, is_new: bool) -> None:
        self._without_host = 0.0

    def on_host_gone(self) -> None:
        self._without_host = HOST_GONE_SECONDS

    def on_message(self, message: Message) -> None:
        self._messages.put(message)

    def on_poll(self, elapsed: float) -> None:
        if self._is_alone and not self._link.has_host:
            self._without_host += elapsed
            if self._without_host > HOST_GONE_SECONDS:
                self._messages.put(Disconnect("quit"))
