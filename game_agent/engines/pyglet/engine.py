"""pyglet's side of the seam."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

from ..kit import (
    Box,
    Canvas,
    Drawing,
    Engine,
    EngineServices,
    LeadWindow,
    Patcher,
    Retry,
    Screenshot,
    View,
    box_of_points,
    gate,
    keys_down,
    safely,
)
from .painter import Painter
from .screenshots import canvas_of, screenshot_of
from .versions import current_context, has_opengl_3, is_3, opengl, player_name
from .windows import Windows, open_windows

if TYPE_CHECKING:
    from .sources.wiring import Sources


def _keys(kind: Any, state: Any) -> list[str]:
    name_of = sys.modules["pyglet.window.key"].symbol_string
    return [name_of(key).lower() for key, is_down in list(state.data.items()) if is_down]


_KEYS = View(lambda *state: {"down": _keys(*state)}, summary=lambda *state: keys_down(_keys(*state)))


class Pyglet(Engine):
    module = "pyglet"
    views = {"pyglet.KeyStateHandler": _KEYS}  # noqa: RUF012
    y_is_up = True

    def recognises(self, module: Any) -> bool:
        return "app" in vars(module)

    def lacks(self, module: Any) -> str | None:
        is_known = module.version.startswith(("2.", "3.")) and not module.version.startswith("2.0")
        return None if is_known else f"pyglet {module.version} is not supported: Hitstop needs 2.1 or 3.0"

    def install(self, module: Any, services: EngineServices) -> None:
        self._services = services
        self._lead = LeadWindow()
        self._windows: Windows | None = None  # a replay's are hidden, and have no user
        self._sources: Sources | None = None
        self._picture: bytes | None = None
        self._drawn = 0  # the id of the window that has ended the last tick
        self._painters: WeakKeyDictionary[Any, Painter] = WeakKeyDictionary()  # by GL context
        self._players: WeakSet[Any] = WeakSet()
        services.after_import("pyglet.window", self._hook_frames)
        services.after_import("pyglet.sprite", lambda sprite: self._know(sprite.Sprite))
        services.after_import("pyglet.shapes", lambda shapes: self._know(shapes.ShapeBase))

    def _know(self, kind: type) -> None:
        self.entity_types += (kind,)

    def _hook_frames(self, module: Any) -> None:
        self._services.wrap(module.Window, "present" if is_3() else "flip", self._flip)
        if is_3():  # whose own loop goes past the window
            self._services.after_import(
                "pyglet.graphics.api.base",
                lambda it: self._services.wrap(it.SurfaceContext, "frame_end", self._end_frame),
            )

    def _end_frame(self, end: Callable[[Any], None], context: Any) -> None:
        if context.frame_active and context.window.context is context:
            self._flip(lambda _: end(context), context.window)
        else:
            end(context)

    def _flip(self, flip: Callable[[Any], None], window: Any) -> None:
        if window.context and self._lead.is_next(window):
            picture = safely(self._sources.pictures.before_swap, window) if self._sources else None
            self._services.clock.waiting(self._show, flip, window)
            self._picture, self._drawn = picture, id(window)
            try:
                self._services.end_tick()
            finally:
                self._picture = None
        else:
            flip(window)

    def _show(self, flip: Callable[[Any], None], window: Any) -> None:
        painter = safely(self._paint, window)
        flip(window)
        if painter:
            safely(painter.uncover)

    def _paint(self, window: Any) -> Painter | None:
        size = window.width, window.height
        patches = self._services.patches(*size)
        if not patches or current_context() is not window.context or not all(size):
            return None
        if not has_opengl_3(window.context):
            self._services.explain("a pyglet window shows the overlay only with OpenGL 3 or OpenGL ES 3")
            return None
        if window.context not in self._painters:
            self._painters[window.context] = Painter(opengl(), window.context)
        painter = self._painters[window.context]
        painter.cover(patches, size, window.get_framebuffer_size())
        return painter

    def declare_sources(self) -> None:
        from .sources.wiring import Sources

        self._sources = Sources(sys.modules["pyglet"], self._services, self._sift)

    def prepare_retry(self, retry: Retry) -> None:
        from .sources.retry import PygletRetry

        if self._sources and self._windows:
            PygletRetry(retry, self._sources.doors, self._sources.events, self._windows)

    def _sift(self, dispatch: Callable[..., Any], /, *event: Any) -> Any:
        return self._windows.on_event(dispatch, *event) if self._windows else dispatch(*event)

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._picture

    def screenshot(self) -> Screenshot | None:
        return screenshot_of(window) if gate.is_replay and (window := self._lead_window()) else None

    def canvas(self) -> Canvas | None:
        return canvas_of(window) if (window := self._lead_window()) else None

    def _lead_window(self) -> Any:
        return next((window for window in open_windows() if id(window) == self._drawn), None)

    def prepare_stops(self) -> None:
        self.stopped_window = self._windows = None if gate.is_replay else Windows(self._services)
        self._services.after_import("pyglet.clock", self._use_game_time)
        self._services.after_import(
            "pyglet.media.player",
            lambda it: self._services.wrap(getattr(it, player_name()), "play", self._play),
        )
        self._services.after_import("pyglet.media.player_worker_thread", self._keep_sound_fed)

    def _keep_sound_fed(self, module: Any) -> None:
        """Sound keeps its pace in slow motion, so the thread that fills its buffers has to as well."""
        self._services.wrap(module.PlayerWorkerThread, "run", self._services.waits.on_true_time)

    def _use_game_time(self, module: Any) -> None:
        """`Clock` took `perf_counter` when it was imported, which may have been before we came."""
        patcher, true, init = self._services.patcher, time.perf_counter.__wrapped__, module.Clock.__init__  # type: ignore[attr-defined]
        if module.get_default().time is true:
            patcher.replace(module.get_default(), "time", time.perf_counter)
        if init.__defaults__ == (true,):
            init.__defaults__ = (time.perf_counter,)
            patcher.on_undo(lambda: setattr(init, "__defaults__", (true,)))

    def _play(self, play: Callable[[Any], None], player: Any) -> None:
        self._players.add(player)
        play(player)

    def silence(self) -> Callable[[], object]:
        # Below `Player.pause`, which a game may override, and whose own timer is on game time anyway.
        players = [each for each in self._players if each.playing and each._audio_player]
        for player in players:
            player._audio_player.stop()
        return lambda: [each._audio_player.play() for each in players if each.playing and each._audio_player]

    def hold(self) -> None:
        self._unseen(super().hold)

    def idle(self) -> None:
        self._unseen(super().idle)

    def release(self) -> None:
        self._unseen(super().release)

    def _unseen(self, work: Callable[[], None]) -> None:
        with self._sources.unseen() if self._windows and self._sources and gate.tape else nullcontext():
            work()

    def pointer(self) -> tuple[float, float] | None:
        self.idle()
        return self._windows.pointer_in(window) if self._windows and (window := self._lead_window()) else None

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        from .drawing import follow_domains

        return follow_domains(self._services, self.box, patcher)

    def roots(self) -> Iterable[tuple[str, object]]:
        return [("window", window) for window in open_windows()]

    def box(self, entity: Any) -> Box:
        if not hasattr(entity, "_texture"):  # a shape, whose vertices are relative to its position
            vertices = entity._get_vertices()
            return box_of_points(entity.x, entity.y, vertices[0::2], vertices[1::2], entity.rotation)
        picture = entity._texture
        across, up = entity._scale * entity._scale_x, entity._scale * entity._scale_y
        x, y = (entity._anchor_x, entity._anchor_y) if is_3() else (picture.anchor_x, picture.anchor_y)
        left, right = -x * across, (picture.width - x) * across
        bottom, top = -y * up, (picture.height - y) * up
        xs, ys = (left, right, left, right), (bottom, bottom, top, top)
        return box_of_points(entity.x, entity.y, xs, ys, entity.rotation)
