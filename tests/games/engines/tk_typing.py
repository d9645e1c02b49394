import time
import tkinter


def on_key(event):
    if event.keysym == "Return":
        root.title("done")  # @entered


root = tkinter.Tk()
canvas, entry = tkinter.Canvas(root, width=50, height=50), tkinter.Entry(root)
canvas.create_line(0, 0, 9, 9)
entry.pack()
entry.bind("<Key>", on_key)
entry.focus_set()
root.wait_visibility()
print("ready", flush=True)
while not entry.index("end"):
    root.update()
    time.sleep(0.01)
print("in mainloop", flush=True)
root.mainloop()
