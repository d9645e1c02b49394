"""From the screen to the code: `boxes`, `pick`, and clicks in a stopped game's window."""

from threading import get_ident
from typing import TYPE_CHECKING

from ....protocol.messages.base import Reply
from ....protocol.messages.drawing import (
    EntityRef,
    Pick,
    Picked,
    Point,
    Pointed,
    RequestEntity,
    RequestPointer,
)
from ....protocol.messages.ticks import TickSettings
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...engines.canvas import Canvas, Screenshot
from ...engines.pictures import OverlayPatch
from ...engines.registry import Engines
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.patcher import Patcher
from ...runtime.threads import in_agent
from ...world.gate import gate
from .following import Following, all_entities
from .minimap import the_minimap
from .outlines import Outline, outlines_of, paint
from .picking import DrawnFrame
from .rows import row_of

if TYPE_CHECKING:
    from ...control.errands import Errands


class Screen:
    def __init__(
        self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, control: Control, engines: Engines
    ) -> None:
        self.errands: Errands | None = None  # in a replay
        self._outbox, self._control, self._engines, self._services = (
            outbox,
            control,
            engines,
            engines.services,
        )
        self._finder = the_minimap().surveyor.finder
        self._finder.unwound_frames = control.unwound_frames
        self._attribute = ""
        self._is_on_errand = False
        self._following: Following | None = None
        self._drawn: DrawnFrame | None = None  # the last whole frame, if it was followed
        self._ending: tuple[DrawnFrame, list[Outline]] | None = None  # as the overlay has just read it
        self._shown: list[Outline] = []
        self._patcher = patcher = Patcher(until=hooks.detached)
        patcher.listen(self._services.clicked, guarded(self._on_click))
        patcher.on_undo(self._stop_following)
        self._hear_ticks = patcher.listen_later(self._services.ending, guarded(self._on_frame_end))
        dispatcher.handle(RequestPointer, self._point, On.STOP)
        dispatcher.handle(Pick, self._pick, On.STOP)
        dispatcher.handle(RequestEntity, self._find, On.STOP)

    def use(self, settings: TickSettings) -> None:
        self._attribute = settings.boxes
        if settings.boxes:
            self._hear_ticks()
            if self._control.is_held:  # so that the frame to come is followed too
                self._start_following()

    # Following frames. It begins and ends between two of them, on the thread that draws.

    def _start_following(self) -> None:
        if not self._following:
            self._following = Following(self._engines, self._finder)
            if not gate.is_replay:
                self._services.overlays.append(self._patches)

    def _stop_following(self) -> None:
        following, self._following, self._drawn, self._shown = self._following, None, None, []
        if following:
            following.end()
        self._services.overlays[:] = [each for each in self._services.overlays if each != self._patches]

    def _on_frame_end(self) -> None:
        ending, self._ending = self._ending, None
        if get_ident() in in_agent:  # the user's expression has drawn it
            return
        if following := self._following:
            self._drawn, self._shown = ending or self._read_frame(following)
            following.next_frame()
        if self._attribute or self._is_on_errand:
            self._start_following()
        elif self._following:
            self._stop_following()

    def _read_frame(self, following: Following) -> tuple[DrawnFrame, list[Outline]]:
        strokes, limits = following.strokes(), following.limits()
        for limit in limits:
            self._services.explain(limit)
        outlines = outlines_of(strokes, self._attribute, self._finder) if self._attribute else []
        return DrawnFrame(strokes, self._services.size, limits), outlines

    def _patches(self, width: int, height: int, _: list[OverlayPatch]) -> list[OverlayPatch]:
        self._ending = ending = self._read_frame(following) if (following := self._following) else None
        if not (ending and (outlines := ending[1])):
            return []
        paint(outlines, rgba := bytearray(4 * width * height), width, height)
        return [OverlayPatch(0, 0, width, height, bytes(rgba), has_holes=True)]

    def with_boxes(self, picture: Screenshot) -> Screenshot:
        """For a replay, which draws no overlay."""
        if not (self._attribute and self._shown):
            return picture
        paint(self._shown, rgba := bytearray(picture.rgba()), picture.width, picture.height)
        return Screenshot(picture.width, picture.height, bytes(rgba))

    # Picking.

    def _on_click(self, x: float, y: float, has_modifier: bool) -> None:
        if self._control.stop:
            self._outbox.send(Pointed(Point(x, y, *self._services.size), True, has_modifier))

    def _point(self, _: RequestPointer) -> Pointed:
        places: list[tuple[float, float] | None] = []
        thread, halting = self._services.window_thread or 0, self._control.halting
        if not gate.is_replay and (thread == get_ident() or thread in halting.parked):
            halting.run_on(thread, lambda: places.extend(self._engines.tell(lambda engine: engine.pointer)))
        place = next(filter(None, places), None)
        return Pointed(place and Point(*place, *self._services.size), has_window=self._has_window())

    def _has_window(self) -> bool:
        canvases = self._engines.tell(lambda engine: engine.canvas)
        return all(self._services.size) and not any(type(each) is Canvas for each in canvases)

    def _pick(self, request: Pick) -> Reply:
        if not (request.until and self.errands):
            return self._drawn.pick(request.point, self._finder) if self._drawn else Picked(is_known=False)
        self._is_on_errand = True
        self._hear_ticks()
        self._start_following()
        return self.errands.begin(request, request.until, lambda _: self._pick(Pick(0, request.point)))

    def _find(self, request: RequestEntity) -> Picked:
        entities = all_entities(self._finder)
        if not 0 <= request.number < len(entities):
            return Picked()
        return Picked(found=EntityRef(row_of(entities[request.number], self._finder), request.number))
