"""The button events that wait in an input device, as plain data and back."""

from typing import Any

from .keyboard_map import button_named

Button = tuple[str, Any, float]  # the method that queues it; a button's name, a character or more; the time
_METHODS = {
    0: "button_down",
    1: "button_resume_down",
    2: "button_up",
    7: "raw_button_down",
    8: "raw_button_up",
}
_KEYSTROKE, _CANDIDATE = "keystroke", "candidate"


def take_buttons(core: Any, device: Any) -> list[Button]:
    """Panda has no way to look at them and leave them."""
    kinds, waiting = core.ButtonEvent, device.getButtonEvents()
    buttons: list[Button] = []
    for event in waiting.events:
        if event.type == kinds.T_keystroke:
            buttons.append((_KEYSTROKE, event.keycode, event.time))
        elif event.type == kinds.T_candidate:
            buttons.append((_CANDIDATE, _candidate(core, event), event.time))
        else:
            buttons.append((_METHODS[event.type], event.button.name, event.time))
    return buttons


def put_buttons(core: Any, device: Any, buttons: list[Button]) -> None:
    for method, subject, time in buttons:
        if method == _KEYSTROKE:
            device.keystroke(subject, time)
        elif method == _CANDIDATE:
            device.candidate(*subject)
        elif method in _METHODS.values():
            getattr(device, method)(button_named(core, subject), time)


def _candidate(core: Any, event: Any) -> tuple[str, int, int, int]:
    """The text that an input method offers, its highlight and its cursor. Only a stream shows them."""
    alone = core.ButtonEventList()
    alone.addEvent(event)
    words = core.StringStream()
    alone.write(words)
    offered = words.getData().partition(b"candidate ")[2].removesuffix(b"\n")
    lead = bytes([event.type]) + len(offered).to_bytes(2, "little") + offered
    stream = alone.encodeToBamStream()
    at = stream.index(lead, stream.index(b"ButtonEventList")) + len(lead)
    start, end, cursor = (int.from_bytes(stream[it : it + 2], "little") for it in (at, at + 2, at + 4))
    return offered.decode(errors="replace"), start, end, cursor
