"""What `hitstop demo` does with no terminal: it gives the commands itself, and shows them."""

from contextlib import suppress
from pathlib import Path

from .errors import CommandError
from .line_mode import LineMode
from .model.debugger import Debugger
from .model.events import Noticed

_BREAKPOINT = "Tank.fire"
_FILE_LINE = "World.shoot_down"


class Tour:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._lines = LineMode(debugger, as_json=False)

    async def run(self) -> None:
        path = self._debugger.breakpoints.path
        before = path.read_bytes() if path.is_file() else None
        try:
            await self._show_around(path)
        except OSError as error:
            raise CommandError(f"the tour cannot edit {path}: {error.strerror}") from error
        finally:
            with suppress(OSError):
                if before is None:
                    path.unlink()
                else:
                    path.write_bytes(before)

    async def _show_around(self, path: Path) -> None:
        await self._give()
        self._say("A tour of Hitstop, on a game that is playing itself. In a terminal you give the commands.")
        self._say("Break where the tank fires, and let the game run.")
        await self._give(f"break {_BREAKPOINT}", "continue")
        self._say("Step, and look around.")
        await self._give("next", "next", "where", "print self.rect", "print world.saucers[0]")
        await self._give(f"delete {_BREAKPOINT}")
        self._say(f"Add the line {_FILE_LINE} to {path.name}, as an editor would, and resume.")
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{_FILE_LINE}\n")
        await self._give("breakpoints", "continue", "print saucer", "finish", "print self.score")
        self._say("Run 30 game frames.")
        await self._give(f"delete {_FILE_LINE}", "tick 30", "hud")
        self._say("That is the tour. docs/tutorial.md hunts down the game's one bug.")

    def _say(self, text: str) -> None:
        self._lines.show(Noticed(f"\n# {text}"))

    async def _give(self, *commands: str) -> None:
        debugger = self._debugger
        await debugger.until(lambda: not debugger.is_launching)
        for command in commands:
            self._lines.show(Noticed(f"(hitstop) {command}"))
            await self._lines.give(command)
        if not debugger.current or not debugger.current.is_live:
            raise CommandError("the demo game ended before the tour did")
