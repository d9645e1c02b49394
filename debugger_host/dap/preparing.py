"""What an editor asks before it starts a session. None of it needs a game, or runs anything."""

import asyncio
import os
import sys
from contextlib import closing

from ..text import safe_line, shortened
from .arguments import Arguments
from .framing import Json
from .session import Session, request

_VERSION = 1  # of the requests whose names start with `hitstop/`
_LONGEST_COMMAND = 300


@request("hitstop/about")
async def about(_: Session, __: Arguments) -> Json:
    return {"version": _VERSION}


@request("hitstop/recording")
async def recording(_: Session, arguments: Arguments) -> Json:
    from ...recording.reader import open_recording  # here, so that a launch does not wait for them
    from ...recording.trust import is_own

    with closing(open_recording(arguments.text("path"))) as found:
        return {"isOwn": is_own(found)}


@request("hitstop/processes")
async def processes(_: Session, __: Arguments) -> Json:
    return {"processes": await asyncio.to_thread(_own_pythons)}


def _own_pythons() -> list[Json]:
    """The newest first."""
    import psutil  # here, so that a launch does not wait for it

    user = psutil.Process().username()
    facts = ["pid", "ppid", "exe", "username", "cmdline", "create_time"]
    found = [each.info for each in psutil.process_iter(facts)]
    if sys.platform == "win32":  # there a venv's python.exe only waits for the real one, with its arguments
        starters = {(it["ppid"], *(it["cmdline"] or ())[1:]) for it in found}
        found = [it for it in found if (it["pid"], *(it["cmdline"] or ())[1:]) not in starters]
    return [
        {"pid": it["pid"], "command": shortened(safe_line(" ".join(it["cmdline"] or ())), _LONGEST_COMMAND)}
        for it in sorted(found, key=lambda it: -(it["create_time"] or 0))
        if os.path.basename(it["exe"] or "").lower().startswith("python")
        and it["username"] == user
        and it["pid"] != os.getpid()
    ]
