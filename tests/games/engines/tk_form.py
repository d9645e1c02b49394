import tkinter
from tkinter import ttk

heard, rung = [], []


def update():
    root.update_idletasks()
    root.after(20, update)


def state():
    chosen = rows.curselection(), box.instate(["selected"])
    return entry.get(), entry["validate"], text.get("1.0", "end"), text.tag_ranges("title")[1].string, *chosen


root = tkinter.Tk()
entry = tkinter.Entry(root, validate="key", validatecommand=lambda: True)
text, rows, box = tkinter.Text(root), tkinter.Listbox(root, exportselection=False), ttk.Checkbutton(root)
traced = tkinter.IntVar()
ttk.Radiobutton(root, variable=traced)
traced.trace_add("read", lambda *_: heard.append("read"))
secret, left, right = tkinter.Entry(root, show="*"), tkinter.Frame(root), tkinter.Frame(root)
for number, widget in enumerate([entry, text, rows, box, secret, left, right]):
    widget.place(x=0, y=25 * number, width=200, height=25)
entry.insert(0, "Ann")
entry.focus_set()
text.insert("end", "Log", "title")
rows.insert("end", "a", "b")
entry.bind("<Key>", lambda _: None)
left.bind("<Button-1>", lambda _: heard.append("left"))
right.bind("<Button-1>", lambda _: heard.append("right"))
root.geometry("200x175")
root.wait_visibility()
update()
root.mainloop()
