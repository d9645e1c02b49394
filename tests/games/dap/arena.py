import sys  # @first


class Player:
    def __init__(self):
        self.hp = 10
        self.bag = ["rope", "lamp"]
        self.reads = 0

    @property
    def mood(self):
        self.reads += 1
        return "calm"

    def hurt(self, damage):
        # @comment
        left = self.hp - damage  # @hurt
        self.hp = left  # @store
        return left  # @give


def play(player):
    for turn in range(6):
        left = player.hurt(1)  # @call
        print("turn", turn, left)  # @after
    import late

    late.arrive()


hero = Player()
play(hero)
print("bye", file=sys.stderr)  # @last
sys.exit(3)
