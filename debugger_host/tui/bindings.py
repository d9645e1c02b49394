"""From prompt_toolkit's keys to ours. Whatever is not bound here edits the prompt."""

from collections.abc import Callable
from functools import partial

from prompt_toolkit.filters import Condition, has_completions, is_searching
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.bindings.named_commands import get_by_name
from prompt_toolkit.keys import Keys

from .keys import works_at_prompt
from .overlays import Picker
from .ui import Ui

_NAMES = {"c-m": "enter", "c-j": "enter", "c-i": "tab", "c-h": "backspace", " ": "space", "<sigint>": "c-c"}
_NAMES |= {f"f{number + 12}": f"s-f{number}" for number in range(1, 13)}  # as terminals send them


def make_bindings(ui: Ui) -> KeyBindings:
    bindings, prompt = KeyBindings(), ui.prompt
    in_pane = Condition(lambda: bool(ui.layout.focus and not prompt.question))
    at_command = Condition(lambda: not ui.layout.focus and not prompt.question) & ~is_searching
    is_empty = Condition(lambda: not prompt.command.text)

    def bind(*keys: str, when: Callable[[], bool], action: Callable[[KeyPressEvent], object]) -> None:
        def handle(event: KeyPressEvent) -> object:
            action(event)
            return NotImplemented  # the pacer redraws

        # In a pane no key begins a longer one, though Emacs's Ctrl-X does at the prompt.
        bindings.add(*keys, filter=Condition(when), eager=Keys.Any not in keys and in_pane)(handle)

    def is_ours(name: str) -> bool:
        if in_pane() or (works_at_prompt(name) and not is_searching()):
            return True
        if is_searching() or (has_completions() and name != "enter"):
            return False
        if name in ("up", "down"):
            return isinstance(ui.overlay, Picker)
        if name in ("tab", "s-tab"):
            return at_command() and is_empty()
        if name in ("pageup", "pagedown"):
            return bool(ui.overlay)
        if name == "enter":
            return bool(prompt.question or (ui.overlay and is_empty()))
        return name in ("escape", "c-z")

    def press(name: str, _: KeyPressEvent) -> None:
        if name == "c-z":
            ui.say("Ctrl-Z does not suspend the host, because a stopped game would leave its stop")
        else:
            ui.press(name)

    def complete(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state:
            buffer.complete_next()
        elif buffer.document.current_line_before_cursor.strip():
            buffer.start_completion(insert_common_part=True)
        else:
            buffer.insert_text("    ")

    bind(Keys.Any, when=in_pane, action=lambda event: ui.press(_NAMES.get(event.data, event.data)))
    bind(Keys.BracketedPaste, when=in_pane, action=lambda _: ui.press("paste"))
    bind("tab", when=~is_searching, action=complete)
    bind("enter", when=at_command, action=lambda _: ui.call(prompt.enter))
    bind("escape", when=has_completions, action=lambda event: event.current_buffer.cancel_completion())
    bind("escape", "enter", when=at_command, action=lambda event: event.current_buffer.newline())
    bind("c-d", when=at_command & is_empty, action=lambda _: ui.run("quit"))
    for name in "1234567890:":  # no command starts with these
        bind(name, when=at_command & is_empty, action=partial(press, name))
    for key in Keys:
        name = _NAMES.get(key.value, key.value)
        if not name.startswith("<"):
            bind(key, when=partial(is_ours, name), action=partial(press, name))
    bindings.add("c-l")(get_by_name("clear-screen"))
    return bindings
