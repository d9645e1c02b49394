import ctypes
import sys
import threading
import time

from hitstop.game_agent import attach

go_on, begun = threading.Event(), threading.Semaphore(0)


def early():
    begun.release()
    threading.Event().wait(3)  # @early


def native():
    begun.release()
    ctypes.CDLL(None).sleep(2)  # @native


def ordinary():
    begun.release()
    go_on.wait(1)


def start(work):
    (thread := threading.Thread(target=work)).start()
    begun.acquire()
    time.sleep(0.05)
    return thread


threads = [start(early)]
attach()
threads += [start(native), start(ordinary)]
go_on.set()  # @stop
sys.exit()
