from hitstop.game_agent import LoggedError, log, tick

physics = log("physics")
tick()
physics.debug("at %s", (1, 2))
physics.info("%(who)s landed", {"who": "Ann"})
physics.warn("tunnelled %d px", 3)  # @warn
physics.error("100% stuck")
try:
    divmod(1, 0)
except ZeroDivisionError:
    physics.exception("no mass")


def collapse():
    depth = 7
    physics.fatal("no floor")
    physics.throw("fell %d m", depth)  # @throw


try:
    collapse()
except LoggedError as error:
    print("caught", error)
