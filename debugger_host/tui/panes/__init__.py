'''The panes. Each module here defines a subclass of `Pane`, and is found without being listed anywhere.

    class ScorePane(Pane):
        title = "Score"
        place = Place.CORNER  # the part of the screen where it is a tab
        order = 60            # among all panes; it decides the digit that shows this one
        score = ""

        async def watch(self, game: Game) -> None:  # cancelled when the pane is hidden
            while True:
                self.score = (await game.evaluate("score")).value
                self.ui.redraw()
                await asyncio.sleep(0.5)

        def draw(self) -> list[Line]:  # at most self.height lines; each is cut to self.width
            return [[("class:dim", "score "), ("class:number", self.score)]]

        @key("enter", hint="inspect")
        def inspect(self) -> None:
            """Open the score in the tree."""
            self.ui.inspect("score")

| for | see |
|---|---|
| what a pane is told: shown, hidden, resized, events, keys, clicks | pane_base.py |
| what it can ask for: a redraw, a command, a question, the tree, a source line | ui.py |
| rows with a cursor that keys and the mouse move | listing.py |
| pictures in half blocks | picture.py |
| measuring, cutting and wrapping text | lines.py |
| the style classes | theme.py |

Whatever a pane draws is made safe for the terminal, so it can pass on a game's text as it is.
'''

import importlib
import pkgutil

from ..pane import Pane


def find_panes() -> list[type[Pane]]:
    modules = [importlib.import_module(each.name) for each in pkgutil.iter_modules(__path__, __name__ + ".")]
    found = [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Pane) and kind.__module__ == module.__name__
    ]
    return sorted(found, key=lambda kind: (kind.order, kind.title))
