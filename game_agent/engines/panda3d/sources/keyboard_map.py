"""The keyboard's layout. Python cannot fill a `ButtonMap`, so a replay has a class that passes for it."""

from typing import Any

from .natives import spellings

Row = tuple[str, str, str]  # the raw button, the one that it stands for, and the label


def button_named(core: Any, name: str) -> Any:
    return core.ButtonHandle.none() if name == "none" else core.ButtonRegistry.ptr().getButton(name)


def save_map(layout: Any, window: object) -> list[Row] | None:
    if layout is None:
        return None
    return [
        (layout.getRawButton(at).name, layout.getMappedButton(at).name, layout.getMappedButtonLabel(at))
        for at in range(layout.getNumButtons())
    ]


class ButtonMap:
    def __init__(self, core: Any, rows: list[Row]) -> None:
        self._core, self._rows = core, rows
        for name in ("get_num_buttons", "get_raw_button", "get_mapped_button", "get_mapped_button_label"):
            for each in spellings(name):
                setattr(self, each, getattr(self, name))

    def get_num_buttons(self) -> int:
        return len(self._rows)

    def get_raw_button(self, index: int) -> Any:
        return button_named(self._core, self._rows[index][0])

    def get_mapped_button(self, raw: Any) -> Any:
        return button_named(self._core, self._row(raw)[1])

    def get_mapped_button_label(self, raw: Any) -> str:
        return self._row(raw)[2]

    def _row(self, raw: Any) -> Row:
        if isinstance(raw, int):
            return self._rows[raw]
        name = (button_named(self._core, raw) if isinstance(raw, str) else raw).name
        return next((row for row in self._rows if row[0] == name), (name, "none", ""))
