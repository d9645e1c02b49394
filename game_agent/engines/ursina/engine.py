"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Ursina(Engine):
    module = "ursina"

    def recognises(self, module: Any) -> bool:
        return False
