import journal
import tcod.context
import tcod.event
import tcod.sdl.mouse
import tcod.tileset

WORDS = {tcod.event.KeyDown: "down", tcod.event.KeyUp: "up"}
WORDS |= {tcod.event.MouseButtonDown: "press", tcod.event.MouseButtonUp: "release"}


class Crate:
    def __init__(self):
        self.rect = 200, 100, 100, 100


def hear(event):
    if type(event) in WORDS and not getattr(event, "repeat", False):
        journal.note(WORDS[type(event)] + (f" {event.sym.label.lower()}" if hasattr(event, "sym") else ""))
    elif isinstance(event, tcod.event.MouseMotion):
        journal.moved(*event.motion)
    elif isinstance(event, tcod.event.WindowEvent) and event.type == "WindowFocusLost":
        journal.note("focus lost")


def main():
    console, keys = tcod.console.Console(40, 30), tcod.event.get_keyboard_state()
    context = tcod.context.new(console=console, tileset=tcod.tileset.Tileset(16, 16), vsync=False)
    window = context.sdl_window
    window.relative_mouse_mode = journal.GRABS
    crates = [Crate()]
    journal.show_overlays({Crate: "red"})
    list(tcod.event.get())  # SDL makes its window twice, and the first loses the focus
    last = tcod.event.time()
    while True:
        for event in tcod.event.wait(1 / 30):
            if isinstance(event, tcod.event.Quit):
                return journal.note("close")
            hear(event)
        journal.has_focus = bool(window.flags & window.flags.INPUT_FOCUS)
        journal.holds_key = bool(keys[tcod.event.Scancode.A])
        if keys.sum() > journal.holds_key:
            journal.note("another key")
        journal.steps.append((now := tcod.event.time()) - last)
        last = now
        console.clear(bg=(255, 255, 255))
        console.clear(bg=journal.GROUND)  # @half_drawn
        context.present(console)


main()
