"""Where pyglet has drawn each sprite and shape, by the camera that was on at its draw call."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import Box, Drawing, EngineServices, Line, Patcher, Stroke, box_around, game_line, overlap, safely
from .versions import current_context, is_3, opengl

_IN_TEXTURES = frozenset(["`pick` and `boxes` do not follow what the game draws into a texture"])
_DOMAINS = ("VertexDomain", "IndexedVertexDomain")


class Camera:
    """As OpenGL stands now."""

    def __init__(self, window: Any, matrix: Any) -> None:
        gl, ratio = opengl(), window.get_framebuffer_size()[0] / max(window.width, 1)
        gl.glGetIntegerv(gl.GL_VIEWPORT, viewport := (gl.GLint * 4)())
        left, bottom, width, height = (each / ratio for each in viewport)
        self._area = left, window.height - bottom - height, width, height
        self._matrix = tuple(matrix or _matrix_of(window))

    @staticmethod
    def now(matrix: Any) -> "Camera | None":
        """None while the game draws into a texture, which may go anywhere."""
        gl = opengl()
        gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, bound := (gl.GLint * 1)())
        windows = (each for each in sys.modules["pyglet.app"].windows if each.context is current_context())
        return Camera(window, matrix) if not bound[0] and (window := next(windows, None)) else None

    def to_window(self, box: Box) -> Box | None:
        (x, y, across, up), (left, top, width, height), m = box, self._area, self._matrix
        points = []
        for a, b in ((x, y), (x + across, y), (x, y + up), (x + across, y + up)):
            if (depth := m[3] * a + m[7] * b + m[15]) <= 0:
                return None
            right, high = (m[0] * a + m[4] * b + m[12]) / depth, (m[1] * a + m[5] * b + m[13]) / depth
            points.append((left + (1 + right) * width / 2, top + (1 - high) * height / 2))
        return box_around(points)

    def stroke(self, entity: Any, box: Box | None, line: Line | None) -> list[Stroke]:
        drawn = box and entity.visible and self.to_window(box)
        shown = drawn and overlap(drawn, self._area)
        return [Stroke(shown, line, entity, self.to_window)] if shown else []


def _matrix_of(window: Any) -> Any:
    if is_3() and hasattr(window.ctx, "projection_matrix"):  # arcade's cameras go past its window
        return window.ctx.projection_matrix @ window.ctx.view_matrix
    return window.projection @ window.view


class DrawCalls(Drawing):
    """`members` gives the entities of each thing that was drawn, by its id."""

    def __init__(
        self,
        services: EngineServices,
        box: Callable[[Any], Box | None],
        members: Callable[[dict[int, Any]], dict[int, list[Any]]],
    ) -> None:
        self._services, self._box, self._members = services, box, members
        self.matrix: Any = None  # of the camera that is on, where it is not the window's
        self._calls: list[tuple[int, Camera, Line | None]] = []

    def note(self, drawn: object) -> None:
        if camera := Camera.now(self.matrix):
            self._calls.append((id(drawn), camera, game_line(self._services.game_modules, sys._getframe())))
        else:
            self.limits = _IN_TEXTURES

    def clear(self) -> None:
        self._calls.clear()

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        members = self._members(entities)
        return [
            stroke
            for key, camera, line in self._calls
            for entity in members.get(key, ())
            for stroke in camera.stroke(entity, self._box(entity), line)
        ]


def follow_domains(services: EngineServices, box: Callable[[Any], Box], patcher: Patcher) -> Drawing:
    """A domain is drawn after its group has set the camera."""
    calls = DrawCalls(services, box, _by_domain)

    def on_draw(draw: Callable[..., None], domain: Any, mode: int, *subset: Any) -> None:
        draw(domain, mode, *subset)
        safely(calls.note, subset[0] if subset else domain)

    def hook(module: Any) -> None:
        for kind in map(partial(getattr, module), _DOMAINS):
            patcher.wrap(kind, "draw", on_draw)
            patcher.wrap(kind, "draw_subset", on_draw)

    if is_3():
        _follow_buckets(calls, patcher)
    else:
        patcher.after_import("pyglet.graphics.vertexdomain", hook)
    return calls


def _follow_buckets(calls: DrawCalls, patcher: Patcher) -> None:
    """pyglet 3 draws a domain group by group, and a group may have a camera of its own."""

    def on_draw(draw: Callable[..., None], domain: Any, mode: int, drawn: Any) -> None:
        draw(domain, mode, drawn)
        for each in drawn if isinstance(drawn, list) else [drawn]:
            safely(calls.note, each)

    def on_pass(begin: Callable[[Any], None], context: Any) -> None:
        calls.matrix = None
        begin(context)

    def on_camera(begin: Callable[..., None], camera: Any, view: Any = None, **details: Any) -> None:
        begin(camera, view, **details)
        projection, to_view = camera._get_matrices_for_view(view or camera.view)
        calls.matrix = projection @ to_view

    def hook(module: Any) -> None:
        for name in _DOMAINS:
            patcher.wrap(getattr(module, f"GL{name}"), "draw_buckets", on_draw)
            patcher.wrap(getattr(module, f"GL{name}"), "draw_subset", on_draw)

    patcher.after_import("pyglet.graphics.api.gl.vertexdomain", hook)
    patcher.after_import("pyglet.graphics.draw", lambda it: patcher.wrap(it.DrawContext, "begin", on_pass))
    patcher.after_import(
        "pyglet.window.camera.base", lambda it: patcher.wrap(it.BaseCamera, "begin", on_camera)
    )


def _by_domain(entities: dict[int, Any]) -> dict[int, list[Any]]:
    lists: list[Any] = [
        (getattr(each, "__dict__", {}).get("_vertex_list"), each) for each in entities.values()
    ]
    members = defaultdict(list)
    for vertices, entity in sorted((each for each in lists if each[0]), key=lambda each: each[0].start):
        members[id(vertices)].append(entity)
        members[id(vertices.bucket if is_3() else vertices.domain)].append(entity)
    return members
