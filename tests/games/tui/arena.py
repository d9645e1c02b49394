"""A small game with something of everything
that the tree can show."""

import time

CALLS = []


class Player:
    def __init__(self, name):
        self.name = name
        self.hp = 10
        self.bag = {"gold": 3, "keys": ["red", "blue"]}

    @property
    def power(self):
        CALLS.append("power")
        return self.hp * 7

    def hurt(self, amount):
        self.hp -= amount  # @hurt
        return self.hp  # @hurt_return


def fight(player, rounds):
    damage = rounds + 1  # @fight
    left = player.hurt(damage)  # @call
    damage = damage * 2  # @after_call
    numbers = list(range(1000, 1350))
    return left, numbers  # @fight_return


def main():
    player = Player("勇者 Ada")
    fight(player, 2)  # @main
    print("the fight is over")
    while True:
        idle()


def idle():
    time.sleep(0.01)  # @idle


main()
