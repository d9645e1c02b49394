"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Raylib(Engine):
    module = "raylib"

    def recognises(self, module: Any) -> bool:
        return False
