import _thread
import sys
import threading


def dive():
    dive()  # @dive


def after():
    return 1  # @after


def interrupt(spinning):
    spinning.acquire()
    _thread.interrupt_main()


def play():
    try:
        if sys.argv[1] == "recursion":
            dive()
        spinning = threading.Lock()  # so that the interrupt never lands inside `Thread.start`
        spinning.acquire()
        threading.Timer(0.01, interrupt, [spinning]).start()
        spinning.release()
        while True:
            spin = 1  # @spin
    except (RecursionError, KeyboardInterrupt):
        caught = True  # @caught
    after()


for _ in range(5):
    play()
