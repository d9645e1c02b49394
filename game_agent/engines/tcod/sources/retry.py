"""tcod in a retry. Its window is real from the start, and shows a few of the frames that pass."""

from ...kit import CffiLibrary, FedClock, Retry, really
from ..clock import Clock
from ..event import Event
from ..events import Events
from ..frames import Frames
from . import font
from .input import Input
from .tables import LASTING_EFFECTS, LAYOUT, TILE_AT

_ENDINGS = {
    "KEY_DOWN": "KEY_UP",
    "MOUSE_BUTTON_DOWN": "MOUSE_BUTTON_UP",
    "WINDOW_FOCUS_LOST": "WINDOW_FOCUS_GAINED",
}


class TcodRetry:
    def __init__(
        self, retry: Retry, library: CffiLibrary, frames: Frames, events: Events, input: Input, clock: Clock
    ) -> None:
        self._library, self._events, self._clock = library, events, clock
        self._time = FedClock(retry, "tcod.SDL_GetTicksNS", 1e9)
        self._endings: dict[tuple[str, int], Event] = {}  # of what the recorded player holds
        retry.use(really, font.NAME, TILE_AT.name, *(f"tcod.{name}" for name in (*LASTING_EFFECTS, *LAYOUT)))
        retry.patcher.replace(frames, "is_shown", False)
        retry.patcher.replace(input, "fed", self._note)
        for step in (frames.show, self._ignore_player):
            retry.showing.add(step)
        for step in (self._ignore_player, input.freshen_chance, self._go_on):
            retry.arriving.add(step)

    def _note(self, event: Event) -> None:
        which = getattr(event.part, "scancode", getattr(event.part, "button", 0))
        if ending := _ENDINGS.get(event.name):
            kind = getattr(self._library.plain, f"SDL_EVENT_{ending}")
            self._endings[ending, which] = last = Event.load(self._library, [kind, *event.save()[1:]])
            for name in ("down", "repeat"):
                if hasattr(last.part, name):
                    setattr(last.part, name, False)
        else:
            self._endings.pop((event.name, which), None)
        if event.part.timestamp > self._time.now():
            self._time.note(event.part.timestamp)

    def _ignore_player(self) -> None:
        self._events.sort_new_events()
        self._events.due.clear()

    def _go_on(self) -> None:
        self._clock.go_on_from(int(self._time.now()))
        for event in self._endings.values():
            event.part.timestamp = self._clock.now()
            self._events.due.append(event)
