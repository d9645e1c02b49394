import journal
import pyray as rl


class Crate:
    def __init__(self):
        self.rect = rl.Rectangle(200, 100, 100, 100)


def hear():
    while key := rl.get_key_pressed():
        journal.note(f"down {chr(key).lower()}")
    for key in range(1, 349):
        if rl.is_key_released(key):
            journal.note(f"up {chr(key).lower()}")
    if rl.is_mouse_button_pressed(rl.MOUSE_BUTTON_LEFT):
        journal.note("press")
    if rl.is_mouse_button_released(rl.MOUSE_BUTTON_LEFT):
        journal.note("release")
    motion = rl.get_mouse_delta()
    journal.moved(motion.x, motion.y)
    journal.has_focus, journal.holds_key = rl.is_window_focused(), rl.is_key_down(rl.KEY_A)


def main():
    rl.set_trace_log_level(rl.LOG_WARNING)
    rl.init_window(*journal.SIZE, "raylib")
    rl.set_target_fps(30)
    crates = [Crate()]
    if journal.GRABS:
        rl.disable_cursor()
    journal.show_overlays({Crate: "red"})
    while not rl.window_should_close():
        hear()
        journal.steps.append(rl.get_frame_time())
        if rl.get_time() > 0.1 * len(journal.alarms):
            journal.alarms.append(len(journal.steps))
        rl.begin_drawing()
        rl.clear_background(rl.WHITE)
        rl.clear_background((*journal.GROUND, 255))  # @half_drawn
        rl.end_drawing()
    rl.close_window()
    journal.note("close")


main()
