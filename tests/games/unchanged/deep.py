import sys


def sink(depth):
    global deepest
    deepest = depth
    sink(depth + 1)  # @sink


def bounce():
    try:
        bounce()  # @bounce
    except RecursionError:
        pass


def descend(left, name="kept"):
    if left:
        descend(left - 1)
    else:
        assert name == "kept"  # @bottom


sys.setrecursionlimit(120)
try:
    sink(0)
except RecursionError:
    bounce()
descend(deepest - 1)
print("end")
