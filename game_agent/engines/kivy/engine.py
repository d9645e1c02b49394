"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Kivy(Engine):
    module = "kivy"

    def recognises(self, module: Any) -> bool:
        return False
