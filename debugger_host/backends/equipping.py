"""Completes a plan with the Python that it runs in, and an agent that this Python can import."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace

from ..errors import CommandError
from ..text import safe_line
from .interpreters import Choice, choose_python, find_script, is_our_python, python_of_script
from .launch import LaunchPlan


def say_on_console(text: str) -> None:
    print(f"hitstop: {text}", file=sys.stderr, flush=True)


async def equipped(plan: LaunchPlan, say: Callable[[str], object] = say_on_console) -> LaunchPlan:
    """`say` hears of the work that a new kind of Python takes. Raises CommandError."""
    choice = choose_python(plan.python, _folder_of(plan))
    name = plan.target[0]
    if not (plan.replay or name == "-m" or os.path.exists(name)):
        script, choice = _console_script(name, choice)
        plan = replace(plan, target=[script, *plan.target[1:]])
    if is_our_python(choice.python):
        return replace(plan, python=choice.python)
    notice = choice.reason and safe_line(f"the game runs in {choice.python}, {choice.reason}")
    plan = replace(plan, python=choice.python, notice=notice)
    if not plan.has_agent:
        return plan
    from .lending import inspect_python, lend_agent  # here, so that other launches do not wait for it

    python = await inspect_python([plan.python, *plan.python_arguments], plan.cwd)
    return replace(plan, agent=await lend_agent(python, say))


def _folder_of(plan: LaunchPlan) -> str:
    place = plan.replay.root if plan.replay else plan.target[0]
    if not os.path.exists(place):
        return plan.cwd or os.curdir
    return place if os.path.isdir(place) else os.path.dirname(os.path.abspath(place))


def _console_script(name: str, choice: Choice) -> tuple[str, Choice]:
    if not (script := find_script(name, choice.python)):
        nor = "" if os.path.dirname(name) or name.endswith(".py") else ", and no command of that name"
        raise CommandError(f"there is no file {name}{nor}")
    try:
        its_own = python_of_script(script)
    except OSError as error:
        raise CommandError(f"cannot read {script}: {error.strerror}") from error
    if choice.reason and its_own and its_own != choice.python and shutil.which(its_own):
        return script, Choice(its_own, f"as {name} does")
    return script, choice
