"""The graph's keys that move through a game's last ticks."""

from ...features.rewind import look_at, return_to_present, snapshot_of
from ...model.viewpoint import Viewpoint
from ..keys import key
from ..ui import Ui

_PAGE_TICKS = 30


class RewindKeys:
    """For a pane to inherit."""

    ui: Ui

    @property
    def viewed(self) -> int | None:
        return self.ui.debugger.state(Viewpoint).tick

    async def move(self, ticks: int = 0, *, to: int | None = None) -> None:
        """The present is one step after the newest tick."""
        debugger = self.ui.debugger
        snapshot = await snapshot_of(debugger)
        tick = (snapshot.present if self.viewed is None else self.viewed) + ticks if to is None else to
        if tick > snapshot.last:
            return_to_present(debugger)
        else:
            look_at(debugger, snapshot, max(tick, snapshot.first))

    @key("left", hint="rewind")
    async def earlier(self) -> None:
        """Look at the tick before, in every pane."""
        await self.move(-1)

    @key("right", hint="later", when=lambda pane: pane.viewed is not None)
    async def later(self) -> None:
        """Look at the tick after; past the newest is the present."""
        await self.move(1)

    @key("pageup")
    async def page_earlier(self) -> None:
        """Go 30 ticks back; PgDn goes on."""
        await self.move(-_PAGE_TICKS)

    @key("pagedown")
    async def page_later(self) -> None:
        await self.move(_PAGE_TICKS)

    @key("home")
    async def oldest(self) -> None:
        """Look at the oldest tick."""
        await self.move(to=0)

    @key("end", hint="present", when=lambda pane: pane.viewed is not None)
    def present(self) -> None:
        """Return to the present."""
        return_to_present(self.ui.debugger)

    @key("w", hint="worst")
    async def worst(self) -> None:
        """Look at the slowest tick."""
        debugger = self.ui.debugger
        snapshot = await snapshot_of(debugger)
        look_at(debugger, snapshot, max(snapshot.history.times, key=lambda each: each.seconds).tick)

    @key("S", hint="save", when=lambda pane: pane.viewed is not None)
    def save(self) -> None:
        """Save the snapshots as a trace file for Perfetto."""
        self.ui.ask("save as", lambda text: self.ui.run(f"rewind save {text}"), "trace.json")
