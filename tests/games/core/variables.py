GRAVITY = 9


class Body:
    def __init__(self):
        self.__mass = 2

    def push(self, force):
        return force / self.__mass  # @private


def inner(speed):
    lives = 3

    def peek():
        return lives

    print("inner", speed, peek(), GRAVITY)  # @inner


def outer():
    score = 1
    inner(5)
    print("outer", score)  # @outer


outer()
Body().push(4)
