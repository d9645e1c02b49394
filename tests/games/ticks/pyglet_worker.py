import threading

import pyglet


def start():
    threading.Thread(target=work).start()


def work():
    return None  # @work


window = pyglet.window.Window()
window.set_exclusive_mouse()
pyglet.app.run()
