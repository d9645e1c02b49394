import threading

started = threading.Event()


def load():
    asset = "tiles.png"
    started.set()
    threading.Event().wait()


threading.Thread(target=load, name="loader", daemon=True).start()
started.wait()
done = True  # @started
