import threading

effects = []


class Sly:
    __slots__ = ("__dict__", "hp", "unset")
    speed = 3

    def __init__(self):
        self.hp = 7
        self.name = "sly"

    @property
    def loot(self):
        effects.append("property")
        return [1, 2]

    @property
    def __class__(self):
        effects.append("class")
        return Sly

    def __getattr__(self, name):
        effects.append(name)
        raise AttributeError(name)

    def __len__(self):
        effects.append("len")
        return 0


class Raises:
    def __repr__(self):
        raise ValueError("no repr")


class Spins:
    def __repr__(self):
        while True:
            pass


class Blocks:
    def __repr__(self):
        threading.Event().wait()


def play():
    sly, raises, spins, blocks = Sly(), Raises(), Spins(), Blocks()
    crowd = {n: Raises() for n in range(300_000)}
    cycle = [1]
    cycle.append(cycle)
    huge, long = 10**10_000, "x" * 10_000_000
    print(effects)  # @look


play()
