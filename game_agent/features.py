"""Everything that plugs into the agent. Each registers for its own messages and hooks."""

from collections.abc import Callable

from . import breakpoint_requests, children, output, sources
from .agent import Agent
from .control import commands, errors
from .inspection import requests
from .live import feature as live
from .logs import feature as logs
from .ticks import feature as ticks

FEATURES: list[Callable[[Agent], None]] = [
    breakpoint_requests.install,
    children.install,
    commands.install,
    errors.install,
    output.install,
    requests.install,
    sources.install,
    live.install,
    logs.install,
    ticks.install,
]
