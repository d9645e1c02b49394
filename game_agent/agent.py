"""The agent: it wires the link, the engine and the stop together, and is what features plug into."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ..protocol.messages.base import Message, Reply
from ..protocol.messages.session import LAUNCH_VARIABLE, Disconnect, GameInfo, Notice, Sync
from . import audit
from .console import say
from .control.control import Control
from .control.table import BreakpointTable
from .dispatch import Dispatcher, On
from .flags import Flags
from .hooks import Hooks
from .inspection.cancellable import Cancellable
from .link import GameLink
from .patching import Patcher
from .threads import Inside
from .tracing.choice import choose_engine
from .tracing.code_index import CodeIndex
from .tracing.project import Project

HOST_WAIT_SECONDS = 4.5  # so that with start-up it is 5 s at most

_Message = TypeVar("_Message", bound=Message)
_Arguments = ParamSpec("_Arguments")


class Agent:
    def __init__(self, flags: Flags, project: Project, key: str) -> None:
        self.flags = flags
        self.project = project
        self.key = key
        self.pid = os.getpid()
        self.exit_code: int | None = None
        self.is_detached = False
        self.launch = os.environ.pop(LAUNCH_VARIABLE, "")
        self.names: dict[str, object] = {}  # that features add to every expression from the host
        self.hooks = Hooks()
        self.evaluations = Cancellable()  # the host's Cancel ends what runs in it
        self.index = CodeIndex(project)
        self.control = Control(self)
        self.engine = choose_engine(flags.engine, self.control.hearing)
        self.breakpoints = BreakpointTable(self)
        self.link = GameLink(flags.hostname, flags.port, key, self)
        self._patcher = Patcher()
        self._dispatcher = Dispatcher(self)
        self.handle(Sync, lambda _: None)
        self.handle(Disconnect, lambda _: self.detach(None))
        self.hooks.poll.add(self.engine.poll)
        self.hooks.poll.add(self.index.poll)
        self.listen("compile", self.index.on_compile)
        self.listen("exec", self.index.on_exec)
        self.index.add_loaded_code()

    # What features call.

    def handle(
        self, kind: type[_Message], handler: Callable[[_Message], Reply | None], on: On = On.LINK
    ) -> None:
        """A request gets the handler's result, `Done` for None, or `Failure` for a `LocalError`."""
        self._dispatcher.register(kind, handler, on)

    def send(self, message: Message) -> None:
        self.link.send(message)

    def notify(self, text: str, *, is_error: bool = False) -> None:
        self.send(Notice(text, is_error))

    def listen(self, event: str, listener: Callable[..., object]) -> None:
        audit.listen(event, self.guarded(listener))

    def replace(self, owner: object, name: str, value: object) -> None:
        """Set an attribute until the agent detaches. If the game has replaced it since, that stays."""
        self._patcher.replace(owner, name, value)

    def guarded(self, function: Callable[_Arguments, Any]) -> Callable[_Arguments, None]:
        """For code that the game's threads call: a fault in it must not land in the game."""

        @wraps(function)
        def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
            try:
                function(*args, **kwargs)
            except Exception as error:
                self.fault(error)

        return run

    # Its life.

    def join(self, *, waits: bool = True) -> None:
        """Wait for a host, and then for its word to run."""
        self.control.hold(self._dial) if waits else self.link.start()

    def after_fork(self, *, joins: bool) -> None:
        had_host = self.link.has_host
        self.link.abandon()
        self.link = GameLink(self.flags.hostname, self.flags.port, self.key, self)
        self.pid, self.project.name = os.getpid(), self.project.for_child().name
        self.index.after_fork()
        self.engine.after_fork()
        self.breakpoints.after_fork()
        self.control.reset()
        if not joins:
            self.detach(None)
        elif not self.is_detached:
            self.hooks.forked()
            self.hooks.host_left()
            self.join(waits=had_host)

    def _dial(self) -> bool:
        self.link.start()
        if not self.link.answered.wait(HOST_WAIT_SECONDS):
            say(f"no host at {self.link.address}; the game runs on, and joins when one starts")
        return self.link.has_host

    def exit(self) -> None:
        if os.getpid() != self.pid:  # a fork that native code made, which our thread did not survive
            return
        with Inside():
            if not self.is_detached:
                self.guarded(self.hooks.exiting)()
                self.detach(Disconnect("exit", self.exit_code))
            self.link.wait_closed()

    def fault(self, error: BaseException) -> None:
        """A bug in the agent. It is said on both sides, and the game goes on without us."""
        if isinstance(error, RecursionError) or self.is_detached:
            return  # the game is at the end of its stack, where nothing of ours can run
        if self._is_from_signal_handler(error):
            raise error
        report = "".join(traceback.format_exception(error))
        say(f"a fault in the agent, which has detached; the game runs on\n{report}")
        self.detach(Disconnect("fault", detail=report))

    def _is_from_signal_handler(self, error: BaseException) -> bool:
        """Python runs a game's signal handlers in whatever frame is current, ours too."""
        return any(
            self.index.is_game_code(frame.f_code) for frame, _ in traceback.walk_tb(error.__traceback__)
        )

    def detach(self, goodbye: Disconnect | None) -> None:
        if self.is_detached:
            return
        self.is_detached = True
        audit.silence()
        undo = (
            self.control.release,
            self.breakpoints.suspend,
            self.engine.close,
            self.hooks.detached,
            self._patcher.undo,
        )
        with Inside():
            for step in undo:
                self.guarded(step)()
        self.link.close(goodbye)

    # What the link calls, on its thread.

    def describe_game(self) -> GameInfo:
        return GameInfo(
            name=self.project.name,
            pid=self.pid,
            python=sys.version.split()[0],
            engine=self.engine.name,
            root=self.project.root,
            held=self.control.is_held,
            launch=self.launch,
        )

    def on_host(self, is_new: bool) -> None:
        if not self.is_detached:
            self.hooks.host_joined(is_new)

    def on_host_gone(self) -> None:
        self.hooks.host_left()
        self.control.release()

    def on_message(self, message: Message) -> None:
        if not self.is_detached:
            self.guarded(self._dispatcher.dispatch)(message)

    def on_poll(self, elapsed: float) -> None:
        if not self.is_detached:
            self.guarded(self.hooks.poll)(elapsed)
