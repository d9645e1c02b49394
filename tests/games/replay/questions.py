"""Values that change in every way that `why` has to follow. It is asked at the line marked `ask`."""

import enum
import queue
import threading
from dataclasses import dataclass

from hitstop.game_agent import tick


class Kind(enum.Enum):
    BAT = 1


@dataclass(slots=True)
class Coin:
    worth: int


class Enemy:
    made = 0

    def __init__(self, name):
        self.name, self.hp = name, 10  # @born
        Enemy.made += 1

    def hit(self, amount):
        self.hp -= amount  # @hit

    def report(self, frame, box):
        twice = frame * 2
        return twice, box  # @ask


def patrol():
    while True:
        mail["last"] = yield  # @receive


def work():
    while job := jobs.get():
        mail["worker"] = job; done.put(job)  # @work  # fmt: skip
        jobs.task_done()  # a write shows at its thread's next statement, which must be in this tick


def play():
    enemies = [Enemy(name) for name in "abc"]
    boxes, coins, walker = [], [], patrol()
    next(walker)
    for frame in range(200):
        if frame == 20:
            enemies.append(Enemy("late"))
            coins.append(Coin(7))  # @coin
            boxes.append({"w": 1, "h": 2})  # @box
        if frame in (30, 120):
            enemies[-1].hit(frame // 30)
            scores[Kind.BAT] += 1
        if frame == 40:
            boxes[0]["w"] = 5  # @widen
            jobs.put(frame), done.get(), jobs.join()
        if frame in (50, 150):
            enemies.pop(0).hit(9)
        if frame == 160:
            enemies[0].hp = 0
            enemies[0].hp = 10  # @undo
        if frame == 170:
            boxes.insert(0, {"w": 5, "h": 2})
        if frame in (80, 90, 199):
            walker.send(frame)
        for enemy in enemies:
            if frame == 199:
                enemy.report(frame, boxes[-1])  # @call
        tick()


scores, mail = {Kind.BAT: 0}, {}
jobs, done = queue.Queue(), queue.Queue()
threading.Thread(target=work).start()
play()
jobs.put(0)
