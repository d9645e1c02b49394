"""`hitstop replay --verify` and `hitstop test`: play recordings unseen, and tell how they went."""

import argparse
import asyncio
import json
import sys
from contextlib import closing

from ..protocol.errors import LocalError
from .backends.equipping import equipped, say_on_console
from .backends.launch import LaunchPlan
from .backends.replay import Replay
from .backends.unseen import play_unseen
from .errors import CommandError
from .model.events import Diverged, Event, Noticed, Result
from .text import safe_lines

_AS_COMPARED = "as far as it is checked: variables go by samples, and a library's own state is not seen"


def verify(options: argparse.Namespace) -> int:
    [name] = options.target
    try:
        with closing(Replay(name, is_trusted=options.trust)) as replay:
            outcome, errors = play_unseen(replay, _plan_of(replay, options), options.timeout)
    except LocalError as error:
        if not options.json:
            raise
        _show(options, Noticed(str(error), is_error=True))
        return 1
    if outcome.is_good:
        early = replay.why_ended and f"it ends before the game did: {replay.why_ended}"
        exact = f"{name} is exact to its end, at tick {outcome.tick}, {_AS_COMPARED}"
        text = "; ".join(filter(None, (exact, early)))
        text += f"; {outcome.message}" if outcome.message else ""
    elif outcome.message.startswith(f"{name} "):  # it names its damage
        text = f"{outcome.message}; what is whole is exact, to tick {outcome.tick}, {_AS_COMPARED}"
    else:
        text = f"{name} departs from the recorded run at tick {outcome.tick}: {outcome.message}"
        if options.json:
            _show(options, Diverged(outcome.tick, outcome.message))
    _show_errors(errors, only_ours=outcome.is_good)
    plain = {"file": name, "exact": outcome.is_good, "tick": outcome.tick, "message": outcome.message}
    _show(options, Result(text, plain, "verify"))
    return 0 if outcome.is_good else 1


def test(options: argparse.Namespace) -> int:
    """One file that fails does not hold up the rest."""
    passed = [_test_one(options, name) for name in options.target]
    return 0 if all(passed) else 1


def _test_one(options: argparse.Namespace, name: str) -> bool:
    try:
        with closing(Replay(name, is_trusted=options.trust)) as replay:
            plan = _plan_of(replay, options)
            outcome, errors = play_unseen(replay, plan, options.timeout, is_test=True)
    except LocalError as error:
        _show(options, Noticed(str(error), is_error=True))
        return False
    _show_errors(errors, only_ours=outcome.is_good)
    text = f"{name} {'passes, to' if outcome.is_good else 'fails at'} tick {outcome.tick}"
    text += f": {outcome.message}" if outcome.message else ""
    plain = {"file": name, "passed": outcome.is_good, "tick": outcome.tick, "message": outcome.message}
    _show(options, Result(text, plain, "test"))
    return outcome.is_good


def _plan_of(replay: Replay, options: argparse.Namespace) -> LaunchPlan:
    try:
        plan = asyncio.run(equipped(replay.plan(options.python)))
    except CommandError as error:
        raise LocalError(str(error)) from error
    if plan.notice:
        say_on_console(plan.notice)
    return plan


def _show_errors(errors: str, *, only_ours: bool) -> None:
    lines = errors.splitlines(keepends=True)
    sys.stderr.writelines(line for line in lines if line.startswith("hitstop: ") or not only_ours)


def _show(options: argparse.Namespace, event: Event) -> None:
    text = json.dumps(event.as_json()) if options.json else safe_lines(event.as_text() or "")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    print(text, flush=True)
