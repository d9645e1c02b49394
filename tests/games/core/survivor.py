import _thread
import sys
import threading


def dive():
    dive()  # @dive


def after():
    return 1  # @after


def play():
    try:
        if sys.argv[1] == "recursion":
            dive()
        threading.Timer(0.01, _thread.interrupt_main).start()
        while True:
            spin = 1  # @spin
    except (RecursionError, KeyboardInterrupt):
        caught = True  # @caught
    after()


for _ in range(5):
    play()
