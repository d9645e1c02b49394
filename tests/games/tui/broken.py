def load(name):
    levels = {}
    try:
        return levels[name]
    except KeyError as error:
        raise ValueError(f"no level {name}") from error  # @raise


print("last words")
load("cave")
