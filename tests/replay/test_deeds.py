"""What the user did to the live game is done again at the same place."""

from support.host import markers
from support.replay import replay, write_game

GAME = """
import random, sys, time
from hitstop.game_agent import tick

class Enemy:
    def __init__(self):
        self.hp = 10
    def update(self):
        self.seen = True  # @update
def damage():
    return 1
def bonus():
    points = 5  # @bonus
    points *= 2  # @double
    return points  # @give

enemies, total = [Enemy() for _ in range(6)], 0
for number in range(12):  # @loop
    for enemy in enemies:
        enemy.update()
        enemy.hp -= damage()
    total += bonus()
    if number == 9:
        breakpoint()
    print(number, [each.hp for each in enemies], total, random.random(), time.time())
    tick()
"""


def finish_and_replay(host, folder):
    assert host.go() == "exit"
    played = replay(folder)
    assert played.is_exact and played.stdout == host.output(), played
    return played.stdout.splitlines()


def test_statements_jumps_and_reloads_replay_at_their_places(start_host, tracing, tmp_path):
    host = start_host(
        *("run", "--engine", tracing[0], "--record", "run.hitstop", script := write_game(tmp_path, GAME)),
        env={"HITSTOP_PLACEMENT": tracing[1], "HITSTOP_CHECKS": "all"},
    )
    host.script, line = script, markers(script)
    host.do("!import os; os.environ['EARLY'] = '1'")
    host.set("update", "if time.time() and number == 2 and self is enemies[3]")
    assert host.go() == "update"
    host.do("!extra = 100")
    host.do("!self.hp += extra + int(time.time() * 1000) % 7")
    host.value("random.random()")
    assert host.error("!self.hp += 1; 1 / 0")
    host.do(f"delete {host.spec('update')}")
    host.set("double", "if number == 4")
    assert host.go() == "double"
    host.do("!points = 1000")
    assert host.go(f"jump {line['give']}") == "give"
    host.do("!points += 1")
    host.go("finish")
    host.do("!enemies[0].hp = 50")
    host.go("tick 2")
    text = script.read_text()
    script.write_text(script.read_text().replace("return 1", "return 3"))
    host.do("reload")
    host.go()
    assert host.value("number") == "9"
    host.do("!total = -1")
    script.write_text(text)
    lines = finish_and_replay(host, tmp_path)
    assert lines[4].split("]")[1].split()[0] == "1041" and lines[9].split("]")[1].split()[0] == "-1"


def test_logs_and_looks_that_run_the_games_code_replay(start_host, tmp_path):
    write_game(tmp_path, "LEVEL = 1", "level.py")
    game = """
        import collections, logging, random, time, level
        from hitstop.game_agent import configure, log, tick
        configure(log="ai debug off")
        class Enemy:
            def __repr__(self): return f"{time.time()}"
            @property
            def roll(self): return random.random()
        enemy, grid = Enemy(), collections.defaultdict(list)
        for number in range(6):
            logging.warning("%r", enemy), log("ai").debug("%r", enemy), log("ai").info("%r", enemy)
            print(len(grid), random.random(), level.LEVEL)
            tick()
    """
    host = start_host("run", "--record", "run.hitstop", write_game(tmp_path, game))
    host.go("tick 2")
    write_game(tmp_path, "LEVEL = 22", "level.py")  # just after its import
    host.do("log ai debug on"), host.do("log ai info off")
    host.value("enemy.roll"), host.value("grid[3]")
    host.do("!import threading; it = threading.Thread(target=time.time); it.start(); it.join()")
    assert host.go() == "exit"
    played = replay(tmp_path)
    assert played.is_exact and played.stdout.splitlines()[-1].startswith("1 "), played


def test_a_statement_in_a_running_game_replays(start_host, tmp_path):
    game = """
        import time
        from hitstop.game_agent import tick
        def main():
            number, state = 0, {"on": True}
            while state["on"]:
                number += 1
                time.sleep(0.001)
                tick()
                if number == 1:
                    print("going", flush=True)
            print(number, state)
        main()
    """
    host = start_host("run", "--record", "run.hitstop", write_game(tmp_path, game))
    host.send("continue &")
    host.wait_for_output("going")
    host.do("!state.update(on=False, at=time.time())")
    host.seen("exited")
    played = replay(tmp_path)
    assert played.is_exact and played.stdout == host.output(), played


def test_a_statement_through_an_entity_replays(start_host, tmp_path):
    game = """
        from hitstop.game_agent import tick
        class Enemy:
            def __init__(self):
                self.rect, self.hp = (0, 0, 1, 1), 1
        enemies = [Enemy() for _ in range(3)]
        for _ in range(3):
            tick()
        print([each.hp for each in enemies])
    """
    host = start_host("run", "--record", "run.hitstop", write_game(tmp_path, game))
    host.go("tick 1")
    host.do(f"!_entity({host.value('id(enemies[1])')}).hp = 7; _entity('enemies')[2].hp = 9")
    assert "has left the game" in host.error("!_entity(1).hp = 0")
    assert finish_and_replay(host, tmp_path) == ["[1, 7, 9]"]
