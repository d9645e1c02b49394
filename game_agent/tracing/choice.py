"""Picks the tracer."""

import sys

from ...protocol.errors import LocalError
from .monitoring import MonitoringTracer, free_tool_id
from .settrace import SettraceTracer
from .tracer import Tracer


def choose_tracer(name: str | None) -> Tracer:
    tool = free_tool_id() if hasattr(sys, "monitoring") else None
    if name == "settrace" or (name is None and tool is None):
        return SettraceTracer()
    if tool is None:
        cause = (
            "other tools hold every slot" if hasattr(sys, "monitoring") else "it needs Python 3.12 or later"
        )
        raise LocalError(f"the monitoring engine cannot run here: {cause}")
    return MonitoringTracer(tool)
