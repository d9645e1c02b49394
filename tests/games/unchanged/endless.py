import time


class Door:
    hp = 3

    @property
    def is_open(self):
        print("spinning", flush=True)
        while True:
            pass


def wait():
    while True:
        try:
            time.sleep(0.01)
        except Exception:
            pass


def dawdle():
    time.sleep(0.02)


def knock(door):
    door.hp -= 1  # @knock


def idle():
    return None  # @idle


door = Door()
for _ in range(3):  # @ready
    knock(door)
for _ in range(80):
    idle()
print("end", door.hp)
