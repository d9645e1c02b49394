"""A fault in any part of the host is reported once, and everything else goes on."""

import asyncio
import threading

import pytest

from hitstop.debugger_host.backends.launch import LaunchPlan
from hitstop.debugger_host.commands import Runner, parse
from hitstop.debugger_host.features import make_debugger
from hitstop.debugger_host.model.events import Noticed
from hitstop.debugger_host.model.game import Phase
from hitstop.protocol.messages.control import SendCallstack
from support.host import GAMES, PATIENCE


def fail(*_):
    raise ZeroDivisionError("the planted fault")


def fail_first(monkeypatch, owner, name):
    """The method raises on its first two calls, and then works."""
    plain, failures = getattr(owner, name), [fail, fail]
    monkeypatch.setattr(owner, name, lambda *arguments: (failures.pop() if failures else plain)(*arguments))


def fail_after(monkeypatch, owner, name):
    plain = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: fail(plain(*arguments)))


async def failing_task():
    fail()


PLANTS = {
    "listener": lambda debugger, _: debugger.subscribe(fail),
    "message handler": lambda debugger, _: debugger.handle(SendCallstack, fail),
    "delivery": lambda debugger, patch: fail_after(patch, debugger, "on_message"),
    "poll": lambda debugger, patch: fail_first(patch, debugger.breakpoints, "poll"),
    "check on a game": lambda debugger, patch: patch.setattr(debugger, "_check_on", fail),
    "server's round": lambda debugger, patch: fail_first(patch, debugger.server, "_keep_alive"),
    "packet": lambda debugger, patch: fail_first(patch, debugger.server, "_on_packet"),
    "task": lambda debugger, _: [debugger.spawn(failing_task()) for _ in range(2)],
    "callback": lambda *_: [asyncio.get_running_loop().call_soon(fail) for _ in range(2)],
    "thread": lambda *_: [threading.Thread(target=fail).start() for _ in range(2)],
}


@pytest.mark.parametrize("part", PLANTS)
def test_the_breakpoints_file_still_stops_the_game(part, tmp_path, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)  # the host replaces it
    file, errors = tmp_path / "breakpoints.txt", []

    def on_event(event):
        if isinstance(event, Noticed) and event.is_error:
            errors.append(event.message)

    async def debug():
        debugger = make_debugger(file, holds_games=False)
        debugger.faults.catch_strays()
        debugger.listen("127.0.0.1", 0)
        PLANTS[part](debugger, monkeypatch)
        debugger.subscribe(on_event)  # after a listener that raises
        debugger.launch(LaunchPlan([str(GAMES / "core/endless.py")]))
        try:
            await debugger.until(lambda: debugger.current)
            for text in ("update\n", "update if True\n"):
                file.write_text(text)
                await debugger.until(lambda: debugger.game.phase is Phase.STOPPED)
                assert debugger.game.callstack.breakpoints == [text.strip()]
                file.write_text("")
                await Runner(debugger).run(parse("continue"))
            await debugger.until(lambda: errors)
        finally:
            await debugger.close()

    asyncio.run(asyncio.wait_for(debug(), PATIENCE))
    [error] = errors
    assert error.startswith("a fault in the host, which goes on") and "the planted fault" in error


def test_a_command_that_faults_is_answered_each_time(tmp_path, monkeypatch):
    answers = []

    async def give():
        debugger = make_debugger(tmp_path / "breakpoints.txt", holds_games=False)
        monkeypatch.setattr(debugger.breakpoints, "put", fail)
        runner = Runner(debugger)
        for line in ("break update", "break update", "breakpoints"):
            await runner.submit(parse(line), answers.append, answers.append, stop_seconds=0)

    asyncio.run(give())
    assert ["the planted fault" in each for each in answers[:2]] == [True, True]
    assert answers[2].value == "no breakpoints"
