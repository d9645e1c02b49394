"""Runs until `running` is cleared, in every kind of frame that a live edit has to reach."""

import threading
import time

running = True
turns = 0


def waves():
    while True:
        yield 1  # @generator


def worker():
    while running:
        time.sleep(0.001)  # @thread


def update():
    return 1  # @update


def main():
    global turns
    source = waves()
    next(source)
    threading.Thread(target=worker).start()
    print("started", flush=True)
    while running:
        def later():
            return turns  # @closure

        turns += next(source)  # @main_loop
        later()
        update()
        time.sleep(0.001)
    print("finished", flush=True)


main()
