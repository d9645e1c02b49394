"""Runs a workload under a recording agent, and prints what its breakpoints saw.

usage: differential.py ENGINE SEED WORKLOAD.py FILE...

It stands in for the host inside one process, since thousands of stops over a real link would take minutes.
"""

import json
import random
import runpy
import sys
from pathlib import Path

from hitstop.breakpoints.model import Breakpoint
from hitstop.game_agent.agent import Agent
from hitstop.game_agent.control.stepping import Goal, Step
from hitstop.game_agent.runtime import faults
from hitstop.game_agent.runtime.cpython.frame_locals import read_locals
from hitstop.game_agent.runtime.flags import Flags
from hitstop.game_agent.runtime.project import Project

CLAUSES = [
    *[{}] * 4,
    {"condition": "n % 3 == 0"},
    {"condition": "len(dir()) % 2"},
    {"condition": "any(n > k for k in (2, 9))"},
    {"hits": 3},
    {"hits": 2, "hit_rule": "every", "condition": "__name__"},
    {"log": "{sorted(dir())}"},
]


def random_breakpoints(chance, files):
    points = []
    for file in files:
        length = len(Path(file).read_bytes().splitlines())
        for line in chance.sample(range(1, length + 1), min(length // 4, 150)):
            points.append(Breakpoint(file, line, **chance.choice(CLAUSES)))
    return points


def is_the_same_in_every_run(value):
    return type(value) in (str, bool, type(None)) or (type(value) is int and value < 2**32)  # no address


def main(engine, seed, workload, *files):
    chance, seen = random.Random(seed), []
    agent = Agent(Flags({"+debuggerengine": engine}), Project.of_script(workload), "")
    faults_seen = []
    faults.fatal.add(faults_seen.append)
    agent.link.has_host = True
    agent.link.send = lambda message, **options: None

    def record(stop):
        frame, line = stop.stack[0]
        if frame.f_globals is globals():
            return stop.end()
        values = read_locals(frame).items()
        plain = {name: repr(value)[:40] for name, value in values if is_the_same_in_every_run(value)}
        seen.append([stop.reason, frame.f_code.co_qualname, line, sorted(stop.breakpoints), plain])
        goal = chance.choice([None, None, None, Goal.OVER, Goal.IN, Goal.OUT])
        stop.end(Step(goal, stop.thread, frame, libraries=len(files) > 1) if goal else None)

    agent.control.halting.announce = record
    agent.control.logged.add(lambda text, file, line: seen.append(["log", text, line]))
    agent.table.use(random_breakpoints(chance, files))
    runpy.run_path(workload)
    agent.link.has_host = False
    sites = [site for sites in agent.table._sites.values() for site in sites]
    compiled = sum(agent.table._placer.methods(site) == "compiled" for site in sites)
    print(json.dumps({"seen": seen, "compiled": compiled, "faults": faults_seen}))


main(*sys.argv[1:])
