"""An agent's life: it joins hosts, follows a fork, and leaves at the exit, on request or after a fault."""

import atexit
import os
import sys

from ..protocol.messages.base import Message
from ..protocol.messages.session import Disconnect, GameInfo, Sync
from .agent import Agent
from .features.children.invitations import Invitation
from .runtime import faults, forks
from .runtime.console import say
from .runtime.faults import guarded
from .runtime.patcher import Patcher
from .runtime.standstill import wait_fairly
from .runtime.threads import InAgent

HOST_WAIT_SECONDS = 4.5  # so that with start-up it is 5 s at most
_HANDSHAKE_SECONDS = 20.0  # more, for a host that is there but slow, or behind a bad network


class Attachment:
    def __init__(self, agent: Agent, launch: str, invited: Invitation | None) -> None:
        self.agent = agent
        self.launch = launch  # by which a host knows the game that it started
        self.is_redirected = bool(invited and invited.is_redirected)
        self._after_exec = bool(invited and invited.after_exec)
        self.exit_code: int | None = None
        self.is_detached = False
        self.patcher = Patcher(until=agent.hooks.detached)
        self._pid = os.getpid()
        agent.dispatcher.handle(Sync, lambda _: None)
        agent.dispatcher.handle(Disconnect, lambda _: self.detach(None))
        self.patcher.listen(faults.fatal, self._on_fault)
        self.patcher.listen(faults.switched_off, self._on_switched_off)
        self.patcher.listen(forks.repaired, self._on_fork)
        self.patcher.on_immediate_exit(self._on_immediate_exit)
        atexit.register(self._at_exit)

    def join(self, *, waits: bool = True) -> None:
        """Wait for a host, and then for its word to run."""
        if waits:
            self.agent.control.hold(self._dial)
        else:
            self.agent.link.start(self)

    def join_late(self, launch: str = "") -> None:
        """With a launch, this is a replay, which may be a fork of the process that made the agent."""
        if launch:
            with InAgent():
                self.launch, self._pid = launch, os.getpid()
                self.agent.link.reset()
        self.join()

    def detach(self, goodbye: Disconnect | None) -> None:
        if self.is_detached:
            return
        self.is_detached, agent = True, self.agent
        with InAgent():
            for undo in (
                agent.control.close,
                agent.table.suspend,
                agent.tracer.close,
                *agent.hooks.detached.listeners,
            ):
                guarded(undo)()
        agent.link.close(goodbye)

    def before_exec(self, program: str, joins_again: bool) -> None:
        """One that joins again says no goodbye, so the host waits on, and a failed call costs nothing."""
        if not joins_again:
            self._leave(Disconnect("exec", detail=program))
        elif os.getpid() == self._pid:
            with InAgent():
                guarded(self.agent.outbox.flush)()
                self.agent.link.wait_sent()

    def _dial(self) -> bool:
        link = self.agent.link
        link.start(self)
        if self.agent.flags.is_spawned:
            link.answered.wait()
        wait_fairly(link.answered, HOST_WAIT_SECONDS)
        if not wait_fairly(link.answered, _HANDSHAKE_SECONDS if link.has_reached_host else 0):
            say(f"no host at {link.address}; the game runs on, and joins when one starts")
        return link.has_host

    def _on_fork(self, child: forks.Child) -> None:
        agent, had_host = self.agent, self.agent.link.has_host
        agent.link.reset()
        agent.outbox.clear()  # the parent sends those
        self._pid, agent.project.name = os.getpid(), agent.project.for_child().name
        if child is forks.Child.GAME:
            agent.hooks.host_left()
            self.join(waits=had_host)
        else:
            self.detach(None)

    def _on_immediate_exit(self, status: int) -> None:
        self.exit_code = exit_code_of(SystemExit(status))
        self._on_exit()

    def _at_exit(self) -> None:
        caller = sys._getframe().f_back
        # A fork server's child runs the exit functions itself, and only then tells `os._exit` its code.
        if not (caller and caller.f_globals.get("__name__") == "multiprocessing.forkserver"):
            self._on_exit()

    def _on_exit(self) -> None:
        self._leave(None)

    def _leave(self, goodbye: Disconnect | None) -> None:
        if os.getpid() != self._pid:  # a fork that native code made, which our thread did not survive
            return
        with InAgent():
            if not self.is_detached:
                guarded(self.agent.hooks.exiting)()
                guarded(self.agent.outbox.flush)()
                self.detach(goodbye or Disconnect("exit", self.exit_code))
            self.agent.link.wait_closed()

    def _on_fault(self, trace: str) -> None:
        if not self.is_detached:
            say(f"a fault in the agent, which has detached; the game runs on\n{trace}")
            self.detach(Disconnect("fault", detail=trace))

    def _on_switched_off(self, report: str) -> None:
        if not self.agent.outbox.host_reads_output:  # or it would show twice
            self.agent.outbox.notify(report, is_error=True)

    # What the link calls, on its thread.

    def describe_game(self) -> GameInfo:
        agent = self.agent
        return GameInfo(
            name=agent.project.name,
            pid=self._pid,
            python=sys.version.split()[0],
            engine=agent.tracer.name,
            root=agent.project.root,
            held=agent.control.is_held,
            launch=self.launch,
            is_redirected=self.is_redirected,
            after_exec=self._after_exec,
            is_replay=bool(agent.flags.replay_file),
        )

    def on_host(self, is_new: bool) -> None:
        if not self.is_detached:
            self.agent.hooks.host_joined(is_new)

    def on_host_gone(self) -> None:
        self.agent.hooks.host_left()
        self.agent.control.release()

    def on_message(self, message: Message) -> None:
        if not self.is_detached:
            guarded(self.agent.dispatcher.dispatch)(message)

    def on_poll(self, elapsed: float) -> None:
        if not self.is_detached:
            self._poll(elapsed)

    @guarded
    def _poll(self, elapsed: float) -> None:
        self.agent.hooks.poll(elapsed)
        self.agent.outbox.poll(elapsed)


def exit_code_of(error: BaseException | None) -> int:
    if isinstance(error, SystemExit):
        if not isinstance(error.code, int):
            return int(error.code is not None)
        return error.code & (0xFFFFFFFF if sys.platform == "win32" else 0xFF)
    return 0 if error is None else 130 if isinstance(error, KeyboardInterrupt) else 1
