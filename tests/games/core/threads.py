import threading

beats = 0
beating = threading.Event()


def heart():
    global beats
    beating.set()
    while True:
        beats += 1  # @beat


def play():
    threading.Thread(target=heart, name="heart", daemon=True).start()
    beating.wait()
    print("playing")  # @play
    threading.Event().wait()


play()
