import tkinter
from tkinter import messagebox

import pygame

root = tkinter.Tk()
root.withdraw()
root.update()
root.after(1, root.tk.call, "after", "idle", "set ::tk::Priv(button) no")
answer = messagebox.askyesno("Game", "Go on?")
root.update()
pygame.display.set_mode((20, 20))  # @asked
canvas = tkinter.Canvas(root)
canvas.create_line(0, 0, 5, 5)
for frame in range(20):
    pygame.display.flip()
    root.update()
    assert frame >= 0  # @shown
