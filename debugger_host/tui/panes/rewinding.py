"""The timeline's keys that move its cursor. The other panes preview that tick, and Enter goes there."""

import asyncio
from functools import cached_property

from ...errors import CommandError
from ...features.rewind import look_at, return_to_present, snapshot_of
from ...features.timeline import Timeline
from ...model.viewpoint import Viewpoint
from ..keys import key
from ..ui import Ui

_PAGE_TICKS = 30
_LEAPS = 20  # to cross the run


class RewindKeys:
    """For a pane to inherit."""

    ui: Ui

    @cached_property
    def _turn(self) -> asyncio.Lock:
        """A running game takes a moment over its snapshot, and keys that are typed ahead keep their order."""
        return asyncio.Lock()

    @property
    def viewed(self) -> int | None:
        return self.ui.debugger.state(Viewpoint).tick

    def _is_previewing(self) -> bool:
        return self.viewed is not None

    async def move(self, ticks: int = 0, *, leaps: int = 0, to: int | None = None) -> None:
        """At the tick in which the game stands, the preview ends."""
        debugger = self.ui.debugger
        async with self._turn:
            snapshot = await snapshot_of(debugger)
        ticks += leaps * max(snapshot.end // _LEAPS, 1)
        tick = (snapshot.here if self.viewed is None else self.viewed) + ticks if to is None else to
        tick = min(max(tick, 0), snapshot.end if snapshot.shown.is_past else snapshot.here)
        if tick == snapshot.here:
            return_to_present(debugger)
        else:
            look_at(debugger, snapshot, tick)

    @key("enter", hint="go there", when=_is_previewing)
    async def go_there(self) -> None:
        """Go to the start of the tick at the cursor, with the stack and all values."""
        async with self._turn:
            if self.viewed is None:
                raise CommandError("choose a tick first, with the arrows or the mouse")
            self.ui.give(f"goto {self.viewed}")

    @key("left", hint="rewind")
    async def earlier(self) -> None:
        """Look at the tick before, in every pane."""
        await self.move(-1)

    @key("right", hint="later", when=_is_previewing)
    async def later(self) -> None:
        """Look at the tick after."""
        await self.move(1)

    @key("pageup")
    async def page_earlier(self) -> None:
        """Look 30 ticks back; PgDn on."""
        await self.move(-_PAGE_TICKS)

    @key("pagedown")
    async def page_later(self) -> None:
        await self.move(_PAGE_TICKS)

    @key("<")
    async def leap_earlier(self) -> None:
        """Look a twentieth of the run back; > on."""
        await self.move(leaps=-1)

    @key(">")
    async def leap_later(self) -> None:
        await self.move(leaps=1)

    @key("home")
    async def oldest(self) -> None:
        """Look at the first tick."""
        await self.move(to=0)

    @key("end", hint="leave", when=_is_previewing)
    async def leave(self) -> None:
        """End the preview."""
        async with self._turn:
            return_to_present(self.ui.debugger)

    @key("w", hint="worst")
    async def worst(self) -> None:
        """Look at the run's slowest tick."""
        snapshot = await snapshot_of(self.ui.debugger)
        if not (slowest := snapshot.game.state(Timeline).between(0, snapshot.present).slowest):
            raise CommandError("no frame time is known")
        await self.move(to=slowest.tick)

    @key("W", hint="save", when=_is_previewing)
    def save(self) -> None:
        """Write the snapshots to a trace file for Perfetto."""
        self.ui.ask("save as", lambda text: self.ui.run(f"rewind save {text}"), "trace.json")
