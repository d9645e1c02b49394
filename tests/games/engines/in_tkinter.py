import time
import tkinter

import journal


class Crate:
    rect = 200, 100, 100, 100


def on_key(event, is_down):
    if is_down != (event.keysym in keys):  # Tk does not tell a repeat from a press
        journal.note(f"{'down' if is_down else 'up'} {event.keysym}")
        keys.symmetric_difference_update([event.keysym])


def on_motion(event):
    global place
    x, y = place or (event.x, event.y)
    journal.moved(event.x - x, event.y - y)
    place = event.x, event.y


def close():
    journal.note("close")
    root.destroy()


def ring():
    journal.alarms.append(len(journal.steps))
    root.after(100, ring)


def update(before):
    now = time.perf_counter()
    journal.steps.append(now - before)
    journal.has_focus, journal.holds_key = root.focus_get() is not None, "a" in keys
    canvas.coords(mark, 600, 460, 601 + len(journal.steps) % 30, 470)  # @half_drawn
    root.update_idletasks()  # on a busy machine Tk would never be idle, and so never draw
    root.winfo_pointerxy()  # it waits for the X server
    root.after(30, update, now)


root = tkinter.Tk()
root.protocol("WM_DELETE_WINDOW", close)
ground = "#{:02x}{:02x}{:02x}".format(*journal.GROUND)
canvas = tkinter.Canvas(root, width=journal.SIZE[0], height=journal.SIZE[1], bg=ground, highlightthickness=0)
canvas.pack()
mark = canvas.create_rectangle(0, 0, 0, 0, fill="white")
crates, keys, place = [Crate()], set(), None
root.bind("<KeyPress>", lambda event: on_key(event, True))
root.bind("<KeyRelease>", lambda event: on_key(event, False))
root.bind("<FocusOut>", lambda _: journal.note("focus lost"))
canvas.bind("<ButtonPress>", lambda _: journal.note("press"))
canvas.bind("<ButtonRelease>", lambda _: journal.note("release"))
canvas.bind("<Motion>", on_motion)
if journal.GRABS:
    root.wait_visibility()
    canvas.configure(cursor="none")
    root.grab_set_global()
journal.show_overlays({Crate: "red"})
ring()
update(time.perf_counter())
root.mainloop()
