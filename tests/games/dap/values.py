import json


def descend(depth):
    if depth:
        return descend(depth - 1)
    many = list(range(25_000))
    names = {"ünï😀": 1}
    bag = {"only"}
    return many, names, bag  # @bottom


def convert(value):
    return 0  # @callback


descend(30)
json.dumps(convert, default=convert)  # @library
exec(compile("made = 1\nbreakpoint()\nmade = 2\nmade = 3\n", "<level script>", "exec"))
