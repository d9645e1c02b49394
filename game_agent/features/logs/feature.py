"""Plugs this folder into the agent."""

from collections.abc import Callable
from threading import get_ident
from types import FrameType

from ....protocol.errors import LocalError
from ....protocol.log_rules import Rule, parse_rule
from ....protocol.messages.control import SendErrorMessage, StopReason
from ....protocol.messages.logs import CrashFile, MuteCheck, SetLogRules, UnmuteChecks
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...control.stop import Stop
from ...runtime import forks
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.settings import settings
from ...tracing.code_index import CodeIndex
from ...tracing.entries import is_in_trigger
from . import checks
from .bridge import LoggingBridge
from .category import stack_text
from .crashes import crash_reports
from .entries import Entry
from .router import router
from .sender import LogSender


def send_logs(
    hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, index: CodeIndex, control: Control
) -> None:
    patcher = Patcher(until=hooks.detached)
    host = _Host(LogSender(hooks, dispatcher, outbox), outbox, index, control)
    patcher.replace(router, "host", host)
    hooks.exiting.add(router.finish_console)
    LoggingBridge(patcher, host.add, host.shows_console)
    _take_rules(hooks, dispatcher)
    _take_mutes(dispatcher, control)
    crash_reports.use_agent(True)
    dispatcher.handle(CrashFile, lambda offer: crash_reports.use_agent(True, offer.path))
    patcher.listen(forks.repair, lambda: crash_reports.use_agent(True))
    Patcher().audit("os.exec", lambda *_: router.flush())  # for good: the agent may leave just before it
    patcher.on_undo(lambda: crash_reports.use_agent(False))


class _Host:
    def __init__(self, sender: LogSender, outbox: Outbox, index: CodeIndex, control: Control) -> None:
        self._outbox, self._index, self._control = outbox, index, control
        self.add: Callable[[Entry], None] = sender.add

    def shows_console(self) -> bool:
        return self._outbox.host_reads_output

    def stop_at(self, frame: FrameType, kind: str, message: str) -> bool:
        """False if the game cannot stop."""
        control = self._control
        if not control.may_stop or is_in_trigger(frame):
            return False
        summary = message if kind == checks.FAILED_CHECK else f"{kind}: {message}"
        report = SendErrorMessage(kind, message, stack_text(frame), uncaught=False)
        guarded(control.stop_now)(
            Stop(StopReason.ERROR, get_ident(), control.stack_at(frame), summary, report)
        )
        return True

    def source_of(self, frame: FrameType) -> str | None:
        """As the game loaded it, however the file has been edited since."""
        return self._index.info(frame.f_code).script.text


def _take_rules(hooks: Hooks, dispatcher: Dispatcher) -> None:
    rules: list[Rule] = []

    def on_rules(message: SetLogRules) -> None:
        rules[:] = map(parse_rule, message.rules)
        settings.use_host_rules(list(rules))

    dispatcher.handle(SetLogRules, on_rules)
    hooks.host_joined.add(lambda is_new: settings.use_host_rules([] if is_new else list(rules)))
    for hook in (hooks.host_left, hooks.detached):
        hook.add(lambda: settings.use_host_rules([]))


def _take_mutes(dispatcher: Dispatcher, control: Control) -> None:
    def mute(_: MuteCheck) -> None:
        stop = control.stop
        if not (stop and stop.error and stop.error.type == checks.FAILED_CHECK):
            raise LocalError("the game is not stopped at a failed check")
        checks.muted.add(checks.site_of(stop.stack[0][0]))

    dispatcher.handle(MuteCheck, mute, On.STOP)
    dispatcher.handle(UnmuteChecks, lambda _: checks.muted.clear())
