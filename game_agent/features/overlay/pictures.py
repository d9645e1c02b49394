"""The host's requests about whole pictures: the one of this stop, and the past's, for the window."""

from collections.abc import Callable
from functools import cached_property
from threading import get_ident
from typing import TYPE_CHECKING

from ....protocol.errors import LocalError
from ....protocol.messages.pictures import BeSeen, RequestPicture, SendPicture, ShowPast
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...engines.canvas import Canvas, Screenshot
from ...engines.registry import Engines
from ...runtime.faults import guarded, safely
from ...runtime.hooks import Hook, Hooks
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, in_agent
from ...world.gate import gate
from ...world.ticks import ticks

if TYPE_CHECKING:
    from .bands import Outgoing
    from .cover import Cover

_BUSY = "the thread that draws is inside one long call, so its picture is out of reach"


class Pictures:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        control: Control,
        engines: Engines,
        with_boxes: Callable[[Screenshot], Screenshot],
    ) -> None:
        self._with_boxes = with_boxes
        self.seen: Hook[[]] = Hook()  # at the tick's end at which a replay becomes the one that is shown
        self._control, self._engines, self._services = control, engines, engines.services
        self._is_seen = False
        self._last_shown: Screenshot | None = None  # by a replay
        self._outgoing: Outgoing | None = None
        self._is_covering = False
        self._patcher = Patcher(until=hooks.detached)
        dispatcher.handle(BeSeen, self._be_seen, On.STOP)
        dispatcher.handle(RequestPicture, self._send, On.STOP)
        dispatcher.handle(ShowPast, self._show_past, On.STOP)
        hooks.thread_resumes.add(self._on_resume)
        hooks.thread_idles.add(self._on_idle)
        hooks.stop_ends.add(lambda: setattr(self, "_outgoing", None))

    # A replay's pictures.

    def _be_seen(self, _: BeSeen) -> None:
        if gate.is_replay and not self._is_seen:
            self._is_seen = True
            if ticks.count:
                self._keep()
                self.seen()
            self._patcher.listen(self._services.shown, guarded(self._on_shown))

    def _on_shown(self) -> None:
        if get_ident() not in in_agent:  # else the user's expression has drawn it
            with InAgent():
                self._keep()

    def _keep(self) -> None:
        self._last_shown = self._screenshot()

    def _screenshot(self) -> Screenshot | None:
        return next(filter(None, self._engines.tell(lambda engine: engine.screenshot)), None)

    # The picture of a stop.

    def _send(self, request: RequestPicture) -> SendPicture:
        from .bands import Outgoing

        def read() -> None:
            shown = self._cover.own_picture()
            self._outgoing = Outgoing(shown or self._screenshot(), is_unfinished=not shown)

        if not self._outgoing and gate.is_replay:
            self._outgoing = Outgoing(self._last_shown and self._with_boxes(self._last_shown))
        elif not self._outgoing:
            self._on_drawing_thread(read)
        return self._outgoing.reply_to(request) if self._outgoing else SendPicture()

    def _on_drawing_thread(self, work: Callable[[], None]) -> None:
        thread, halting = self._services.thread or 0, self._control.halting
        if thread != get_ident() and thread not in halting.parked:
            raise LocalError(_BUSY)
        halting.run_on(thread, work)

    # The past in a live game's window.

    @cached_property
    def _cover(self) -> "Cover":
        from .cover import Cover

        return Cover(self._canvas, self._services)

    def _canvas(self) -> Canvas | None:
        return next(filter(None, self._engines.tell(lambda engine: engine.canvas)), None)

    def _show_past(self, request: ShowPast) -> None:
        if request.band:
            self._cover.take(request.band)
            return
        self._is_covering = True
        self._on_drawing_thread(lambda: safely(self._cover.show, request.label, request.is_blank))

    def _on_idle(self) -> None:
        if self._is_covering and get_ident() == self._services.thread:
            safely(self._cover.refresh)

    def _on_resume(self) -> None:
        if self._is_covering and get_ident() == self._services.thread:
            self._is_covering = False
            safely(self._cover.lift)
