"""After each look of the agent's at the frames, it lets a call return at every step that the agent takes."""

import sys
import threading
from queue import SimpleQueue

MAIN = threading.get_ident()
turns, deaths, steps_left, looks = SimpleQueue(), [], {}, []


class Mortal:
    def __del__(self):
        deaths.append(threading.get_ident())


def on_audit(event, arguments):
    if event == "sys._current_frames" and threading.get_ident() != MAIN:
        looks.append(True)
        steps_left[threading.get_ident()] = 12
        sys.setprofile(give_turn)


def give_turn(frame, event, argument):
    steps_left[threading.get_ident()] -= 1
    if not steps_left[threading.get_ident()]:
        sys.setprofile(None)
    turns.put(done := SimpleQueue())
    done.get()


def visit(mortal, done):
    done.put(None)  # @visit
    return turns.get()


def main():
    done, told = SimpleQueue(), 0
    sys.addaudithook(on_audit)
    while True:
        done = visit(Mortal(), done)  # @loop
        if deaths != [MAIN]:
            print("late", flush=True)
        deaths.clear()
        if len(looks) > told:
            print(f"look {(told := told + 1)}.", flush=True)


main()
