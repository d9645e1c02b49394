"""Picks the engine."""

import sys

from ...protocol.errors import LocalError
from .engine import Engine, Listener
from .monitoring import MonitoringEngine, free_tool_id
from .settrace import SettraceEngine


def choose_engine(name: str | None, listener: Listener) -> Engine:
    tool = free_tool_id() if hasattr(sys, "monitoring") else None
    if name == "settrace" or (name is None and tool is None):
        return SettraceEngine(listener)
    if tool is None:
        cause = (
            "other tools hold every slot" if hasattr(sys, "monitoring") else "it needs Python 3.12 or later"
        )
        raise LocalError(f"the monitoring engine cannot run here: {cause}")
    return MonitoringEngine(listener, tool)
