import os
import threading


def wait(mine):
    ready.set()
    os.read(os.pipe()[0], 1)


ready = threading.Event()
threading.Thread(target=wait, args=(7,), daemon=True).start()
ready.wait()
try:
    input()  # @input
except EOFError:
    threading.Event().wait(print("waiting", flush=True))  # one statement, or a request could come between
