"""A pane that uses all that the seam offers. The test puts it among the others."""

import asyncio

from hitstop.debugger_host.model.events import Changed, Dropped, Logged
from hitstop.debugger_host.model.topics import Topic
from hitstop.debugger_host.model.viewpoint import Viewpoint
from hitstop.debugger_host.tui.keys import key
from hitstop.debugger_host.tui.pane import Pane
from hitstop.debugger_host.tui.pane_base import Place


class ProbePane(Pane):
    title = "Probe"
    place = Place.CORNER
    order = 41
    clicked = None
    is_broken = False

    async def watch(self, game):
        try:
            await game.evaluate("print('watching')", statements=True)
            await asyncio.Event().wait()
        finally:
            await game.evaluate("print('hidden')", statements=True)

    def draw(self):
        assert not self.is_broken
        return [[("", f"size {self.width}x{self.height}")], [("", f"clicked {self.clicked} \x1b[2J")]]

    def on_click(self, x, y):
        self.clicked = x, y

    @key("i", hint="inspect")
    def inspect(self):
        self.ui.inspect("{'clock': [time.monotonic_ns()]}", "the world")

    @key("r")
    def rewind(self):
        for tick in (5, 6, 7):
            self.debugger.emit(Logged(self.debugger.game, "info", "test", f"said at {tick}", tick=tick))
        self.debugger.emit(Dropped("some were lost", counts={"debug": 1200, "info": 34}))
        self.debugger.state(Viewpoint).tick = 6
        self.debugger.emit(Changed(Topic.VIEWPOINT))

    @key("x")
    def fail(self):
        self.is_broken = True
