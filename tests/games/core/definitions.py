import functools


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)

    return wrapper


# @above
def plain(n):  # @plain_def
    """A docstring is no statement."""
    return n  # @plain_body


@logged  # @decorator
def decorated(
    n,  # @parameter
):
    global calls
    calls = n  # @decorated_body


def drain(queue):  # @drain_def
    while queue:  # @drain_body
        if queue.pop():
            continue
        print("zero")


def brief(n): return n  # @brief


class Player:  # @class
    def jump(self):
        self.up = True  # @jump_body


for n in range(2):
    plain(n)
    decorated(n)
    drain([1, 0, 1])
    brief(n)
    Player().jump()
