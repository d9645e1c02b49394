"""Which calls of `time.time` read game time. In a source, `|` joins lines and `||` joins files."""

import re
from typing import NamedTuple

import pytest

from hitstop.game_agent.world.intervals import find_intervals, places_that_measure

STEP = "now = time.time()|dt = now - self.last|self.last = now"
PLAYER = "class Player:| def hit(self): self.at = time.time()| def age(self): return time.time() - self.at"


class File(NamedTuple):
    name: str
    path: str
    text: str


def files_of(source):
    texts = ["import time\n" + each.replace("|", "\n") for each in source.split("||")]
    return [File(f"m{number}.py", f"/game/m{number}.py", text) for number, text in enumerate(texts)]


def lines_on_game_time(source):
    files = files_of(source)
    found = {(file.name, line) for file, line, _ in find_intervals(files).calls}
    every = {
        (file.name, number)
        for file in files
        for number, line in enumerate(file.text.split("\n"), 1)
        if re.search(r"(time|time_ns|clock|now)\(\)", line)
    }
    return found & every, every


@pytest.mark.parametrize(
    "source",
    [
        f"self.last = time.time()|{STEP}|print(dt)",
        f"self.last = None|if self.last is None or not self.last: pass|{STEP}",
        "ready = 0|if ready and time.time() >= ready: pass|ready = time.time() + COOLDOWN",
        "due = time.time()|while due < time.time():| due += 1 / 60",
        "end = time.time() + 3|print(max(0, int(end - time.time())))",
        "start = time.time_ns() // 1000|print(time.time_ns() // 1000 - start)",
        "from time import time as clock|a = clock()|print(clock() - a)",
        "def __init__(self, now=time.time): self.clock = now|a = self.clock()|print(self.clock() - a)",
        "def millis(): return int(time.time() * 1000)|a = millis()|print(millis() - a)",
        "class Gun:| def fire(self, now):|  if now - self.shot > 1: self.shot = now|gun.fire(time.time())",
        "class Shot:| def __init__(self, x, at): self.at = at|Shot(1, at=time.time())|time.time() - s.at",
        "due = {}|due[key] = time.time() + 1|if key in due and time.time() > due.get(key, 0): del due[key]",
        "hits = []|hits.append(time.time())|hits = [t for t in hits if time.time() - t < 1]|print(len(hits))",
        "started = time.time()||from m0 import started as began|print(time.time() - began)",
        "import pygame|self.time = time.time()|pygame.time.wait(time.time() - self.time)",
        "self.start = time.time()|thread.start()|print(time.time() - self.start)",
        "import datetime|born = datetime.datetime.now()|print((datetime.datetime.now() - born).seconds)",
        "from datetime import *|due = datetime.now() + timedelta(1)|if datetime.now() > due: pass",
        "from datetime import *|it.timestamp = time.time()|datetime.now().timestamp() - it.timestamp",
        "from datetime import *|born = datetime.fromtimestamp(time.time())|print(datetime.now() - born)",
        "class Game:| def timestamp(self): return time.time()|a = game.timestamp()|game.timestamp() - a",
        f"{PLAYER}|import pickle|scores = [1, 2]|pickle.dump(scores, file)",
    ],
)
def test_an_interval_is_on_game_time_at_every_site(source):
    found, every = lines_on_game_time(source)
    assert found == every != set()


@pytest.mark.parametrize(
    "source",
    [
        "self.created = time.time()",
        "from datetime import datetime|born = datetime.now()|print(datetime.now() - born, born.hour)",
        "from datetime import datetime|if datetime.now() > datetime(2030, 1, 1): expire()",
        "from datetime import datetime|born = datetime.today()|print((datetime.now() - born).seconds)",
        "from datetime import *|born = datetime.now()|datetime.now() - born|save(born.timestamp())",
        "import json|json.dump({'at': time.time()}, file)",
        "import os|print(time.time() - os.path.getmtime('save'))",
        "if time.time() - save['at'] > 3600: reward()",
        "if time.time() > 1800000000: expire()",
        "print(save['until'] - time.time())",
        f"{STEP}|print(f'{{now}}')",
        f"{STEP}|self.last = save['last']",
        f"{STEP}|self.saved_at = now",
        f"{STEP}||import json|json.dumps(game.last)",
        f"{STEP}|time.ctime(self.last + 5)",
        f"{STEP}|print(self.last + now)",
        f"{STEP}|for self.last in unknown(): pass",
        f"{STEP}|print(getattr(self, 'last'))",
        f"{STEP}|def __getstate__(self): return [self.last]",
        f"{STEP}|def send(at): sock.write(at)|send(now)",
        f"{STEP}|callbacks[0](now)",
        f"{STEP}|import os|if now - os.path.getmtime('save') > 0: pass",
        f"{PLAYER}| def save(self): return dict(self.__dict__)",
        f"{PLAYER}|import pickle|class Map:| def __init__(self): self.all = [Player()]|pickle.dumps(Map())",
        "def mark(it): it['at'] = time.time(); return time.time() - it['at']|mark(load())",
    ],
)
def test_what_may_be_a_date_is_true_at_every_site(source):
    assert lines_on_game_time(source)[0] == set()


def test_a_date_and_an_interval_live_side_by_side():
    found, _ = lines_on_game_time(
        f"def update(self):| {STEP.replace('|', '| ')}|def save():| now = time.time()| put(now)"
    )
    assert found == {("m0.py", 3)}


def test_a_family_that_has_held_a_date_stays_true():
    files = files_of("born = time.time()||print(time.time() - born)")
    assert len(find_intervals(files).calls) == 2
    assert not find_intervals(files, [(files[0], 2, len("born = time.time()"))]).calls


@pytest.mark.parametrize(
    ("source", "clock", "line"),
    [
        ("born = time.process_time()||print(time.process_time() - born)", "time.process_time", 2),
        ("born = time.mktime(time.localtime())||pass|print(time.time() - born)", "time.localtime", 3),
        ("import os|born = os.times().elapsed||import os|print(os.times()[4] - born)", "os.times", 3),
        ("born = time.clock_gettime(1)||print(time.monotonic() - born)", "time.clock_gettime", 2),
        ("born = time.time()|print(time.localtime(born))||print(time.time() - born)", "time.gmtime", None),
        ("day = time.localtime(saved)||print(day > time.localtime(0))", "time.localtime", None),
    ],
)
def test_an_interval_on_a_clock_that_no_stop_holds_is_found_across_files(source, clock, line):
    files = files_of(source)
    assert places_that_measure(files, [clock]) == ({clock: (files[1], line)} if line else {})
