import signal
import threading
import time

ticks, calls = [], []
signal.signal(signal.SIGALRM, lambda *_: ticks.append(time.monotonic()))
signal.signal(signal.SIGUSR1, lambda *_: calls.append(1))
threading.Thread(target=threading.Event().wait, daemon=True).start()  # which could take a signal too
began = time.monotonic()
signal.setitimer(signal.ITIMER_REAL, 0.3, 0.3)
while not (ticks and calls):  # @stop
    time.sleep(0.01)
signal.setitimer(signal.ITIMER_REAL, 0)
print(ticks[0] - began > 0.25, len(calls))
