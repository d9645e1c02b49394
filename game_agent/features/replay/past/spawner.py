"""The process that starts replays for a host. It runs on the game's machine, and never runs the game."""

import os
import shutil
import sys
import tempfile
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import NoReturn

from .....protocol.key import load_key
from .....protocol.messages.base import Failure, Message, Request
from .....protocol.messages.past import (
    EndReplay,
    FollowRecording,
    ReplayEnded,
    ReplayProgress,
    ReplayStarting,
    ScoutTick,
    StartReplay,
)
from .....protocol.messages.session import LAUNCH_VARIABLE, Disconnect, GameInfo
from .....recording.header import Header
from .....recording.reader import open_recording
from ....runtime.flags import Flags
from ....runtime.link import HOST_GONE_SECONDS, GameLink
from .fleet import Fleet, Job
from .line import own_folder
from .orders import Do, Order, Report
from .processes import Forked, Processes, flags_of_replay
from .reserves import Reserves

_POLL_SECONDS = 0.1
_NEAR_TICKS = 64


def read_header(flags: Flags) -> Header:
    """Raises LocalError."""
    with closing(open_recording(flags.replay_file or "")) as recording:
        return recording.header


class Spawner:
    def __init__(self, flags: Flags, header: Header) -> None:
        """Raises LocalError."""
        self._flags, self._header, self._launch = flags, header, os.environ.pop(LAUNCH_VARIABLE, "")
        self._is_alone = not flags.replay_folder  # no host on this machine ends it, and tidies up
        self._link = GameLink(flags.hostname, flags.port, load_key())
        self._home = flags.replay_folder or tempfile.mkdtemp(prefix="hitstop-replay-")
        self._messages: SimpleQueue[Message | Report] = SimpleQueue()
        self._processes = Processes(flags, header, self._home, self._messages.put)
        self._fleet = Fleet(self._processes)
        self._reserves = Reserves(self._fleet)
        self._without_host = self._polls_at = 0.0
        self._fleet.progressed.add(self._on_progress)
        self._fleet.ended.add(self._on_end)

    def serve(self) -> Flags:
        """It returns only in a fork, with the flags of the replay that this is to be."""
        self._link.start(self)
        try:
            while True:
                self._turn()
        except Forked as fork:
            self._link.reset()
            return flags_of_replay(self._flags, own_folder.open(fork.folder))

    def _turn(self) -> None:
        if monotonic() >= self._polls_at:
            self._polls_at = monotonic() + _POLL_SECONDS
            self._fleet.poll()
        has_more = self._messages.empty() and self._reserves.tend()
        with suppress(Empty):
            self._handle(self._messages.get(not has_more, _POLL_SECONDS))

    def _handle(self, message: Message | Report) -> None:
        match message:
            case Report():
                self._fleet.on_report(message)
            case StartReplay():
                self._start(message)
            case EndReplay(launch):
                for job in self._fleet.jobs(Do.JOIN):
                    if job.order.name == launch:
                        self._fleet.end(job)
            case FollowRecording(is_growing):
                self._reserves.follow(is_growing=is_growing)
            case ScoutTick(tick):
                self._reserves.scout(tick)
            case Disconnect():
                self._exit()
            case Request():
                self._link.send(Failure("the spawner does not take that", request=message.request))

    def _start(self, request: StartReplay) -> None:
        checkpoint = self._fleet.checkpoints.nearest(request.tick)
        is_near = checkpoint and checkpoint.tick > max(request.tick - _NEAR_TICKS, 0)
        if self._is_quicker_to_run_on(request) or (request.is_ahead and not is_near):
            self._link.send(ReplayStarting(False, request=request.request))
            return
        try:
            order = Order(Do.JOIN, request.tick, request.launch, request.is_ahead)
            self._reserves.study(self._fleet.start(order))
        except OSError as error:
            self._link.send(Failure(f"cannot start a replay: {error}", request=request.request))
        else:
            self._link.send(ReplayStarting(True, request=request.request))

    def _is_quicker_to_run_on(self, request: StartReplay) -> bool:
        """The host's replay makes every check, and leaves no checkpoint for the step back that follows."""
        start, rest = self._fleet.start_for(request.tick), request.tick - request.unless_at
        if self._fleet.checkpoints and rest > _NEAR_TICKS:
            start = min(start + rest, request.tick)
        return start <= request.unless_at

    def _on_progress(self, job: Job) -> None:
        self._link.send(ReplayProgress(job.order.name, job.tick))

    def _on_end(self, job: Job, returncode: int) -> None:
        if job.order.do == Do.JOIN:
            self._link.send(ReplayEnded(job.order.name, returncode), even_if_away=True)

    def _exit(self) -> NoReturn:
        self._processes.close()
        if self._is_alone:
            shutil.rmtree(self._home, ignore_errors=True)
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
