"""Ursina's entities in groups: first those of the game's variables, and then what only the engine holds."""

import sys
from statistics import pstdev
from typing import Any
from weakref import WeakValueDictionary

from ..kit import MOST_ENTITIES, Actor, Group
from ..panda3d.bounds import Bounds
from .views import look_of, name_of, own_values

_CLEAR_LEAD = 2  # by which one view must beat the other, so that the minimap does not flicker
_MOST_SAMPLED = 200


class Scene:
    def __init__(self, ursina: Any, core: Any) -> None:
        self._ursina, self._plain = ursina, core.NodePath
        self.bounds = Bounds(core)
        self._is_from_above = False
        self._tools: WeakValueDictionary[int, Any] = WeakValueDictionary()  # the engine's own entities

    def note_tools(self) -> None:
        """As the engine has just made the last of them."""
        for each in self._ursina.scene.entities:
            if own_values(each).get("_eternal") or self._plain.isAncestorOf(self._ursina.camera.ui, each):
                self._tools[id(each)] = each

    def read(self, found: list[Group]) -> list[Group]:
        scene, plain = self._ursina.scene, self._plain
        listed = scene.entities[:MOST_ENTITIES]
        entities = {id(each): each for group in found for each in group.members} | {
            id(it): it for it in listed
        }
        variables = {id(value): name for name, value in list(vars(sys.modules["__main__"]).items())[::-1]}
        actors = {
            address: self._actor(each, variables.get(address))
            for address, each in entities.items()
            if self._is_games(each)
        }
        self._measure(list(actors.values()))
        for group in found:
            kept = (it for it in group.members if id(it) in actors or not issubclass(type(it), plain))
            group.members = [actors.get(id(each), each) for each in kept]
        named = {id(each) for group in found for each in group.members}
        rest = [actor for actor in actors.values() if id(actor) not in named]
        is_ui = [plain.isAncestorOf(self._ursina.camera.ui, actor.value) for actor in rest]
        found += [
            Group("scene", scene, [actor for actor, it in zip(rest, is_ui, strict=True) if not it]),
            Group("camera.ui", self._ursina.camera.ui, [a for a, it in zip(rest, is_ui, strict=True) if it]),
        ]
        return [group for group in found if group.members]

    def _is_games(self, entity: Any) -> bool:
        """Not destroyed, and no part of the camera or of the engine's own tools."""
        ursina, plain = self._ursina, self._plain
        if not issubclass(type(entity), ursina.Entity) or plain.isEmpty(entity) or id(entity) in self._tools:
            return False
        window, camera = vars(ursina.window), ursina.camera
        tools = camera, camera.ui, camera.overlay, window.get("input_entity"), ursina.application.hot_reloader
        editor = window.get("editor_ui")
        return all(entity is not each for each in tools) and not (
            editor is not None and plain.isAncestorOf(editor, entity)
        )

    def _actor(self, entity: Any, variable: str | None) -> Actor:
        is_plain = type(entity) is self._ursina.Entity
        kind = (is_plain and look_of(entity)) or type(entity).__name__
        return Actor(entity, self._plain.getKey(entity), name_of(entity) or variable or kind, kind, None)

    def _measure(self, actors: list[Actor]) -> None:
        """From the front, unless the level is spread more in depth than in height."""
        self.bounds.begin()
        placed = [(actor, *box) for actor in actors if (box := self._box(actor))]
        if sample := placed[:: len(placed) // _MOST_SAMPLED + 1]:
            height, depth = (
                pstdev(edge for _, low, extent in sample for edge in (low[axis], low[axis] + extent[axis]))
                for axis in (1, 2)
            )
            if max(height, depth) > _CLEAR_LEAD * min(height, depth):
                self._is_from_above = depth > height
        axis = 2 if self._is_from_above else 1
        for actor, low, extent in placed:
            actor.box = low[0], low[axis], extent[0], extent[axis]

    def _box(self, actor: Actor) -> tuple[Any, Any] | None:
        """None for one that is disabled, has no model, or goes with the camera."""
        ursina, plain, entity = self._ursina, self._plain, actor.value
        model = own_values(entity).get("_model")
        if not isinstance(model, plain) or plain.isEmpty(model) or isinstance(entity, ursina.Sky):
            return None
        if not plain.isAncestorOf(ursina.scene, entity) or plain.isAncestorOf(ursina.camera, entity):
            return None
        if not plain.getStashedAncestor(entity).isEmpty():
            return None
        return self.bounds.within(ursina.scene, actor.key, entity, model)
