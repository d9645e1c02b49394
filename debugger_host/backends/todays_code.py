"""Where a recorded game's code is today: a project may have moved, or have several checkouts."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ...protocol.errors import LocalError
from .launch import LaunchPlan
from .replay import Replay


def plan_for_today(replay: Replay, python: str) -> LaunchPlan:
    """What the working folder holds comes before what is at the recorded place. Raises LocalError."""
    header, here, plan = replay.header, Path.cwd(), replay.plan(python)
    if header.arguments[0] == "-m":
        top = "".join(header.arguments[1:2]).partition(".")[0]
        is_here = (here / top).is_dir() or (here / f"{top}.py").is_file()
        return replace(plan, cwd=str(here)) if is_here else plan
    then = os.path.normpath(os.path.join(header.cwd, header.arguments[0]))
    if os.path.exists(then) and Path(then).resolve().is_relative_to(here):
        return plan
    script, folder = _parts(then), _parts(header.cwd)
    for start in range(len(script)):  # the longest end of its path that is here
        if os.path.exists(found := here.joinpath(*script[start:])):
            cwd = here.joinpath(*folder[start:]) if folder[:start] == script[:start] else here
            cwd = cwd if cwd.is_dir() else here
            name = str(found) if os.path.isabs(header.arguments[0]) else os.path.relpath(found, cwd)
            return replace(plan, target=[name, *header.arguments[1:]], cwd=str(cwd))
    if os.path.exists(then):
        return plan if plan.cwd else replace(plan, target=[then, *header.arguments[1:]])
    name = replay.shown("".join(script[-1:]))
    raise LocalError(f"{replay.name} is a run of {name}, which is neither in this folder nor where it was")


def _parts(path: str) -> list[str]:
    """Of a path from any system, with no drive."""
    return [part for part in re.split(r"[\\/]", path) if part and part != ".." and not part.endswith(":")]
