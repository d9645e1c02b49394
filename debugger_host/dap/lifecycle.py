"""From `initialize` to `disconnect`."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ...protocol.key import VARIABLE
from ...protocol.messages.control import DebugResume, DebugStepIn
from ..backends.equipping import equipped
from ..backends.launch import LaunchPlan, describe_end
from ..errors import CommandError
from ..features import make_debugger
from ..features.invitations import invite_game
from ..features.reload import set_auto
from ..model.events import Changed, Event, Exited, Joined
from ..model.game import Game, Phase
from ..model.topics import Topic
from ..text import counted
from . import breakpoints, ending, reporting
from .arguments import Arguments
from .configuration import Settings, read_address, read_folder, read_plan, read_process
from .framing import Json
from .session import CAPABILITIES, Session, request

_USUAL_PORT = 8000
_ONLY_AFTER_LAUNCH = ("supportsRestartRequest", "supportsTerminateRequest", "supportTerminateDebuggee")


@dataclass
class _Lifecycle:
    launch: Arguments | None = None
    is_configured: bool = False
    quitting: asyncio.Task[None] | None = None


@request("initialize", leads_events=True)
async def initialize(session: Session, arguments: Arguments) -> Json:
    if arguments.text("pathFormat", "path") != "path":
        raise CommandError('Hitstop takes only "pathFormat": "path"')
    session.first_line = int(arguments.flag("linesStartAt1", True))
    session.first_column = int(arguments.flag("columnsStartAt1", True))
    session.editor_supports = {name for name, value in arguments.values.items() if value is True}
    session.is_vscode = arguments.text("clientID", "") == "vscode"
    session.event("initialized")  # breakpoints may come before or after `launch`
    return CAPABILITIES


@request("launch")
async def launch(session: Session, arguments: Arguments) -> None:
    plan = read_plan(arguments)
    _refuse_a_second_start(session)
    session.state(Settings).read(arguments, plan.cwd or "")
    # A key for this session alone works whatever the game's or the terminal's environment says.
    os.environ[VARIABLE] = os.urandom(32).hex()
    _open(session, "127.0.0.1", 0)
    await _start(session, arguments, plan)


@request("attach")
async def attach(session: Session, arguments: Arguments) -> None:
    pid = read_process(arguments)
    address, port = read_address(arguments, 0 if pid else _USUAL_PORT)  # an invited game is told which
    _refuse_a_second_start(session)
    session.state(Settings).read(arguments, read_folder(arguments))
    _open(session, address, port)
    if pid:
        from ..backends.joining import find_running_game  # here, so that a launch does not wait for it

        await invite_game(await find_running_game(pid), session.debugger)
    else:
        _say_how_to_join(session)
    session.event("capabilities", capabilities=dict.fromkeys(_ONLY_AFTER_LAUNCH, False))


@request("configurationDone", leads_events=True, supportsConfigurationDoneRequest=True)
async def configuration_done(session: Session, _: Arguments) -> None:
    session.state(_Lifecycle).is_configured = True
    for game in session.live_games:
        _release(session, game)


@request("restart", supportsRestartRequest=True)
async def restart(session: Session, arguments: Arguments) -> None:
    debugger, lifecycle = session.debugger, session.state(_Lifecycle)
    if not (debugger.process and lifecycle.launch) or session.has_left_games:
        raise CommandError("only a game that this session launched can be restarted")
    newest = arguments.part("arguments") if "arguments" in arguments else lifecycle.launch
    plan = read_plan(newest)
    session.state(Settings).read(newest, plan.cwd or "")
    await debugger.kill()
    session.state(ending.Ending).has_terminated = False
    _use_settings(session)
    try:
        await _start(session, newest, plan)
    except CommandError:
        ending.terminate(session)
        raise


@request("terminate", leads_events=True, supportsTerminateRequest=True)
async def terminate(session: Session, _: Arguments) -> None:
    await _leave(session)


@request("disconnect", supportTerminateDebuggee=True)
async def disconnect(session: Session, arguments: Arguments) -> None:
    if not arguments.flag("terminateDebuggee", True) and session.model:
        await session.await_launch()
        for game in session.model.live_games:
            if game.was_launched and not game.is_past:
                await session.model.detach(game)
    await _leave(session)
    session.is_over.set()


def _say_how_to_join(session: Session) -> None:
    server = session.debugger.server
    flags = f"+debuggerhostname {'HOST' if server.address == '0.0.0.0' else server.address}"
    advice = f"start one with: python -m hitstop.game_agent GAME.py {flags} +debuggerport {server.port}"
    session.output("console", f"waiting for a game on {server.address}:{server.port}; {advice}\n")


def _refuse_a_second_start(session: Session) -> None:
    if session.model:
        raise CommandError("this session has had its launch or attach")


def _open(session: Session, address: str, port: int) -> None:
    debugger = make_debugger(session.state(Settings).breakpoints_file, holds_games=True)
    debugger.faults.catch_strays()
    debugger.subscribe(partial(_on_event, session))
    debugger.before_launch.insert(0, lambda _: ending.on_launch(session))  # before the past is left
    debugger.listen(address, port)
    session.model = debugger
    _use_settings(session)
    if saved := debugger.breakpoints.active:
        where = f"{debugger.breakpoints.path} adds {counted(len(saved), 'breakpoint')}"
        session.output("console", f"{where}; /breakpoints lists them\n")
    breakpoints.start(session)
    session.state(_Lifecycle).quitting = asyncio.create_task(
        _await_quit(session)
    )  # it outlives the model's tasks


def _use_settings(session: Session) -> None:
    settings = session.state(Settings)
    session.debugger.steps_into_libraries = not settings.just_my_code
    session.debugger.sources.roots = settings.roots
    if settings.reloads:
        set_auto(session.debugger, True)


async def _start(session: Session, arguments: Arguments, plan: LaunchPlan) -> None:
    debugger, kind = session.debugger, "" if plan.replay else session.state(Settings).terminal
    session.state(_Lifecycle).launch = arguments
    plan = await equipped(plan, lambda text: session.output("console", f"{text}\n"))
    if session.has_left_games:
        raise CommandError("the session ended before the game could start")
    plan = replace(plan, env=plan.env | {VARIABLE: os.environ[VARIABLE]})
    if kind and "supportsRunInTerminalRequest" in session.editor_supports:
        from .terminal import Terminal  # here, so that other launches do not wait for its imports

        terminal = Terminal(session, kind, plan.cwd or "")
        debugger.launch(replace(plan, start_elsewhere=terminal.start))
        if arguments.flag("redirectOutput"):
            debugger.server.launches.clear()  # so the game sends a copy over the link
        await asyncio.shield(terminal.opening)
    else:
        if kind:
            session.output("console", "this editor offers no terminal, so the game's output comes here\n")
        debugger.launch(plan)


def _release(session: Session, game: Game) -> None:
    async def go() -> None:
        stops = session.state(Settings).stop_on_entry
        game.state(reporting.NextStop).reason = "entry" if stops else ""
        with suppress(CommandError):  # it has been paused, or has ended
            await game.go(DebugStepIn(0) if stops else DebugResume(0))

    if (
        game.phase is Phase.HELD
        and game is session.debugger.current
        and session.state(_Lifecycle).is_configured
    ):
        session.debugger.spawn(go())


def _on_event(session: Session, event: Event) -> None:
    if not (debugger := session.model):  # it is still being opened
        reporting.say(session, event)
        return
    reporting.report(session, event)
    if type(event) is Joined:
        _release(session, event.game)
    elif isinstance(event, Exited):
        _on_exit(session, event)
    elif event == Changed(Topic.GAMES):
        ending.on_games_changed(session)
        if debugger.current and debugger.current.phase is Phase.DETACHED and not debugger.live_games:
            ending.terminate(session)


def _on_exit(session: Session, end: Exited) -> None:
    process, others = session.debugger.process, session.debugger.live_games
    if process and process.was_killed:  # for a restart, or because the editor is leaving
        return
    if process and not end.game and process.plan.has_agent:
        advice = f"if the error is not the game's own, look at the options of {process.plan.python}"
        session.output("console", f"the game ended before it joined; {advice}\n")
    is_the_main_one = (not end.game or end.game.was_launched) if process else not others
    code = end.code if is_the_main_one else None
    if all(it.origin and not it.origin.is_live for it in others) and (not process or process.ended.done()):
        ending.on_last_exit(session, end, code)
    elif code is not None:
        session.event("exited", exitCode=code)


async def _await_quit(session: Session) -> None:
    await session.debugger.has_quit.wait()
    await _leave(session)


async def _leave(session: Session) -> None:
    process = session.model.process if session.model else None
    was_running = process and not process.ended.done() and not process.was_killed
    await session.leave_games()
    if process and was_running and process.was_killed:
        session.event("exited", exitCode=describe_end(process.ended.result())[0])
    ending.terminate(session)
