"""Where pyglet has drawn each sprite and shape, by the camera that was on at its draw call."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import Box, Drawing, EngineServices, Line, Patcher, Stroke, box_around, game_line, overlap, safely

_IN_TEXTURES = frozenset(["`pick` and `boxes` do not follow what the game draws into a texture"])
_DOMAINS = ("VertexDomain", "IndexedVertexDomain")


class Camera:
    """As OpenGL stands now."""

    def __init__(self, window: Any) -> None:
        gl, ratio = sys.modules["pyglet.gl"], window.get_framebuffer_size()[0] / max(window.width, 1)
        gl.glGetIntegerv(gl.GL_VIEWPORT, viewport := (gl.GLint * 4)())
        left, bottom, width, height = (each / ratio for each in viewport)
        self._area = left, window.height - bottom - height, width, height
        self._matrix = tuple(window.projection @ window.view)

    @staticmethod
    def now() -> "Camera | None":
        """None while the game draws into a texture, which may go anywhere."""
        gl = sys.modules["pyglet.gl"]
        gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, bound := (gl.GLint * 1)())
        windows = (each for each in sys.modules["pyglet.app"].windows if each.context is gl.current_context)
        return Camera(window) if not bound[0] and (window := next(windows, None)) else None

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


class DrawCalls(Drawing):
    """`members` gives the entities of each thing that was drawn, by its id."""

    def __init__(
        self,
        services: EngineServices,
        box: Callable[[Any], Box | None],
        members: Callable[[dict[int, Any]], dict[int, list[Any]]],
    ) -> None:
        self._services, self._box, self._members = services, box, members
        self._calls: list[tuple[int, Camera, Line | None]] = []

    def note(self, drawn: object) -> None:
        if camera := Camera.now():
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

    patcher.after_import("pyglet.graphics.vertexdomain", hook)
    return calls


def _by_domain(entities: dict[int, Any]) -> dict[int, list[Any]]:
    lists: list[Any] = [
        (getattr(each, "__dict__", {}).get("_vertex_list"), each) for each in entities.values()
    ]
    members = defaultdict(list)
    for vertices, entity in sorted((each for each in lists if each[0]), key=lambda each: each[0].start):
        members[id(vertices)].append(entity)
        members[id(vertices.domain)].append(entity)
    return members
