from hitstop.game_agent import check


class Hero:
    def __init__(self):
        self.hp = 1

    def hurt(self, damage):
        self.hp -= damage
        check(self.hp >= 0, "hp went negative")  # @hp


hero = Hero()
for _ in range(3):
    hero.hurt(2)
check(hero.hp == 0)  # @other
print("went on")
