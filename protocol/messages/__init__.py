"""The typed messages, one module for each topic. Importing a module registers its ids.

-1 to -112     the core table
-200 to -202   the link's own pieces
-210 to -299   further core messages
-300 to -399   logs, checks and errors
-400 to -499   ticks, their costs and their drawing
-500 to -599   reload and watchpoints
-600 to -699   recording and replay; `questions` is imported only where it is needed
"""

from . import (
    breakpoints,
    control,
    costs,
    drawing,
    inspection,
    live,
    logs,
    output,
    past,
    pictures,
    recording,
    session,
    sources,
    ticks,
)

__all__ = [
    "breakpoints",
    "control",
    "costs",
    "drawing",
    "inspection",
    "live",
    "logs",
    "output",
    "past",
    "pictures",
    "recording",
    "session",
    "sources",
    "ticks",
]
