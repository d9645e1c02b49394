"""Its side of the seam."""

from typing import Any

from ..kit import Engine


class Tkinter(Engine):
    module = "tkinter"

    def recognises(self, module: Any) -> bool:
        return False
