import threading
import time

beats = 0


def heart():
    global beats
    while True:
        beats += 1  # @beat


def play():
    threading.Thread(target=heart, name="heart", daemon=True).start()
    while not beats:
        time.sleep(0.001)
    print("playing")  # @play
    threading.Event().wait()


play()
