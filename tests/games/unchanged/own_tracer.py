"""Prints all that its own trace functions hear."""

import os
import random
import sys
import threading
import time

heard = []


def note(frame, event, argument):
    heard.append(f"{event} {frame.f_code.co_name} {frame.f_lineno}")
    return note


def hurt(hp):
    hp -= 1  # @hurt
    return hp  # @hurt_ends


def use_stand_ins():
    time.time(), time.sleep(0), random.random(), random.randint(1, 6), os.listdir(".")
    with open(__file__, "rb"):
        return hurt(sys.gettrace() is note)


def jump(frame, event, argument):
    if event == "line" and frame.f_lineno == frame.f_code.co_firstlineno + 1:
        frame.f_lineno += 1
    return jump


def fail(frame, event, argument):
    if event == "line":
        raise KeyError
    return fail


def without_lines(frame, event, argument):
    frame.f_trace_lines = False
    return note


def join_in():
    total = hurt(3)
    sys._getframe().f_trace = note
    sys.settrace(note)
    for number in range(2):  # @loop
        total += number  # @body
    sys.settrace(None)


def traced(trace, function, *arguments):
    sys.settrace(trace)
    try:
        result = function(*arguments)
    except KeyError as error:
        result = [each.f_code.co_name for each in frames_of(error.__traceback__)]
    left = sys.gettrace()
    sys.settrace(None)
    heard.append(f"{result} {left is trace} {sys.gettrace()}")


def frames_of(entry):
    return [entry.tb_frame, *frames_of(entry.tb_next)] if entry else []


def main():
    join_in()
    traced(note, use_stand_ins)
    for trace in (jump, fail, without_lines):
        traced(trace, hurt, 5)
    threading.settrace(lambda frame, *rest: note(frame, *rest) if frame.f_code.co_name == "hurt" else None)
    thread = threading.Thread(target=hurt, args=[7])
    thread.start()
    thread.join()
    print(*[each for each in heard if "_randbelow" not in each], sep="\n")  # @end


main()
