"""Tells the host when the game ends another process, as a `Pool` does, since that is no crash."""

import sys
from collections.abc import Callable
from typing import Any

from ....protocol.messages.session import Terminating
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher

_FATAL_SIGNALS = {1: "SIGHUP", 9: "SIGKILL", 15: "SIGTERM"}


def report_terminations(patcher: Patcher, outbox: Outbox) -> None:
    def on_kill(pid: int, signal: int) -> None:
        if signal in _FATAL_SIGNALS:
            outbox.send(Terminating(abs(pid), _FATAL_SIGNALS[signal]))

    def terminate(plain: Callable[[Any], None], process: Any) -> None:
        outbox.send(Terminating(process.pid or 0, "TerminateProcess"))
        plain(process)

    def wrap(owner: type) -> None:
        for name in ("terminate", "kill"):
            patcher.wrap(owner, name, terminate)

    patcher.audit("os.kill", on_kill)
    patcher.audit("os.killpg", on_kill)
    if sys.platform == "win32":  # where the audit event names only a handle
        patcher.after_import("subprocess", lambda module: wrap(module.Popen))
        patcher.after_import("multiprocessing.process", lambda module: wrap(module.BaseProcess))
