"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Tcod(Engine):
    module = "tcod"

    def recognises(self, module: Any) -> bool:
        return False
