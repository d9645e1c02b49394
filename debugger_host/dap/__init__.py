"""The Debug Adapter Protocol face. Importing one of its modules adds that module's requests."""

import asyncio
import signal

from . import (
    breakpoints,
    buttons,
    console,
    entities,
    lifecycle,
    pictures,
    preparing,
    running,
    sources,
    stack,
    timeline,
    turns,
    variables,
    watchpoints,
)
from .session import Session

__all__ = [
    "breakpoints",
    "buttons",
    "console",
    "entities",
    "lifecycle",
    "pictures",
    "preparing",
    "running",
    "serve",
    "sources",
    "stack",
    "timeline",
    "turns",
    "variables",
    "watchpoints",
]


def serve() -> int:
    asyncio.run(_serve())
    return 0


async def _serve() -> None:
    session, loop = Session(), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(session.is_over.set))
    try:
        await session.is_over.wait()
    finally:
        await session.close()
