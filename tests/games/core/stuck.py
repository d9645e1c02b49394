import threading


def load():
    level = "cave"
    print("loading", flush=True) or threading.Event().wait()  # @wait


load()
