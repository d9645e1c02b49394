"""An engine that Hitstop has never heard of."""

drawn = []


class Ball:
    def __init__(self, x, y):
        self.x, self.y = x, y


def present(pictures=()):
    drawn[:] = [(each.x, each.y, each.height) for each in pictures]
