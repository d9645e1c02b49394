import numpy


def record(name, secret):
    row = locals()
    del row["secret"]
    row["name"] = name.upper()
    exec("extra = 1")
    row.pop("secret", None)
    later = 2  # @logged
    last = 3  # @tested
    print(sorted(row))  # @record


def make():
    return numpy.ones(2)


def grow():
    tiles = make()  # @grow
    tiles.resize(3)
    rows = [make()]; rows.pop().resize(4)
    print(len(tiles))  # @grown


record("ada", 7)
grow()
