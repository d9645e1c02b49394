import ctypes
import os
import threading
import time
import tkinter
from tkinter import ttk

heard, fired, letters, bells, listed = [], [], [], [], set()


def on_click(event):
    canvas.itemconfigure("current", fill="red")
    heard.append(canvas.find_withtag("current"))


def on_return(event):
    heard.extend([name.get(), entry["state"] == "normal", str(entry["state"])])
    root.clipboard_append("score")
    canvas.postscript(file="picture.ps")
    root.tk.call("exec", "touch", "touched")
    bells.append(root.after(1000, ring, time.perf_counter()))
    cancelled.append(root.after(900, fired.append, "cancelled"))
    threading.Thread(target=lambda: root.after(0, heard.append, "from a thread")).start()
    return "break"  # @typed


def ring(since):
    fired.append(time.perf_counter() - since)
    assert os.sep  # @rung


def update():
    canvas.move(ball, 1, 0)
    if "lucky" in heard:
        canvas.move(ball, 0, ctypes.CDLL(None).getpid())  # which no recording holds
    while cancelled:
        root.after_cancel(cancelled.pop())
    if bells and not fired:
        listed.add(bells[0] in root.tk.splitlist(root.tk.call("after", "info")))
    root.update_idletasks()  # on a busy machine Tk would never be idle, and so never draw
    root.after(20, update)


def blink():
    canvas.itemconfigure(ball, outline="white")
    root.after(70, blink)


root = tkinter.Tk()
canvas = tkinter.Canvas(root, width=200, height=100, highlightthickness=0)
name, score, cancelled = tkinter.StringVar(), tkinter.IntVar(value=7), []
entry = ttk.Entry(root, textvariable=name)
canvas.pack()
entry.pack()
entry.focus_set()
entry.bind("<Return>", on_return)
entry.bind("o", lambda _: letters.append("O"))
entry.bind("k", lambda _: letters.append("K"))
door = canvas.create_rectangle(10, 10, 60, 60, fill="blue", tags="door")
ball = canvas.create_oval(0, 80, 10, 90)
binding = canvas.tag_bind(door, "<Button-1>", on_click)
root.wait_visibility()
update()
blink()
root.mainloop()
