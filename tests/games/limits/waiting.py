import os
import threading


def wait(mine):
    os.read(ready.set() or os.pipe()[0], 1)  # one statement, or the stop could park it between


ready = threading.Event()
threading.Thread(target=wait, args=(7,), daemon=True).start()
ready.wait()
try:
    input()  # @input
except EOFError:
    threading.Event().wait(print("waiting", flush=True))  # one statement, or a request could come between
