def strike(health):
    damage = 3  # @strike
    return health - damage  # @hurt
