"""What the inspector shows of Ursina's objects. It reads past their properties, which a game may override."""

import sys
from typing import Any

from ..kit import View


def own_values(entity: object) -> dict[str, Any]:
    return object.__getattribute__(entity, "__dict__")  # type: ignore[no-any-return]


def look_of(entity: object) -> str:
    """The name of its texture, or else of its model."""
    own, plain = own_values(entity), sys.modules["panda3d.core"].NodePath
    if path := getattr(own.get("_texture"), "path", None):
        return str(path.stem)
    model = own.get("_model")
    return plain.getName(model) if isinstance(model, plain) and not plain.isEmpty(model) else ""


def name_of(entity: object) -> str:
    """Ursina keeps it in the node."""
    return str(sys.modules["panda3d.core"].NodePath.getName(entity))


def _fields(kind: Any, entity: Any) -> dict[str, object]:
    plain, vector = sys.modules["panda3d.core"].NodePath, sys.modules["ursina"].Vec3
    if plain.isEmpty(entity):
        return {"destroy_source": own_values(entity).get("destroy_source")}
    (heading, pitch, roll), (x, y, z) = plain.getHpr(entity), kind.rotation_directions
    return {
        "name": name_of(entity),
        "position": vector(*plain.getPos(entity)),
        "rotation": vector(pitch * x, heading * y, roll * z),
        "scale": vector(*plain.getScale(entity)),
        "enabled": own_values(entity).get("_enabled", True),
    }


def _summary(kind: Any, entity: Any) -> str:
    """Its own `repr` runs the getter of each of its properties."""
    plain, name = sys.modules["panda3d.core"].NodePath, type(entity).__name__
    if plain.isEmpty(entity):
        return f"<{name}, destroyed>"
    words = " ".join(filter(None, (name, name_of(entity) or look_of(entity))))
    return "<{} at {:g}, {:g}, {:g}>".format(words, *plain.getPos(entity))


VIEWS = {"ursina.Entity": View(_fields, summary=_summary)}
