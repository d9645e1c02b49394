import atexit
import signal
import sys


class Bullet:
    def __del__(self):
        print("freed")  # @del


def on_signal(number, frame):
    print("signalled")  # @signal


def farewell():
    print("bye")  # @atexit


def dive(depth):
    if depth:
        return dive(depth - 1)
    return "bottom"  # @deep


def waves():
    try:
        yield
    finally:
        print("closed")  # @closed


atexit.register(farewell)
signal.signal(signal.SIGINT, on_signal)
Bullet()
signal.raise_signal(signal.SIGINT)
print(dive(sys.getrecursionlimit() - 50))
wave = waves()
next(wave)
wave.close()
print(sorted([2, 1], key=lambda n: dive(0) and n))
