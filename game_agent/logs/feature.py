"""Plugs this folder into the agent."""

from types import FrameType
from typing import TYPE_CHECKING

from ...protocol.errors import LocalError
from ...protocol.log_rules import Rule, parse_rule
from ...protocol.messages.control import SendErrorMessage
from ...protocol.messages.logs import CrashFile, MuteCheck, SetLogRules, UnmuteChecks
from ..dispatch import On
from ..tracing.entries import is_in_trigger
from . import checks
from .category import stack_text
from .crashes import crash_reports
from .forwarding import Forwarder
from .hud_sender import HudSender
from .journal import journal
from .sender import LogSender
from .settings import settings

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    settings.load(agent.project.root)
    journal.host = host = _Host(agent)
    agent.hooks.detached.add(lambda: setattr(journal, "host", None))
    Forwarder(agent, host.add)
    HudSender(agent)
    _take_rules(agent)
    _take_mutes(agent)
    _report_crashes(agent)


class _Host:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self.add = LogSender(agent).add

    @property
    def shows_console(self) -> bool:
        return self._agent.link.has_host and self._agent.link.host_reads_output

    def stop_at(self, frame: FrameType, kind: str, message: str) -> bool:
        """False if the game cannot stop."""
        control = self._agent.control
        if not control.may_stop or is_in_trigger(frame):
            return False
        summary = message if kind == checks.FAILED_CHECK else f"{kind}: {message}"
        report = SendErrorMessage(kind, message, stack_text(frame), uncaught=False)
        self._agent.guarded(control.stop_now)(control.stack_at(frame), "error", summary, report)
        return True

    def source_of(self, frame: FrameType) -> str | None:
        """As the game loaded it, however the file has been edited since."""
        return self._agent.index.info(frame.f_code).script.text


def _take_rules(agent: "Agent") -> None:
    rules: list[Rule] = []

    def on_rules(message: SetLogRules) -> None:
        rules[:] = map(parse_rule, message.rules)
        settings.use_host_rules(list(rules))

    agent.handle(SetLogRules, on_rules)
    agent.hooks.host_joined.add(lambda is_new: settings.use_host_rules([] if is_new else list(rules)))
    for hook in (agent.hooks.host_left, agent.hooks.detached):
        hook.add(lambda: settings.use_host_rules([]))


def _take_mutes(agent: "Agent") -> None:
    def mute(_: MuteCheck) -> None:
        stop = agent.control.stop
        if not (stop and stop.error and stop.error.type == checks.FAILED_CHECK):
            raise LocalError("the game is not stopped at a failed check")
        checks.muted.add(checks.site_of(stop.stack[0][0]))

    agent.handle(MuteCheck, mute, On.STOP)
    agent.handle(UnmuteChecks, lambda _: checks.muted.clear())


def _report_crashes(agent: "Agent") -> None:
    crash_reports.use_agent(True)
    agent.handle(CrashFile, lambda offer: crash_reports.use_agent(True, offer.path))
    agent.hooks.forked.add(lambda: crash_reports.use_agent(True))
    agent.hooks.detached.add(lambda: crash_reports.use_agent(False))
