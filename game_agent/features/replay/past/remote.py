"""For a host on another machine, the live game starts the spawner: its Python and its assets are here."""

import sys

from .....protocol.key import VARIABLE
from .....protocol.messages.base import Done, Failure
from .....protocol.messages.past import StartSpawner
from ....control.dispatch import Dispatcher, Later
from ....runtime.faults import guarded
from ....runtime.flags import Flags
from ....runtime.private_imports import private_imports
from ....runtime.threads import spawn
from ..recorded_run import RecordedRun

# The game must never meet a child that it did not start, so a go-between starts the spawner and exits.
_GO_BETWEEN = "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"


def start_spawner_on_request(dispatcher: Dispatcher, run: RecordedRun, flags: Flags, key: str) -> None:
    def start(request: StartSpawner) -> None:
        with private_imports():
            import subprocess

            from .processes import program_for

        values = flags.for_child() | {"+replayfile": run.file.path, "+replaymode": "spawner"}
        values.pop("+breakpointsfile", None)
        command, env = program_for(run.header, Flags(values), request.launch)
        try:
            subprocess.run(
                [sys.executable, "-I", "-S", "-c", _GO_BETWEEN, *command],
                cwd=run.header.cwd,
                env=env | {VARIABLE: key},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=True,
            )
        except (OSError, subprocess.CalledProcessError) as error:
            dispatcher.reply(request, Failure(f"the game cannot start a replay of itself: {error}"))
        else:
            dispatcher.reply(request, Done())

    def on_request(request: StartSpawner) -> Later:
        spawn(guarded(lambda: start(request)))
        return Later()

    dispatcher.handle(StartSpawner, on_request)
