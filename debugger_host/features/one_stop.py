"""Takes away a `tbreak` that has stopped the game."""

from ..model.debugger import Debugger
from ..model.events import Event, Stopped


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Stopped):
            store, met = debugger.breakpoints, event.callstack.breakpoints
            store.set_temporary([each for each in store.temporary if str(each) not in met])

    debugger.subscribe(on_event)
