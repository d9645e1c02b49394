"""Events from outside. They are taken at `EventDispatcher.dispatch_event`, their last step before a handler.

So it does not matter which platform made one, or whether a queue or a stop has held it back. An event that
the game has made itself may carry any object. Only its turn is recorded, and a replay has the event already.
"""

import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakMethod

from ...kit import Nature, Source, as_game, gate, give_up, intercept
from ..versions import current_context, player_name
from .doors import Call, Doors, is_test, leave_out
from .turns import TURN

EVENT, _QUEUED, _POSTED = "an event of pyglet's", "an event that the game queued", "an event that was posted"
OVERRIDDEN, DRAW = "an event for the game's dispatch_event", "a frame that the screen asked for"
GAMES_OWN = _QUEUED, _POSTED, TURN, "the closing of a window"
_TYPED = ("on_key_press", "on_text")
_MOST_EQUAL_WAITS = 20


class _Queued(str):
    """The name of an event that the game has put in a window's queue."""

    __slots__ = ()


class _Posted:
    """Takes the place of a dispatcher in the loop's queue."""

    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = dispatcher

    def dispatch_event(self, *event: Any) -> None:
        gate.call_back(_POSTED, None, self.dispatcher.dispatch_event, *event)


class Events:
    def __init__(self, doors: Doors, sift: Call) -> None:
        """`sift(dispatch, window, *event)` keeps from the game what is the debugger's, or came in a stop."""
        self._sift = sift
        # For an argument that is not plain data: each returns None if it is not of its kind.
        self.save_argument: Callable[[Any], object] = lambda argument: None
        self.load_argument: Callable[[Any], object] = lambda data: None
        self.lets_in: Callable[[str], bool] = lambda name: True  # a retry keeps real input out
        self._doors, self._things = doors, doors.things
        self._posted: deque[tuple[_Posted, tuple[Any, ...]]] = deque()  # in a replay
        self.post_overdue: Callable[[], object] = lambda: None  # in a test
        self._timeout: float | None = 0
        self._waits = 0
        self._has_text = False
        self._overriders: list[type] = []
        gate.callbacks |= {
            EVENT: lambda data: self._give(self._dispatch, *data),
            OVERRIDDEN: lambda data: self._give(lambda it, *event: as_game(it.dispatch_event, *event), *data),
            DRAW: lambda data: self._give(draw_for_screen, *data),
            _QUEUED: lambda data: self._give(self._give_queued, *data),
            _POSTED: self._give_posted,
        }

    def hook_dispatchers(self, module: Any) -> None:
        self._dispatch: Call = module.EventDispatcher.dispatch_event
        if not gate.is_replay:
            intercept(module.EventDispatcher, "dispatch_event", self._on_dispatch)

    def hook_windows(self, module: Any) -> None:
        self._base_window = module.BaseWindow
        if not gate.is_replay:
            intercept(module.BaseWindow, "dispatch_event", self._mark_if_queued)

    def meet_window(self, window: Any) -> None:
        """A `dispatch_event` of the game's is the first of its code that an event reaches."""
        kind = type(window)
        if kind.dispatch_event is not self._base_window.dispatch_event and kind not in self._overriders:
            self._overriders.append(kind)
            intercept(kind, "dispatch_event", self._before_override)

    def hook_loop(self, app: Any) -> None:
        loop, declare = app.PlatformEventLoop, self._doors.declare
        declare(loop, "step", "pyglet.app", replayed=self._after_step, otherwise=False, lets_events_in=True)
        declare(
            loop, "dispatch_posted_events", "pyglet.app", replayed=self._post_the_rest, lets_events_in=True
        )
        sleep = Source("pyglet.app.sleep", spare=lambda last, _, loop, timeout: loop._has_exit)
        gate.declare(app.EventLoop, "sleep", sleep)
        leave_out(loop, "notify")
        intercept(loop, "post_event", self._on_post)
        self._post = Source(
            "pyglet.app.post_event", Nature.ORDER, load=self._keep_posted, spare=self._keep_posted, leads=True
        )
        if hasattr(app.EventLoop, "_dispatch_platform_draw"):
            intercept(app.EventLoop, "_dispatch_platform_draw", self._on_draw)
        if hasattr(loop, "nsapp_start"):
            intercept(loop, "nsapp_start", _on_native_loop)

    # Live.

    def _on_dispatch(self, plain: Call, /, dispatcher: Any, event_type: Any, *args: Any) -> Any:
        is_queued = type(event_type) is _Queued
        name = str(event_type) if is_queued else event_type
        if not gate.is_in_door:
            return as_game(plain, dispatcher, name, *args)
        if (number := self._things.number_of(dispatcher)) is None:
            if _has_foreign_handler(dispatcher, name):
                give_up(f"{name} came to a {type(dispatcher).__name__}, whose events cannot be recorded")
            return as_game(plain, dispatcher, name, *args)
        label, event = (_QUEUED, []) if is_queued else (EVENT, [name, *args])
        return self._call_back(label, number, event, plain, dispatcher, name, *args)

    def _before_override(self, plain: Call, /, *event: Any) -> Any:
        return self._sift(partial(self._on_override, plain), *event)

    def _on_override(self, plain: Call, window: Any, /, *event: Any) -> Any:
        if not gate.is_in_door or (number := self._things.number_of(window)) is None:
            return as_game(plain, window, *event)
        return self._call_back(OVERRIDDEN, number, list(event), plain, window, *event)

    def _call_back(self, label: str, number: int, event: list[Any], plain: Call, *args: Any) -> Any:
        if event and not self.lets_in(event[0]):
            return None
        if not self._has_text and event and event[0] in _TYPED and (tape := gate.tape):
            self._has_text = True
            tape.note("holds", "typed text")
        saved = [{"object": data} if (data := self.save_argument(it)) else it for it in event]
        is_current = number in self._things.watched and current_context() is args[0]._context
        try:
            return gate.call_back(
                label, [number, saved, self._things.changes(number), is_current], plain, *args
            )
        finally:
            self._doors.postponed.catch_up()  # the platform goes on, and must not miss what a stop has read

    def _mark_if_queued(self, plain: Call, window: Any, /, *event: Any) -> Any:
        will_wait = window._enable_event_queue and not window._allow_dispatch_event
        if will_wait and event and type(event[0]) is str and _is_games_call():
            event = (_Queued(event[0]), *event[1:])
        return as_game(plain, window, *event)

    def _on_post(self, plain: Call, /, loop: Any, dispatcher: Any, event: str, *args: Any) -> None:
        if _is_games_call():
            gate.read(self._post, plain, loop, _Posted(dispatcher), event, *args)
        elif not gate.is_replay:
            gate.unrecorded(plain, loop, dispatcher, event, *args)

    def _on_draw(self, plain: Call, loop: Any, window: Any, dt: float) -> Any:
        """pyglet 3 on macOS draws when the screen says so, from within the pump."""
        if not gate.is_in_door or (number := self._things.number_of(window)) is None:
            return as_game(plain, loop, window, dt)
        return self._call_back(DRAW, number, ["draw", dt], lambda it: as_game(plain, loop, it, dt), window)

    # In a replay. Edited code may lack what an event was for.

    def _give(self, give: Call, number: int, event: list[Any], changes: Any, is_current: bool) -> None:
        self._things.apply(changes, number)
        if (dispatcher := self._things.get(number)) is None:
            return
        if is_current and current_context() is not dispatcher._context:
            gate.unrecorded(dispatcher.switch_to)
        as_game(
            give, dispatcher, *(self.load_argument(it["object"]) if type(it) is dict else it for it in event)
        )

    def _give_queued(self, window: Any) -> None:
        if window._event_queue:
            as_game(self._dispatch, window, *window._event_queue.popleft())

    def _keep_posted(self, data: object, call: Call, loop: Any, posted: _Posted, *event: Any) -> None:
        self._posted.append((posted, event))

    def _give_posted(self, data: object) -> None:
        if self._posted:
            posted, event = self._posted.popleft()
            as_game(posted.dispatcher.dispatch_event, *event)

    # In a test, today's code may make events that have no turn in the recording, and keep another pace.

    def give_rest_of_queue(self, window: Any) -> None:
        while is_test() and window._event_queue:
            gate.call_back(_QUEUED, None, self._give_queued, window)

    def _post_the_rest(self, loop: object) -> None:
        if is_test():
            gate.call_back(_POSTED, None, self.post_overdue)
            for _ in range(len(self._posted)):
                gate.call_back(_POSTED, None, self._give_posted, None)

    def _after_step(self, loop: object, timeout: float | None = None) -> None:
        if not (tape := gate.tape) or not tape.is_test:
            return
        self._post_the_rest(loop)
        self._waits = self._waits + 1 if timeout == self._timeout and timeout != 0 else 0
        self._timeout = timeout
        if self._waits > _MOST_EQUAL_WAITS:  # this tick's time is used up, and the game waits for more
            self._waits = 0
            tape.wait_until(iter((False, True)).__next__)


def draw_for_screen(window: Any, name: str, dt: float) -> None:
    as_game(sys.modules["pyglet.app"].event_loop._dispatch_platform_draw, window, dt)


def _is_games_call() -> bool:
    """Whether the function that we have intercepted was called by the game, in its recorded course."""
    return bool(gate.lane_behind(sys._getframe(2).f_back))


def _has_foreign_handler(dispatcher: Any, name: str) -> bool:
    """Devices also send events to each other. A window or a player without a number is the user's."""
    if any(kind.__name__ in ("BaseWindow", player_name()) for kind in type(dispatcher).__mro__):
        return False
    handlers = [getattr(dispatcher, name, None), *(frame.get(name) for frame in dispatcher._event_stack)]
    functions = [each() if isinstance(each, WeakMethod) else each for each in handlers]
    return any(it and not str(getattr(it, "__module__", "")).startswith("pyglet.") for it in functions)


def _on_native_loop(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
    give_up("pyglet has left its loop to macOS, where events cannot be recorded")
    return as_game(plain, *args, **kwargs)
