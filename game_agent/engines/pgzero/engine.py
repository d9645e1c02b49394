"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class PygameZero(Engine):
    module = "pgzero.game"

    def recognises(self, module: Any) -> bool:
        return False
