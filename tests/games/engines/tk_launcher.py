import tkinter

import pygame


def spin(turns):
    if turns:
        root.after(1, spin, turns - 1)
    else:
        root.quit()


root = tkinter.Tk()
root.tk.createcommand("fetch", {str(id(root)): "found"}.__getitem__)
root.tk.call("fetch", str(id(root)))  # as matplotlib does for each picture
spin(5)
root.mainloop()
pygame.display.set_mode((20, 20))
for frame in range(20):
    pygame.display.flip()
    assert frame >= 0  # @shown
