"""A game with as many of one thing as it is told: `sized.py THING COUNT`. See growth.py."""

import importlib
import queue
import random
import sys
import threading
from collections import defaultdict

from hitstop.game_agent import log, tick

counts = defaultdict(int, {sys.argv[1]: int(sys.argv[2])})


class Foe:
    def __init__(self, number):
        self.x, self.y, self.hp = number % 100, number // 100, 9


def work(inbox):
    while True:
        answers.put(inbox.get())


def update():
    global score
    score += random.randrange(3)
    random.choice(foes).x += 1
    for inbox in inboxes:
        inbox.put(score)
    for _ in inboxes:
        answers.get()
    for number in range(counts["log entries"]):
        journal.info("entry %d", number)
    rules.apply(score)


rules = importlib.import_module("rules")
parts = [importlib.import_module(f"part{number}") for number in range(counts["source files"])]
levels = []
for number in range(counts["data files"]):
    with open(f"level{number}.txt") as file:
        levels.append(file.read())
foes = [Foe(number) for number in range(counts["entities"] or 200)]
answers, inboxes = queue.Queue(), [queue.Queue() for _ in range(counts["threads"])]
for inbox in inboxes:
    threading.Thread(target=work, args=[inbox], daemon=True).start()
score, mark, journal = 0, 0, log("game")
tick()
mark = 1
while True:
    update()
    tick()
