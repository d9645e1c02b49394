import tkinter

import pygame


def spin(turns):
    if turns:
        root.after(1, spin, turns - 1)
    else:
        root.quit()


root = tkinter.Tk()
spin(5)
root.mainloop()
pygame.display.set_mode((20, 20))
for frame in range(20):
    pygame.display.flip()
    assert frame >= 0  # @shown
