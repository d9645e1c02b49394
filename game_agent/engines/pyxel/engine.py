"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Pyxel(Engine):
    module = "pyxel"

    def recognises(self, module: Any) -> bool:
        return False
